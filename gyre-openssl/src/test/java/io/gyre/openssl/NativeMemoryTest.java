package io.gyre.openssl;

import static io.gyre.openssl.CipherSuite.TLS12;
import static io.gyre.openssl.CipherSuite.TLS13;
import static io.gyre.tls.internal.Policy.Role.CLIENT;
import static io.gyre.tls.internal.Policy.Role.SERVER;
import static io.gyre.tls.internal.Policy.Role.SERVER_REQUIRING_CERTIFICATE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Buffer;
import java.io.StringReader;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** What libssl has allocated, by the C library's own count, in a JVM of its own. {@code -Dgyre.test.connections} runs more. */
@ExtendWith(NeedsLibssl.class)
class NativeMemoryTest {
    private static final int CONNECTIONS = Integer.getInteger("gyre.test.connections", 500);

    /** The JIT allocates too. A short run does without it, since that would hide a leak. */
    private static final boolean INTERPRETED = CONNECTIONS < 20_000;

    private static final Properties MEASURED = new Properties();

    @BeforeAll
    @Timeout(1200)
    static void measure() throws Exception {
        assumeTrue(Linker.nativeLinker().defaultLookup().find("mallinfo2").isPresent(), "this test needs glibc");
        var builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                INTERPRETED ? "-Xint" : "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Measurements.class.getName(),
                Integer.toString(CONNECTIONS));
        // Memory in a thread's cache counts as allocated.
        builder.environment().putAll(Map.of("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0"));
        Process child = builder.redirectErrorStream(true).start();
        try (var output = child.inputReader()) {
            String said = output.readAllAsString();
            assertThat(child.waitFor()).as(said).isZero();
            MEASURED.load(new StringReader(said));
        } finally {
            child.destroyForcibly();
        }
    }

    private static long measured(String name) {
        return Long.parseLong(MEASURED.getProperty(name));
    }

    /** The allowance is for the JVM itself. Over 100,000 connections it is 3 bytes each, and malloc's least is 32. */
    @Test
    void itIsFlatOverConnectionsThatEndInEveryWay() {
        assertThat(measured("growth")).isLessThan(INTERPRETED ? 8_000 : 300_000);
    }

    @Test
    void whatIsCountedAgainstTheGroupCoversWhatIsHeldAndIsNotTwiceThat() {
        assumeTrue(INTERPRETED, "the JIT allocates more than the few connections that are weighed");
        for (String state : List.of("handshake", TLS13, TLS12)) {
            long held = measured(state + ".held");
            assertThat(measured(state + ".counted")).as(state).isBetween(held, 2 * held);
        }
    }

    static final class Measurements {
        private static final Pair.Verdict TRUSTED = () -> {};
        private static final Pair.Verdict REJECTED = () -> {
            throw new CertificateException("rejected");
        };

        private final Pool pool = new Pool();
        private final OpenSslContext client;
        private final OpenSslContext rejectingClient;
        private final OpenSslContext server;
        private final OpenSslContext askingServer;

        private Measurements(String version) {
            client = Pair.context(CLIENT, version, TRUSTED);
            rejectingClient = Pair.context(CLIENT, version, REJECTED);
            server = Pair.context(SERVER, version, TRUSTED);
            askingServer = Pair.context(SERVER_REQUIRING_CERTIFICATE, version, TRUSTED);
        }

        public static void main(String[] args) throws Throwable {
            List<Measurements> versions = List.of(new Measurements(TLS13), new Measurements(TLS12));
            long before = 0;
            int measured = Integer.parseInt(args[0]);
            for (int connections : new int[] {Math.max(300, measured / 5), measured}) {
                before = allocated();
                for (int done = 0; done < connections; done += 10) {
                    for (Measurements each : versions) {
                        each.fiveConnections();
                    }
                }
            }
            System.out.println("growth=" + (allocated() - before));
            versions.getFirst().weighServers("handshake", 1);
            versions.getFirst().weighServers(TLS13, 3);
            versions.getLast().weighServers(TLS12, 3);
        }

        /** A full handshake, a resumed one, one that is abandoned, one that is rejected, and a forged record. */
        private void fiveConnections() throws SSLException {
            for (int round = 0; round < 2; round++) {
                try (var pair = new Pair(client, askingServer)) {
                    pair.shakeHands(3).exchange(pool, new byte[3000]);
                }
            }
            try (var pair = new Pair(client, server)) {
                pair.shakeHands(1);
            }
            try (var pair = new Pair(rejectingClient, server)) {
                assertThrows(SSLException.class, () -> pair.shakeHands(3));
                assertThrows(SSLException.class, () -> pair.server.shakeHands(pair.client));
            }
            try (var pair = new Pair(client, server)) {
                var records = pair.shakeHands(3).server.result.records();
                var forged = new Buffer().write(new byte[] {23, 3, 3, 0, 40}).write(new byte[40]);
                assertThrows(SSLException.class, () -> records.decrypt(forged, forged.size(), pool.newBuffer()));
            }
        }

        private void weighServers(String state, int rounds) throws Throwable {
            List<Pair> pairs = new ArrayList<>();
            long before = allocated();
            while (pairs.size() < 50) {
                Pair pair = new Pair(client, server).shakeHands(rounds);
                if (pair.server.result != null) {
                    pair.exchange(pool, new byte[20_000]);
                }
                pair.client.dispose();
                pairs.add(pair);
                pool.close();
            }
            Pair.End one = pairs.getFirst().server;
            System.out.println(state + ".held=" + (allocated() - before) / pairs.size());
            System.out.println(state + ".counted="
                    + (one.result == null
                            ? one.handshaker.nativeBytes()
                            : one.result.records().nativeBytes()));
            pairs.forEach(Pair::close);
        }

        @SuppressWarnings("restricted")
        private static long allocated() throws Throwable {
            System.gc();
            Linker linker = Linker.nativeLinker();
            var fields = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(10, JAVA_LONG));
            var mallinfo = linker.downcallHandle(
                    linker.defaultLookup().findOrThrow("mallinfo2"), FunctionDescriptor.of(fields));
            try (Arena arena = Arena.ofConfined()) {
                var info = (MemorySegment) mallinfo.invokeExact((SegmentAllocator) arena);
                // The fields hblkhd and uordblks.
                return info.getAtIndex(JAVA_LONG, 4) + info.getAtIndex(JAVA_LONG, 7);
            }
        }
    }
}
