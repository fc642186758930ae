package io.gyre.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other people's clients against the server, on real sockets. */
class RealClientsTest {
    private static final TestAuthority AUTHORITY = new TestAuthority();

    @AutoClose
    private final EventLoopGroup group = EventLoopGroup.of(2);

    private final byte[] content = new byte[3_000_000];

    @TempDir
    private Path directory;

    private Path file;

    @BeforeEach
    void writeFile() throws IOException {
        new Random(1).nextBytes(content);
        file = Files.write(directory.resolve("content"), content);
    }

    private Reply serve(Request request, Exchange exchange) throws Exception {
        return switch (request.path()) {
            case "/file" -> Response.ok("application/octet-stream", Body.file(file));
            case "/secure" -> Response.text("" + (exchange.tlsSession() != null));
            case "/small" -> Reply.later(request.body().readAll(10).map(_ -> Response.of(204)));
            case "/blocking" ->
                Reply.blocking(
                        () -> Response.text("" + request.body().asInputStream().readAllBytes().length));
            default -> Served.ECHO.serve(request, exchange);
        };
    }

    /** Starts a server, and returns its URL. */
    private String start(String scheme) throws Exception {
        HttpServer http = HttpServer.of(this::serve);
        TlsServer tls =
                TlsServer.builder(AUTHORITY.issue("127.0.0.1").identity()).build();
        int port = new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline -> http.serve(scheme.equals("https") ? pipeline.add(tls.newStage()) : pipeline))
                .bind("127.0.0.1", 0)
                .sync()
                .port();
        return scheme + "://127.0.0.1:" + port;
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void theJdksClient(String scheme) throws Exception {
        String url = start(scheme);
        try (var client = java.net.http.HttpClient.newBuilder()
                .sslContext(AUTHORITY.sslContext())
                .build()) {
            assertThat(client.send(to(url + "/secure").build(), BodyHandlers.ofString())
                            .body())
                    .isEqualTo("" + scheme.equals("https"));
            assertThat(client.send(to(url + "/file").build(), BodyHandlers.ofByteArray())
                            .body())
                    .isEqualTo(content);
            var head = client.send(to(url + "/file").HEAD().build(), BodyHandlers.ofString());
            assertThat(head.headers().firstValueAsLong("Content-Length")).hasValue(content.length);

            var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(content));
            var upload =
                    to(url + "/blocking").expectContinue(true).POST(chunked).build();
            assertThat(client.send(upload, BodyHandlers.ofString()).body()).isEqualTo("" + content.length);
            var echo = to(url).PUT(BodyPublishers.ofString("hello")).build();
            assertThat(client.send(echo, BodyHandlers.ofString()).body()).isEqualTo("hello");
        }
    }

    private static HttpRequest.Builder to(String url) {
        return HttpRequest.newBuilder(URI.create(url));
    }

    @ParameterizedTest
    @ValueSource(strings = {"http", "https"})
    void curl(String scheme) throws Exception {
        String url = start(scheme);
        Path copy = directory.resolve("copy");
        assertThat(runCurl("-w", ":%{num_connects} ", url + "/a", url + "/b")).isEqualTo("/a:1 /b:0 ");
        assertThat(runCurl("--http1.0", url + "/old")).isEqualTo("/old");
        assertThat(runCurl("-H", "Cookie: " + "c".repeat(65_536), url + "/big")).isEqualTo("/big");
        for (String header : new String[] {"Expect: 100-continue", "Transfer-Encoding: chunked"}) {
            runCurl("-H", header, "--data-binary", "@" + file, "-o", copy.toString(), url);
            assertThat(copy).hasBinaryContent(content);
            Files.delete(copy);
        }
        assertThat(runCurl("-H", "Expect:", "--data-binary", "@" + file, "-w", "%{http_code}", url + "/small"))
                .contains("maxBytes = 10")
                .endsWith("413");
    }

    private String runCurl(String... arguments) throws Exception {
        Path trusted = AUTHORITY.writeCertificate(directory.resolve("authority.pem"));
        var curl = new ProcessBuilder("curl", "-q", "-sS", "--noproxy", "*", "--cacert", trusted.toString());
        curl.command().addAll(List.of(arguments));
        return run(curl);
    }

    @Test
    void wrk() throws Exception {
        assertThat(run(new ProcessBuilder("wrk", "-t1", "-c16", "-d1s", "--timeout", "30s", start("http") + "/")))
                .containsPattern("\\b[1-9]\\d* requests in")
                .doesNotContain("Socket errors", "Non-2xx");
    }

    /** Returns what a program printed, and fails unless it succeeds within a minute. */
    private String run(ProcessBuilder command) throws Exception {
        Path printed = directory.resolve("printed");
        Process process;
        try {
            process = command.redirectErrorStream(true)
                    .redirectOutput(printed.toFile())
                    .start();
        } catch (IOException e) {
            assumeTrue(
                    Boolean.getBoolean("gyre.test.requireTools"),
                    command.command().getFirst() + " is not installed");
            throw e;
        }
        try {
            assertThat(process.waitFor(1, TimeUnit.MINUTES)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(printed)).isZero();
            return Files.readString(printed);
        } finally {
            process.destroyForcibly();
        }
    }
}
