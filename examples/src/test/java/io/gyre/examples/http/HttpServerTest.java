package io.gyre.examples.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import io.gyre.netty.GyreEventLoopGroup;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpServerTest {
    private static GyreEventLoopGroup group;
    private static int port;

    @BeforeAll
    static void start() throws InterruptedException {
        group = new GyreEventLoopGroup(2);
        port = ((InetSocketAddress) HttpServer.bind(group, 0).localAddress()).getPort();
    }

    @AfterAll
    static void stop() {
        group.close();
    }

    @ParameterizedTest
    @CsvSource({"--http1.1, 1.1", "--http2, 2", "--http2-prior-knowledge, 2"})
    void greetsCurl(String protocol, String version) throws Exception {
        String format = " %{http_code} %{http_version}";
        assertThat(curl(protocol, "-w", format, url("/?a=b"))).isEqualTo("Hello, World! 200 " + version);
        assertThat(curl(protocol, "-w", format, url("/other"))).isEqualTo("Not Found 404 " + version);
        assertThat(curl(protocol, "-w", format, "-d", "body", url("/"))).isEqualTo("Method Not Allowed 405 " + version);
        assertThat(curl(protocol, "--head", url("/")))
                .contains("content-length: 13")
                .doesNotContain("Hello");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2c", "http/1.1"})
    void answersEveryRequestOfH2load(String protocol) throws Exception {
        assertThat(run(List.of("h2load", "-n", "2000", "-c", "8", "-m", "10", "-N", "60", "-p", protocol, url("/"))))
                .contains("2000 succeeded, 0 failed", "2000 2xx", "(" + 2000 * 13 + ") data");
    }

    @Test
    void answersPipelinedRequestsInOrderAndClosesWhenAsked() throws IOException {
        assertThat(exchange("GET / HTTP/1.1\r\nHost: a\r\n\r\nGET /x HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"))
                .containsSubsequence("200 OK", "Hello, World!", "404 Not Found")
                .endsWith("Not Found");
    }

    @Test
    void refusesWhatIsNotHttp() throws IOException {
        assertThat(exchange("hello there\r\n\r\n")).startsWith("HTTP/1.1 400 Bad Request");
    }

    @Test
    void saysWhatIsWrongWithItsArguments() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HttpServer.main(new String[] {"--port", "65536"}))
                .withMessage("--port takes a number from 0 to 65535, not 65536");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HttpServer.main(new String[] {"--port"}))
                .withMessageEndingWith("not nothing");
        assertThatThrownBy(() -> HttpServer.main(new String[] {"--port", "" + port, "--seconds", "0"}))
                .isInstanceOf(BindException.class)
                .hasMessageContaining("127.0.0.1:" + port);
    }

    private static String exchange(String request) throws IOException {
        try (Socket socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static String url(String path) {
        return "http://127.0.0.1:" + port + path;
    }

    private static String curl(String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("curl", "-q", "-sS", "--noproxy", "*", "--max-time", "60"));
        command.addAll(List.of(arguments));
        return run(command);
    }

    private static String run(List<String> command) throws Exception {
        Process process;
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            if (Boolean.getBoolean("gyre.test.requireTools")) {
                throw e;
            }
            return abort(command.getFirst() + " is not installed");
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
