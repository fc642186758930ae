package io.gyre.openssl;

import static io.gyre.openssl.Tls13Records.ALERT;
import static io.gyre.openssl.Tls13Records.APPLICATION_DATA;
import static io.gyre.openssl.Tls13Records.HANDSHAKE;
import static io.gyre.openssl.Tls13RecordsTest.TICKET;
import static io.gyre.openssl.Tls13RecordsTest.UPDATE;
import static io.gyre.openssl.Tls13RecordsTest.UPDATE_REQUESTED;
import static io.gyre.tls.internal.RecordLayer.MAX_PLAINTEXT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.tls.internal.AlertException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Seeded random records. The fuzzer holds the keys, since without them nothing gets past the tag to the parser.
 * {@code -Dgyre.test.seeds} runs more.
 */
@ExtendWith(NeedsLibssl.class)
class RecordFuzzTest {
    private static final int SEEDS = Integer.getInteger("gyre.test.seeds", 1000);

    private interface Scenario {
        void run(RecordRig rig, boolean client, SplittableRandom random) throws SSLException;
    }

    private static void forEachSeed(Scenario scenario) {
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new SplittableRandom(seed);
            boolean client = random.nextBoolean();
            try (var rig = RecordRig.of(RecordRig.SUITES.get(seed % 3), client)) {
                scenario.run(rig, client, random);
            } catch (SSLException | RuntimeException | AssertionError e) {
                throw new AssertionError("seed " + seed, e);
            }
        }
    }

    @Test
    void aValidStreamArrivesWholeAndThenAnyDamageIsRefused() {
        forEachSeed((rig, client, random) -> {
            for (int step = random.nextInt(6); step > 0; step--) {
                if (random.nextBoolean()) {
                    sendValidMessages(rig, client, random);
                }
                byte[] data = RecordRig.noise(1 + size(random), step);
                int padding = random.nextBoolean() ? 0 : Math.min(size(random), MAX_PLAINTEXT - data.length);
                rig.expectDelivery(rig.peerWrites.seal(APPLICATION_DATA, data, padding), data);
            }
            byte[] genuine = rig.peerWrites.seal(APPLICATION_DATA, new byte[size(random)]);
            byte[] damaged = random.nextBoolean() ? genuine.clone() : Arrays.copyOf(genuine, 5 + size(random));
            ByteBuffer.wrap(damaged).putShort(3, (short) (damaged.length - 5));
            if (damaged.length == genuine.length) {
                damaged[random.nextInt(damaged.length)] ^= (byte) random.nextInt(1, 256);
            }
            assertThrows(AlertException.class, () -> rig.receive(damaged));
            assertEquals(0, rig.delivered().length);
        });
    }

    /** Some tickets and a key update, cut into records at random. */
    private static void sendValidMessages(RecordRig rig, boolean client, SplittableRandom random) throws SSLException {
        var stream = new ByteArrayOutputStream();
        for (int count = client ? random.nextInt(3) : 0; count > 0; count--) {
            stream.writeBytes(TICKET);
        }
        stream.writeBytes(random.nextBoolean() ? UPDATE : UPDATE_REQUESTED);
        byte[] messages = stream.toByteArray();
        for (int at = 0, end; at < messages.length; at = end) {
            end = Math.min(messages.length, at + random.nextInt(2, 24));
            byte[] piece = Arrays.copyOfRange(messages, at, end);
            rig.expectDelivery(rig.peerWrites.seal(HANDSHAKE, piece, random.nextInt(3)), new byte[0]);
        }
        rig.peerWrites.update();
    }

    @Test
    void genuineRecordsOfAnyContentDeliverOnlyTheirDataOrFailCleanly() {
        byte[] telling = {0, 0, 0, 1, 1, 2, 4, 14, 20, ALERT, HANDSHAKE, APPLICATION_DATA, 24, 90, -1};
        forEachSeed((rig, _, random) -> {
            for (boolean open = true; open; ) {
                byte[] inner = new byte[random.nextInt(9)];
                for (int index = 0; index < inner.length; index++) {
                    inner[index] = telling[random.nextInt(telling.length)];
                }
                if (inner.length > 1 && random.nextInt(4) > 0) {
                    byte[] start = random.nextBoolean() ? UPDATE : TICKET;
                    System.arraycopy(start, 0, inner, 0, random.nextInt(Math.min(inner.length, start.length)));
                    inner[inner.length - 1] = (byte) random.nextInt(ALERT, APPLICATION_DATA + 1);
                }
                try {
                    open = rig.receive(rig.peerWrites.sealInner(inner));
                    assertArrayEquals(dataOf(inner), rig.delivered());
                } catch (SSLException refusal) {
                    open = false;
                    assertEquals(0, rig.delivered().length);
                    assertEquals(refusal instanceof AlertException, rig.sent().hasRemaining());
                }
            }
        });
    }

    private static byte[] dataOf(byte[] inner) {
        int type = inner.length - 1;
        while (inner[type] == 0) {
            type--;
        }
        return Arrays.copyOf(inner, inner[type] == APPLICATION_DATA ? type : 0);
    }

    private static int size(SplittableRandom random) {
        return random.nextInt(random.nextInt(8) == 0 ? MAX_PLAINTEXT : 100);
    }
}
