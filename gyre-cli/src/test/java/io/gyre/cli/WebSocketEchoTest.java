package io.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.tls.testing.TestAuthority;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Other people's clients against {@code gyre echo --format websocket}. */
class WebSocketEchoTest {
    private static final String PYTHON_CLIENT = """
            import asyncio, random, sys, websockets
            from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory as Deflate

            async def echo(socket, message):
                await socket.send(message)
                assert await socket.recv() == message

            async def main(uri):
                noise = random.Random(1).randbytes(3000)
                for offer in Deflate(), Deflate(server_max_window_bits=9, client_max_window_bits=9), None:
                    async with websockets.connect(uri, compression=None, extensions=offer and [offer], max_size=None,
                                                  origin="https://example.com") as socket:
                        for message in "", "h\\u00e9llo " * 500, "h\\u00e9llo " * 500, noise, (noise + bytes(3000)) * 50:
                            await echo(socket, message)
                        await socket.send(["in ", "three ", "fragments"])
                        assert await socket.recv() == "in three fragments"
                        await (await socket.ping())
                        await socket.close(4000)
                        print("close", socket.close_code)
                async with websockets.connect(uri, max_size=None) as socket:
                    await echo(socket, bytes(16 << 20))
                    await socket.send(bytes((16 << 20) + 1))
                    try:
                        await socket.recv()
                    except websockets.ConnectionClosed as closed:
                        print("close", closed.rcvd.code, closed.rcvd.reason)

            asyncio.run(main(sys.argv[1]))
            """;

    @ParameterizedTest
    @MethodSource("io.gyre.cli.Gyre#transports")
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "there is no SIGTERM")
    void theJdksClientIsEchoedAndToldOfAShutdown(String transport) throws Exception {
        try (var gyre = new Gyre("echo", "--port=0", "--threads=1", "--format=websocket", "--transport", transport);
                var http = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build()) {
            var events = new Events();
            WebSocket socket = http.newWebSocketBuilder()
                    .buildAsync(URI.create("ws://127.0.0.1:" + gyre.port() + "/any/path?at=all"), events)
                    .get();
            converse(socket, events);

            gyre.terminate();
            assertThat(events.queue.take()).isEqualTo("close 1001");
            assertThat(gyre.result().errors()).isEmpty();
        }
    }

    @Test
    void theJdksClientIsEchoedThroughTls(@TempDir Path directory) throws Exception {
        var authority = new TestAuthority();
        var localhost = authority.localhost();
        String chain = "--tls-cert=" + localhost.writeChain(directory.resolve("chain.pem"));
        String key = "--tls-key=" + localhost.writeKey(directory.resolve("key.pem"));
        try (var gyre = new Gyre("echo", "--port=0", "--threads=1", "--format=websocket", chain, key);
                var http = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .sslContext(authority.sslContext())
                        .build()) {
            var events = new Events();
            WebSocket socket = http.newWebSocketBuilder()
                    .buildAsync(URI.create("wss://localhost:" + gyre.port()), events)
                    .get();
            converse(socket, events);

            socket.sendClose(4000, "done").get();
            assertThat(events.queue.take()).isEqualTo("close 4000");
        }
    }

    private static void converse(WebSocket socket, Events events) throws Exception {
        for (int repeats : new int[] {0, 1, 100, 200_000}) {
            String text = "héllo".repeat(repeats);
            socket.sendText(text, true).get();
            assertThat(events.queue.take()).isEqualTo("text " + text);
        }
        socket.sendText("one, ", false).get();
        socket.sendPing(ByteBuffer.wrap("between".getBytes(UTF_8))).get();
        socket.sendText("two", true).get();
        assertThat(events.queue.take()).isEqualTo("pong between");
        assertThat(events.queue.take()).isEqualTo("text one, two");
    }

    @Test
    void pythonsClientIsEchoedWithCompressionUpToTheLimit(@TempDir Path directory) throws Exception {
        Path log = directory.resolve("log");
        // Debian's packages are for its own Python, which need not be the first on the path.
        String python = Files.isExecutable(Path.of("/usr/bin/python3")) ? "/usr/bin/python3" : "python3";
        // The package loads its client lazily, and that needs libssl.
        assumeTrue(
                Boolean.getBoolean("gyre.test.requireTools")
                        || succeeds(log, python, "-c", "from websockets import connect"),
                "Python's websockets is not installed, or cannot load its client");
        var launch = List.of(
                "-Xmx256m",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName());
        try (var gyre = new Gyre(launch, "echo", "--port=0", "--threads=1", "--format=websocket")) {
            boolean succeeded = succeeds(log, python, "-c", PYTHON_CLIENT, "ws://127.0.0.1:" + gyre.port());

            // Only a message that came compressed is refused with these words.
            assertThat(Files.readAllLines(log))
                    .containsExactly(
                            "close 4000",
                            "close 4000",
                            "close 4000",
                            "close 1009 an inflated message reached 16777217, over the limit maxMessageBytes = 16777216");
            assertThat(succeeded).isTrue();
        }
    }

    private static boolean succeeds(Path log, String... command) throws InterruptedException {
        var builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        builder.environment().put("no_proxy", "*");
        Process process;
        try {
            process = builder.start();
        } catch (IOException notInstalled) {
            return false;
        }
        try {
            return process.waitFor(Duration.ofMillis(Gyre.PATIENCE_MILLIS)) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }

    private static final class Events implements WebSocket.Listener {
        private final BlockingQueue<String> queue = new LinkedBlockingQueue<>();
        private final StringBuilder text = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                queue.add("text " + text);
                text.setLength(0);
            }
            return WebSocket.Listener.super.onText(socket, part, last);
        }

        @Override
        public CompletionStage<?> onPong(WebSocket socket, ByteBuffer payload) {
            queue.add("pong " + UTF_8.decode(payload));
            return WebSocket.Listener.super.onPong(socket, payload);
        }

        @Override
        public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
            queue.add("close " + code);
            return null;
        }

        @Override
        public void onError(WebSocket socket, Throwable error) {
            queue.add("error " + error);
        }
    }
}
