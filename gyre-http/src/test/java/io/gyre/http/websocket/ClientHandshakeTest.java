package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.BlockingChannel;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpServer;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.Trust;
import java.net.ProtocolException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class ClientHandshakeTest {
    private static final WebSocketSettings DEFAULT = WebSocketSettings.DEFAULT;
    private static final Initializer<Message, Message, Message> ECHO = pipeline -> pipeline.handle(Channel::write);

    private static <W> Server listen(Simulation sim, int port, Initializer<Buffer, Buffer, W> pipeline)
            throws Exception {
        return new ServerBootstrap()
                .group(sim.host("server").group())
                .childPipeline(pipeline)
                .bind(port)
                .sync();
    }

    /** A server that edits a good head, and sends a message straight behind it. */
    private static Initializer<Buffer, Buffer, Buffer> scripted(UnaryOperator<String> edit) {
        Bytes endOfHead = Bytes.of("\r\n\r\n");
        return pipeline -> pipeline.handle((channel, in) -> {
            if (in.indexOf(endOfHead, 0) >= 0) {
                String key = in.readBytes().toString(StandardCharsets.UTF_8).replaceAll("(?s).*Key: (\\S+).*", "$1");
                String head = "HTTP/1.1 101 OK\r\nUpgrade: WebSocket\r\nConnection: upgrade\r\nSec-WebSocket-Accept: "
                        + Handshakes.acceptFor(key) + "\r\n";
                channel.write(
                        new Buffer().write(Bytes.of(edit.apply(head) + "\r\n")).write(Wire.plain(Wire.TEXT, "hi")));
            }
        });
    }

    @SimulationTest(seeds = 50)
    void aMessageStraightBehindTheHeadArrives(Simulation sim) throws Exception {
        listen(sim, 80, scripted(head -> head));
        List<Message> received = new ArrayList<>();

        WebSocket.connect(sim.host("client").group(), "ws://server", next -> next.handle((_, in) -> received.add(in)))
                .sync();

        sim.runUntil("the message", () -> received.equals(List.of(Message.text("hi"))));
    }

    @Test
    void aBadAnswerFailsTheConnectAndClosesTheConnection() {
        var offers = DEFAULT.withSubprotocols("a", "b").withCompression(true);

        assertRejected(DEFAULT, head -> head.replace("WebSocket\r", "h2c\r"), "Upgrade: websocket");
        assertRejected(DEFAULT, head -> head.replace("Connection: upgrade\r\n", ""), "Connection: Upgrade");
        assertRejected(DEFAULT, head -> head.replace("Accept: ", "Accept: x"), "does not answer the key");
        assertRejected(DEFAULT, head -> head.replace("Accept", "Other"), "does not answer the key");
        assertRejected(offers, head -> head + "Sec-WebSocket-Protocol: c\r\n", "not offered: c");
        assertRejected(offers, head -> head + "Sec-WebSocket-Protocol: a, b\r\n", "more than one");
        assertRejected(DEFAULT, head -> head + "Sec-WebSocket-Extensions: permessage-deflate\r\n", "not offered");
        assertRejected(offers, head -> head + "Sec-WebSocket-Extensions: permessage-deflate; x\r\n", "not offered");
    }

    private static void assertRejected(WebSocketSettings settings, UnaryOperator<String> edit, String why) {
        Simulation.run(1, sim -> {
            Server server = listen(sim, 80, scripted(edit));
            var connecting = WebSocket.connect(sim.host("client").group(), "ws://server", settings, ECHO);

            assertThatThrownBy(connecting::sync)
                    .isInstanceOf(ProtocolException.class)
                    .hasMessageContaining(why);
            sim.runFor(Duration.ofSeconds(5));
            assertThat(server.connections()).isZero();
        });
    }

    @SimulationTest(seeds = 10)
    void aRefusalGivesItsStatusAndHeadersAndLeavesNoConnection(Simulation sim) throws Exception {
        Response refusal = Response.text(401, "who are you?").withHeader("WWW-Authenticate", "Bearer");
        Server server = listen(sim, 80, HttpServer.of((_, _) -> refusal)::serve);

        assertThatExceptionOfType(UpgradeRefusedException.class)
                .isThrownBy(WebSocket.connect(sim.host("client").group(), "ws://server", ECHO)::sync)
                .satisfies(refused -> {
                    assertThat(refused.status()).isEqualTo(401);
                    assertThat(refused.headers().get("WWW-Authenticate")).isEqualTo("Bearer");
                });
        sim.runFor(Duration.ofSeconds(5));
        assertThat(server.connections()).isZero();
    }

    @SimulationTest(seeds = 200)
    void aConnectThatIsCancelledAtAnyMomentLeavesNoConnection(Simulation sim) throws Exception {
        sim.faults().latency(Duration.ofMillis(1), Duration.ofMillis(1)).loopLag(Duration.ofMillis(1));
        Server server = listen(sim, 80, HttpServer.of((request, _) -> WebSocket.accept(request, ECHO))::serve);
        var connecting = WebSocket.connect(sim.host("client").group(), "ws://server", ECHO);
        sim.runFor(Duration.ofNanos(sim.random().nextInt(12_000_000)));

        boolean cancelled = connecting.cancel(false);

        sim.runFor(Duration.ofMinutes(5));
        assertThat(server.connections()).isEqualTo(cancelled ? 0 : 1);
    }

    @Test
    void aUrlGivesTheHostAndTheTarget() {
        Simulation.run(1, sim -> {
            List<String> seen = new ArrayList<>();
            HttpServer http = HttpServer.of((request, _) -> {
                seen.add(request.authority() + " " + request.target());
                return WebSocket.accept(request, ECHO);
            });
            listen(sim, 81, http::serve);
            EventLoopGroup group = sim.host("client").group();
            for (String url : List.of("ws://server:81", "WS://server:81?a=b", "ws://server:81/a%20b/?c")) {
                WebSocket.connect(group, url, ECHO).sync();
            }

            assertThat(seen).containsExactly("server:81 /", "server:81 /?a=b", "server:81 /a%20b/?c");
            for (String bad :
                    List.of("http://server", "ws://", "ws://a:b@server", "ws://server/#a", "ws://server/\r\n")) {
                assertThatIllegalArgumentException().isThrownBy(() -> WebSocket.connect(group, bad, ECHO));
            }
        });
    }

    @Test
    void blockingCodeTalksThroughTlsWithASubprotocolAndCompression() throws Exception {
        Identity identity = Identity.selfSigned("127.0.0.1");
        TlsServer tls = TlsServer.of(identity);
        var settings = DEFAULT.withSubprotocols("echo").withCompression(true);
        HttpServer http = HttpServer.of(
                (request, _) -> "Bearer a".equals(request.headers().get("Authorization"))
                        ? WebSocket.accept(request, settings, ECHO)
                        : Response.of(401));
        Message large = Message.text("héllo ".repeat(100_000));
        var echoed = new CompletableFuture<Message>();
        try (var group = EventLoopGroup.of(2)) {
            Server server = new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline -> http.serve(pipeline.add(tls.newStage())))
                    .bind("127.0.0.1", 0)
                    .sync();
            Channel<Message> channel;
            try (var client = HttpClient.builder(group)
                    .tls(TlsClient.of(Trust.of(identity.chain())))
                    .build("https://127.0.0.1:" + server.port())) {
                Request request = Request.get("/").withHeader("Authorization", "Bearer a");
                channel = WebSocket.connect(
                                client,
                                request,
                                settings,
                                next -> BlockingChannel.serve(next, view -> {
                                    view.send(large);
                                    echoed.complete(view.receive());
                                }))
                        .sync();
            }
            channel.closeFuture().sync();

            assertThat(echoed.get()).isEqualTo(large);
            assertThat(WebSocket.of(channel).subprotocol()).isEqualTo("echo");
            assertThat(WebSocket.of(channel).isCompressed()).isTrue();
            assertThat(WebSocket.of(channel).peerStatus()).isEqualTo(CloseStatus.of(CloseStatus.NORMAL));
        }
    }
}
