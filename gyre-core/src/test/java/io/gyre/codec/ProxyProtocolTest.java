package io.gyre.codec;

import static io.gyre.codec.Wires.raw;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProxyProtocolTest {
    private static final String HEADER = "PROXY TCP4 192.0.2.1 198.51.100.2 56324 443\r\n";

    private final BlockingQueue<Object> seen = new LinkedBlockingQueue<>();
    private final BlockingQueue<Channel<String>> opened = new LinkedBlockingQueue<>();

    private Loopback serve(Duration deadline, boolean paused) throws Exception {
        return new Loopback(pipeline -> {
            var channel = pipeline.add(ProxyProtocol.newStage(deadline))
                    .add(Codecs.lines())
                    .handle(new Recorder());
            if (paused) {
                channel.pause();
            }
            opened.add(channel);
            return channel;
        });
    }

    private Loopback serve() throws Exception {
        return serve(Duration.ofMinutes(1), false);
    }

    private final class Recorder implements Handler<String, String> {
        @Override
        public void onEvent(Channel<String> channel, Object event) {
            seen.add(event);
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            seen.add(line);
            var source = (InetSocketAddress) channel.get(ProxyProtocol.HEADER).source();
            channel.write(source.getAddress().getHostAddress() + ":" + source.getPort() + " " + line);
        }

        @Override
        public void onError(Channel<String> channel, Throwable error) {
            channel.close(error);
        }

        @Override
        public void onClose(Channel<String> channel, Throwable cause) {
            seen.add(cause == null ? "closed" : cause);
        }
    }

    private Object next() throws InterruptedException {
        return seen.poll(Loopback.PATIENCE_MILLIS, MILLISECONDS);
    }

    @Test
    void theHeaderComesFirstAndASecondOneIsOnlyData() throws Exception {
        try (var server = serve()) {
            assertThat(server.exchange(raw(HEADER + "a\nPROXY UNKNOWN\r\n")))
                    .isEqualTo(raw("192.0.2.1:56324 a\n192.0.2.1:56324 PROXY UNKNOWN\n"));
            assertThat(next()).isInstanceOf(ProxyHeader.class);
            assertThat(List.of(next(), next(), next())).containsExactly("a", "PROXY UNKNOWN", "closed");
        }
    }

    @ParameterizedTest
    @CsvSource({"'hello\n', does not start with", "PROXY TCP4 1., ended 13 bytes into", "'', ended before"})
    void withoutAHeaderNothingIsDelivered(String sent, String why) throws Exception {
        try (var server = serve()) {
            assertThat(server.exchange(raw(sent))).isEqualTo(Bytes.EMPTY);
            assertThat((Throwable) next()).hasMessageContaining(why);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "PROXY TCP4 "})
    void aHeaderThatStallsMeetsTheDeadline(String sent) throws Exception {
        try (var server = serve(Duration.ofMillis(50), false)) {
            try (Socket client = server.connect()) {
                raw(sent).writeTo(client.getOutputStream());
                assertThat(client.getInputStream().read()).isEqualTo(-1);
            }
            assertThat((Throwable) next())
                    .isInstanceOf(SocketTimeoutException.class)
                    .hasMessageContaining("within 50 ms");
        }
    }

    @Test
    void aPausedChannelReadsItsHeaderAndNothingMore() throws Exception {
        try (var server = serve(Duration.ofMinutes(1), true);
                Socket client = server.connect()) {
            raw(HEADER + "a\n").writeTo(client.getOutputStream());
            assertThat(next()).isInstanceOf(ProxyHeader.class);
            Channel<String> channel = opened.take();
            assertThat(channel.loop().submit(seen::isEmpty).sync()).isTrue();
            channel.resume();
            assertThat(next()).isEqualTo("a");
        }
    }

    @ParameterizedTest
    @CsvSource({"1, send-proxy", "2, 'send-proxy-v2 proxy-v2-options crc32c,unique-id'"})
    void learnsTheClientFromHaproxy(int version, String option, @TempDir Path directory) throws Exception {
        int front;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            front = free.getLocalPort();
        }
        try (var server = serve()) {
            Path config =
                    Files.writeString(directory.resolve("haproxy.cfg"), """
                    global
                      maxconn 8
                    listen front
                      mode tcp
                      timeout connect 60s
                      timeout client 60s
                      timeout server 60s
                      unique-id-format request-7
                      bind 127.0.0.1:%d
                      server gyre 127.0.0.1:%d %s
                    """.formatted(front, server.port(), option));
            Process haproxy = startHaproxy(config);
            try (Socket client = connectOnceListening(front, haproxy)) {
                raw("hello\n").writeTo(client.getOutputStream());
                client.shutdownOutput();
                assertThat(new String(client.getInputStream().readAllBytes(), UTF_8))
                        .isEqualTo("127.0.0.1:" + client.getLocalPort() + " hello\n");
                ProxyHeader header = (ProxyHeader) next();
                assertThat(header.version()).isEqualTo(version);
                assertThat(header.destination()).isEqualTo(client.getRemoteSocketAddress());
                assertThat(header.field(5)).isEqualTo(version == 2 ? raw("request-7") : null);
                assertThat(header.field(3) != null).as("has a checksum").isEqualTo(version == 2);
            } finally {
                haproxy.destroyForcibly().waitFor();
            }
        }
    }

    private static Process startHaproxy(Path config) throws IOException {
        try {
            return new ProcessBuilder("haproxy", "-db", "-f", config.toString())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            assumeTrue(Boolean.getBoolean("gyre.test.requireTools"), "haproxy is not installed");
            throw e;
        }
    }

    private static Socket connectOnceListening(int port, Process process) throws Exception {
        while (!process.waitFor(Duration.ofMillis(10))) {
            try {
                Socket socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port);
                socket.setSoTimeout(Loopback.PATIENCE_MILLIS);
                return socket;
            } catch (ConnectException _) {
                // Still starting.
            }
        }
        throw new AssertionError(
                "haproxy ended: " + new String(process.getInputStream().readAllBytes(), UTF_8));
    }
}
