package io.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ProxyTest {
    /** Of a prime size, so that bytes out of place show. */
    private static final int BLOCK = 65_521;

    private static Gyre proxyTo(int port, String transport) throws IOException {
        return new Gyre(
                "proxy",
                "--listen",
                "127.0.0.1:0",
                "--to",
                "127.0.0.1:" + port,
                "--transport",
                transport,
                "--threads",
                "1");
    }

    @ParameterizedTest
    @MethodSource("io.gyre.cli.Gyre#transports")
    void movesTwiceItsHeapToASlowReader(String transport) throws Exception {
        relay(transport, 1024);
    }

    @Test
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void movesAGibibyteToASlowReader() throws Exception {
        relay("auto", (1 << 30) / BLOCK + 1);
    }

    private static void relay(String transport, int blocks) throws Exception {
        byte[] block = new byte[BLOCK];
        new Random(1).nextBytes(block);
        try (var threads = Executors.newVirtualThreadPerTaskExecutor();
                var target = new ServerSocket(0, 1, Gyre.LOOPBACK);
                var gyre = proxyTo(target.getLocalPort(), transport);
                Socket client = gyre.connect()) {
            client.getOutputStream().write('?');
            client.shutdownOutput();
            AtomicLong sent = new AtomicLong();
            var serving = threads.submit(() -> {
                try (Socket server = target.accept()) {
                    assertThat(server.getInputStream().readAllBytes()).containsExactly('?');
                    for (; sent.get() < blocks; sent.incrementAndGet()) {
                        server.getOutputStream().write(block);
                    }
                }
                return null;
            });
            byte[] received = new byte[BLOCK];
            for (int i = 0; i < blocks; i++) {
                if (i % 4096 == 1) {
                    dawdleWhileItGrows(sent);
                }
                assertThat(client.getInputStream().readNBytes(received, 0, BLOCK))
                        .isEqualTo(BLOCK);
                assertThat(Arrays.mismatch(received, block)).as("block %d", i).isEqualTo(-1);
            }
            assertThat(client.getInputStream().read()).isEqualTo(-1);
            serving.get();
            gyre.terminate();
            assertThat(gyre.result().errors()).isEmpty();
        }
    }

    private static void readOneByte(Gyre gyre) throws IOException {
        try (Socket client = gyre.connect()) {
            var _ = client.getInputStream().read();
        }
    }

    /** Makes the reader slow: a proxy without back-pressure would take in all the rest meanwhile. */
    private static void dawdleWhileItGrows(AtomicLong sent) throws InterruptedException {
        for (long before = -1; before != sent.get(); Thread.sleep(100)) {
            before = sent.get();
        }
    }

    @ParameterizedTest
    @MethodSource("io.gyre.cli.Gyre#transports")
    void aTargetThatAcceptsAndResetsIsNotCalledUnreachable(String transport) throws Exception {
        int clients = 200;
        try (var threads = Executors.newSingleThreadExecutor();
                var target = new ServerSocket(0, clients, Gyre.LOOPBACK);
                var gyre = proxyTo(target.getLocalPort(), transport)) {
            var resetting = threads.submit(() -> {
                for (int i = 0; i < clients; i++) {
                    try (Socket accepted = target.accept()) {
                        accepted.setSoLinger(true, 0);
                    }
                }
                return null;
            });
            for (int i = 0; i < clients; i++) {
                assertThatThrownBy(() -> readOneByte(gyre)).isInstanceOf(SocketException.class);
            }
            resetting.get();
            gyre.terminate();
            assertThat(gyre.result().errors()).isEmpty();
        }
    }

    @Test
    void whileTheTargetIsDownClientsAreResetAndThatIsSaidOnce() throws Exception {
        // Bound and not listening, so that the port refuses connections and nobody else can take it.
        try (Socket down = new Socket()) {
            down.bind(new InetSocketAddress(Gyre.LOOPBACK, 0));
            try (var gyre = proxyTo(down.getLocalPort(), "auto")) {
                for (int i = 0; i < 3; i++) {
                    assertThatThrownBy(() -> readOneByte(gyre))
                            .isInstanceOf(SocketException.class)
                            .hasMessageContaining("reset");
                }
                gyre.terminate();
                assertThat(gyre.result().errors())
                        .singleElement()
                        .asString()
                        .contains("127.0.0.1:" + down.getLocalPort(), "refused");
            }
        }
    }
}
