package io.gyre.openssl;

import static io.gyre.openssl.CipherSuite.TLS12;
import static io.gyre.openssl.CipherSuite.TLS13;
import static io.gyre.tls.internal.Policy.Role.CLIENT;
import static io.gyre.tls.internal.Policy.Role.SERVER;
import static io.gyre.tls.internal.Policy.Role.SERVER_REQUIRING_CERTIFICATE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.Handshaker.Progress;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(NeedsLibssl.class)
class OpenSslHandshakerTest {
    private static final Pair.Verdict TRUSTED = () -> {};

    private static Pair newPair(String version) {
        return new Pair(Pair.context(CLIENT, version, TRUSTED), Pair.context(SERVER, version, TRUSTED));
    }

    @Test
    void whateverACallbackThrowsFailsTheHandshakeAndNotTheJvm() {
        for (String version : List.of(TLS13, TLS12)) {
            for (Throwable thrown :
                    List.of(new IllegalStateException(), new OutOfMemoryError(), new StackOverflowError())) {
                Pair.Verdict broken = () -> {
                    throw Library.unchecked(thrown);
                };
                try (var pair =
                        new Pair(Pair.context(CLIENT, version, broken), Pair.context(SERVER, version, TRUSTED))) {
                    assertSame(thrown, assertThrows(Throwable.class, () -> pair.shakeHands(3)));
                    var told = assertThrows(SSLException.class, () -> pair.server.shakeHands(pair.client));
                    assertEquals("Received fatal alert: certificate_unknown", told.getMessage());
                }
                assertEquals(0, C.ERR_peek_error.call());
            }
        }
    }

    @Test
    void anErrorThatOtherCodeLeftOnTheThreadDoesNoHarm() throws Exception {
        try (var pool = new Pool();
                var pair = newPair(TLS12)) {
            leaveAnError();
            pair.shakeHands(3);
            leaveAnError();
            pair.exchange(pool, new byte[10]);
        }
    }

    private static void leaveAnError() {
        try (var arena = Arena.ofConfined()) {
            assertEquals(
                    0, C.EVP_MD_fetch.call(0, arena.allocateFrom("no such hash").address(), 0));
        }
        assertTrue(C.ERR_peek_error.call() != 0);
    }

    @Test
    void aHandshakeThatIsDisposedOfInMidStepIsFreedOnlyAfterIt() {
        var pair = new AtomicReference<Pair>();
        Pair.Verdict disposing = () -> pair.get().client.handshaker.dispose();
        pair.set(new Pair(Pair.context(CLIENT, TLS13, disposing), Pair.context(SERVER, TLS13, TRUSTED)));
        try (Pair each = pair.get()) {
            var error = assertThrows(SSLException.class, () -> each.shakeHands(3));
            assertEquals("the TLS handshake has been called off", error.getMessage());
        }
    }

    @Test
    void onlyAFinishedWithNoCertificateToVerifyIsCheapEnoughForTheLoop() throws Exception {
        for (var role : List.of(SERVER, SERVER_REQUIRING_CERTIFICATE)) {
            for (String version : List.of(TLS13, TLS12)) {
                try (var pair =
                        new Pair(Pair.context(CLIENT, version, TRUSTED), Pair.context(role, version, TRUSTED))) {
                    pair.shakeHands(1);
                    assertEquals(
                            role == SERVER && version.equals(TLS13) ? Progress.FINISHED : Progress.NEEDS_WORK,
                            pair.server.handshaker.quickStep(pair.server.inbox, true, new Buffer()));
                }
            }
        }
    }

    @Test
    void aServerNameThatIsNoHostNameIsRefused() throws Exception {
        try (var pair = newPair(TLS13)) {
            pair.shakeHands(0);
            String hello = new String(Pool.drain(pair.server.inbox), ISO_8859_1);
            pair.server.inbox.write(hello.replace("localhost", "local\nost").getBytes(ISO_8859_1));
            var error = assertThrows(AlertException.class, () -> pair.server.shakeHands(pair.client));
            assertFalse(error.getMessage().contains("\n"));
            var told = assertThrows(SSLException.class, () -> pair.client.shakeHands(pair.server));
            assertEquals("Received fatal alert: illegal_parameter", told.getMessage());
        }
    }

    /** The callbacks read the hello too. Anything but an SSLException here would be a fault of theirs. */
    @Test
    void aDamagedHelloIsRefusedOrAnswered() throws Exception {
        OpenSslContext server = Pair.context(SERVER, TLS13, TRUSTED);
        byte[] hello;
        try (var pair = newPair(TLS13)) {
            hello = Pool.drain(pair.shakeHands(0).server.inbox);
        }
        var random = new SplittableRandom(1);
        int refused = 0;
        for (int at = 5; at < hello.length; at++) {
            for (int value : new int[] {0, 0xff, random.nextInt(256)}) {
                byte[] damaged = hello.clone();
                damaged[at] = (byte) value;
                var handshaker = server.accept();
                try {
                    assertEquals(Progress.NEEDS_INPUT, handshaker.step(new Buffer().write(damaged), new Buffer()));
                } catch (SSLException _) {
                    refused++;
                }
                handshaker.dispose();
            }
        }
        assertTrue(refused > 50, refused + " were refused");
    }

    @Test
    void noSessionOutlastsTheKeysOfItsTicket() throws Exception {
        for (String version : List.of(TLS13, TLS12)) {
            var verified = new AtomicInteger();
            OpenSslContext client = Pair.context(CLIENT, version, verified::incrementAndGet);
            OpenSslContext server = Pair.context(SERVER, version, TRUSTED);
            for (int round = 0; round < 4; round++) {
                if (round == 2) {
                    var _ = server.renew(System.nanoTime() + SslCtx.LIFETIME.toNanos());
                }
                try (var pool = new Pool();
                        var pair = new Pair(client, server)) {
                    pair.shakeHands(3).exchange(pool, new byte[1]);
                }
                assertEquals(round / 2 + 1, verified.get(), version + ": full handshakes after round " + round);
            }
        }
    }
}
