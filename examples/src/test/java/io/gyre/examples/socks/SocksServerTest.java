package io.gyre.examples.socks;

import static io.gyre.examples.common.Servers.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Servers;
import io.gyre.examples.common.Tools;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Harness;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SocksServerTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String GREETING = "050100";
    private static final String KNOWN = "origin.test";

    private final EventLoopGroup group = EventLoopGroup.builder()
            .threads(2)
            .resolver(host -> host.equals(KNOWN)
                    ? CompletableFuture.completedFuture(List.of(InetAddress.ofLiteral(HOST)))
                    : CompletableFuture.failedFuture(new UnknownHostException(host)))
            .build();
    private int proxy;

    @BeforeEach
    void start() throws Exception {
        proxy = Servers.start(group, SocksServer::serve);
    }

    @AfterEach
    void stop() {
        group.close();
    }

    @ParameterizedTest
    @CsvSource({"--socks5-hostname, " + KNOWN, "--socks5, " + HOST})
    void curlFetchesThroughIt(String option, String host) throws Exception {
        String body = "0123456789".repeat(200_000);
        int origin = Servers.start(
                group,
                pipeline -> pipeline.add(Codecs.lines()).handle((channel, line) -> {
                    if (line.isEmpty()) {
                        List.of("HTTP/1.0 200 OK\r", "\r", body).forEach(channel::write);
                        var _ = channel.close();
                    }
                }));
        // An empty --noproxy, so that no setting in the environment lets curl go round the proxy.
        List<String> curl = List.of("curl", "-q", "-sS", "--noproxy", "", option, HOST + ":" + proxy);
        assertThat(Tools.run(curl, "http://" + host + ":" + origin + "/")).isEqualTo(body + "\n");
    }

    private static String connectTo(String name, int port) {
        return GREETING + "05010003%02x%s%04x".formatted(name.length(), HEX.formatHex(name.getBytes(UTF_8)), port);
    }

    private String exchange(String hex) throws IOException {
        try (Socket client = Servers.connect(proxy)) {
            client.getOutputStream().write(HEX.parseHex(hex));
            client.shutdownOutput();
            return HEX.formatHex(client.getInputStream().readAllBytes());
        }
    }

    @Test
    void dataAndAnEndSentRightBehindTheRequestReachTheTarget() throws Exception {
        int echo = Servers.start(group, pipeline -> pipeline.handle(Channel::write));
        assertThat(exchange(connectTo(KNOWN, echo) + "c0ffee")).matches("0500" + "050000017f000001...." + "c0ffee");
    }

    @Test
    void theReplySaysWhyAConnectFailed() throws Exception {
        try (Socket down = new Socket()) {
            down.bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), 0));
            int port = down.getLocalPort();
            assertThat(exchange(connectTo(KNOWN, port))).isEqualTo("0500" + "05050001000000000000");
            assertThat(exchange(connectTo("unknown.test", port))).isEqualTo("0500" + "05040001000000000000");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "04, ''",
        "050102, 05ff",
        "0500, 05ff",
        GREETING + "0502000100, 050005070001000000000000",
        GREETING + "0501000900, 050005080001000000000000",
        GREETING + "0501000300, 050005040001000000000000"
    })
    void whatItCannotServeIsRefused(String input, String reply) {
        try (var harness = Harness.ofBytes(SocksServer::serve)) {
            for (byte next : HEX.parseHex(input)) {
                harness.feed(Bytes.copyOf(new byte[] {next}));
            }
            assertThat(HEX.formatHex(harness.output().toByteArray())).isEqualTo(reply);
            assertThat(harness.isOutputEnded()).isTrue();
        }
    }

    @Test
    void aHandshakeThatTricklesInMeetsItsDeadline() {
        try (var harness = Harness.ofBytes(SocksServer::serve)) {
            harness.feed("\5");
            harness.advance(Duration.ofSeconds(9));
            harness.feed("\1");
            assertThat(harness.isOutputEnded()).isFalse();
            harness.advance(Duration.ofSeconds(2));
            assertThat(harness.isOutputEnded()).isTrue();
        }
    }
}
