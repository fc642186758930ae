package io.gyre.http.websocket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.http.Headers;
import io.gyre.http.HttpServer;
import io.gyre.http.HttpService;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.sim.Harness;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerHandshakeTest {
    private static final WebSocketSettings DEFAULT = WebSocketSettings.DEFAULT;
    private static final String KEY = "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n";
    private static final String HEAD = "GET /chat HTTP/1.1\r\nHost: example.com\r\nUpgrade: websocket\r\n"
            + "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n" + KEY;

    private final List<WebSocket> opened = new ArrayList<>();

    private HttpService echo(WebSocketSettings settings) {
        return (request, _) -> WebSocket.accept(request, settings, pipeline -> {
            Channel<Message> channel = pipeline.handle(Channel::write);
            opened.add(WebSocket.of(channel));
            return channel;
        });
    }

    private static Harness.OfBytes<Void> serve(HttpService service) {
        return Harness.ofBytes(HttpServer.of(service)::serve);
    }

    private String answer(WebSocketSettings settings, String head) {
        try (var server = serve(echo(settings))) {
            server.feed(head + "\r\n");
            String answer = server.output().toString(ISO_8859_1);
            assertThat(server.isOutputEnded()).as(answer).isEqualTo(!answer.startsWith("HTTP/1.1 101"));
            return answer;
        }
    }

    @Test
    void answersTheKeyOfRfc6455AndKeepsTheFramesBehindTheRequestWhereverItIsCut() {
        Bytes input = Wire.join(Bytes.of(HEAD + "\r\n"), Wire.masked(Wire.TEXT, "early"));
        for (int cut = 0; cut < input.size(); cut++) {
            try (var server = serve(echo(DEFAULT))) {
                server.feed(input.slice(0, cut));
                server.feed(input.slice(cut, input.size() - cut));

                assertThat(server.output().toString(ISO_8859_1))
                        .startsWith("HTTP/1.1 101 ")
                        .contains("Upgrade: websocket\r\n", "Connection: Upgrade\r\n")
                        .contains("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n")
                        .endsWith("\r\n\r\n\u0081\u0005early");
            }
        }
    }

    @Test
    void aReplyMayComeLaterAndTheTimeoutsOfHttpEndWithIt() {
        HttpService echo = echo(DEFAULT.withHeartbeat(Duration.ZERO));
        try (var server = serve((request, exchange) -> Reply.blocking(() -> echo.serve(request, exchange)))) {
            server.feed(Wire.join(Bytes.of(HEAD + "\r\n"), Wire.masked(Wire.TEXT, "early")));
            server.advance(Duration.ofDays(1));
            server.feed(Wire.masked(Wire.TEXT, "late"));

            assertThat(server.output().toString(ISO_8859_1)).endsWith("\u0081\u0005early\u0081\u0004late");
        }
    }

    @Test
    void acceptsTheSpellingsOfRealClients() {
        String head = HEAD.replace("Connection: Upgrade", "connection: keep-alive, upgrade")
                .replace("Upgrade: websocket", "UPGRADE: WebSocket");

        assertThat(answer(DEFAULT, head + "Content-Length: 0\r\n")).startsWith("HTTP/1.1 101");
    }

    @Test
    void refusesABadRequestWithItsStatusAndCloses() {
        assertRefused(HEAD.replace("GET", "POST"), 405, "Allow: GET");
        assertRefused(HEAD.replace("Upgrade: websocket\r\n", ""), 426, "Upgrade: websocket\r\n");
        assertRefused(HEAD.replace("Connection: Upgrade\r\n", ""), 400, "Connection: Upgrade");
        assertRefused(HEAD.replace("HTTP/1.1", "HTTP/1.0"), 400, "needs HTTP/1.1");
        assertRefused(HEAD.replace("Version: 13", "Version: 8"), 426, "Sec-WebSocket-Version: 13\r\n");
        assertRefused(HEAD.replace("Version: 13", "Version: 8"), 426, "Connection: Upgrade\r\n");
        assertRefused(HEAD.replace(KEY, ""), 400, "Sec-WebSocket-Key");
        assertRefused(HEAD + KEY, 400, "Sec-WebSocket-Key");
        assertRefused(HEAD.replace("ZQ==", ""), 400, "16 bytes");
        assertRefused(HEAD + "Content-Length: 1\r\n", 400, "no body");
        assertRefused(HEAD + "Transfer-Encoding: chunked\r\n", 400, "no body");
        assertThat(opened).isEmpty();
    }

    private void assertRefused(String head, int status, String part) {
        assertThat(answer(DEFAULT, head)).startsWith("HTTP/1.1 " + status).contains(part);
    }

    @Test
    void anotherSitesPageIsRefusedUnlessItIsAllowed() {
        for (String own : List.of("http://example.com", "https://EXAMPLE.com", "https://example.com:443")) {
            assertThat(answer(DEFAULT, HEAD + "Origin: " + own + "\r\n")).startsWith("HTTP/1.1 101");
        }
        for (String other : List.of(
                "https://example.org", "http://example.com:8080", "http://example.com.example.org", "null", "")) {
            String head = HEAD + "Origin: " + other + "\r\n";
            assertRefused(head, 403, "otherOrigins");
            assertThat(answer(DEFAULT.withOtherOrigins(other::equals), head)).startsWith("HTTP/1.1 101");
        }
    }

    @Test
    void theServersPreferenceDecidesTheSubprotocol() {
        var settings = DEFAULT.withSubprotocols("v3", "v2", "v1");

        assertThat(answer(settings, HEAD + "Sec-WebSocket-Protocol: v1, V3\r\nSec-WebSocket-Protocol: v2\r\n"))
                .contains("Sec-WebSocket-Protocol: v2\r\n");
        assertThat(answer(settings, HEAD + "Sec-WebSocket-Protocol: v9\r\n")).doesNotContain("Sec-WebSocket-Protocol");
        assertThat(opened).extracting(WebSocket::subprotocol).containsExactly("v2", null);
    }

    @Test
    void compressionNeedsBothEnds() {
        String offer = HEAD + "Sec-WebSocket-Extensions: x; y=\"a,b\", permessage-deflate; client_max_window_bits\r\n";

        assertThat(answer(DEFAULT.withCompression(true), offer)).contains("Extensions: permessage-deflate; ");
        assertThat(answer(DEFAULT.withCompression(true), HEAD)).doesNotContain("Extensions");
        assertThat(answer(DEFAULT, offer)).doesNotContain("Extensions");
        assertThat(opened).extracting(WebSocket::isCompressed).containsExactly(true, false, false);
    }

    @Test
    void aServiceMayAddHeadersButNotTheHandshakesOwn() {
        Headers cookie = Headers.of("Set-Cookie", "a=b");
        try (var server = serve(
                (request, _) -> WebSocket.accept(request, DEFAULT, cookie, next -> next.handle(Channel::write)))) {
            server.feed(HEAD + "\r\n");

            assertThat(server.output().toString(ISO_8859_1))
                    .startsWith("HTTP/1.1 101")
                    .contains("Set-Cookie: a=b\r\n");
        }
        Headers own = Headers.of("sec-websocket-protocol", "v1");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> WebSocket.accept(Request.get("/"), DEFAULT, own, next -> next.handle(Channel::write)));
        assertThatIllegalArgumentException().isThrownBy(() -> DEFAULT.withSubprotocols("a\r\nb"));
    }
}
