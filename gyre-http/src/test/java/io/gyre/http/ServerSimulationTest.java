package io.gyre.http;

import static io.gyre.http.Served.get;
import static io.gyre.http.Served.post;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.BeforeEach;

/** A server on a simulated network, whose clients write raw bytes. */
class ServerSimulationTest {
    private static final Duration THINKING = ofSeconds(2);

    private Simulation sim;
    private Host server;
    private Host client;

    /** A connection, and all that it has received. */
    private final class Client {
        final Buffer received = new Buffer();
        final Channel<Buffer> channel;
        final LoopFuture<?> closed;

        Client() throws IOException, InterruptedException {
            channel = new Bootstrap()
                    .group(client.group())
                    .pipeline(pipeline -> pipeline.handle((Channel<Buffer> _, Buffer in) -> received.write(in)))
                    .connect("server", 80)
                    .sync();
            closed = channel.closeFuture();
        }

        Client send(String text) {
            channel.write(new Buffer().writeString(text, ISO_8859_1));
            return this;
        }

        /** Waits for the close, and returns the responses without their dates. */
        List<String> responses(int asked) {
            sim.runUntil("the close", closed::isDone);
            String[] methods = new String[asked];
            Arrays.fill(methods, "GET");
            Parsed parsed = Parsed.of(
                    Parsed.responses(HttpLimits.DEFAULT, methods), received.readString(received.size(), ISO_8859_1));
            assertThat(parsed.error()).isEmpty();
            return parsed.messages().stream()
                    .map(message -> message.replaceFirst("\\|Date=[^|]*", ""))
                    .toList();
        }
    }

    @BeforeEach
    void start(Simulation given) throws Exception {
        sim = given;
        sim.faults().harmless();
        sim.failOnExceptions();
        server = sim.host("server");
        client = sim.host("client");
        new ServerBootstrap()
                .group(server.group())
                .childPipeline(HttpServer.of(ServerSimulationTest::serve)::serve)
                .bind(80)
                .sync();
    }

    /** Each path echoes the body in its own way, except that "/ignore" leaves it unread. */
    private static Reply serve(Request request, Exchange exchange) {
        Response echo = Response.of(200).withBody(request.body());
        return switch (request.path()) {
            case "/ignore" -> Response.of(200);
            case "/whole" -> Reply.later(request.body().readAll().map(all -> echo.withBody(Body.of(all))));
            case "/later", "/elsewhere" -> {
                EventLoop any = request.path().equals("/later")
                        ? exchange.loop()
                        : exchange.loop().parent().next();
                Promise<Response> answer = any.newPromise();
                var _ = any.schedule(() -> answer.succeed(echo), THINKING);
                yield Reply.later(answer);
            }
            default -> echo;
        };
    }

    private static String upload(String path, String body, RandomGenerator random) {
        if (random.nextBoolean()) {
            return post("Content-Length: " + body.length()).replace(" / ", " " + path + " ") + body;
        }
        var wire = new StringBuilder(post("Transfer-Encoding: chunked").replace(" / ", " " + path + " "));
        for (int at = 0, size; at < body.length(); at += size) {
            size = random.nextInt(body.length() - at) + 1;
            wire.append(Integer.toHexString(size) + "\r\n")
                    .append(body, at, at + size)
                    .append("\r\n");
        }
        return wire + "0\r\n\r\n";
    }

    private String noise(int maxLength) {
        byte[] bytes = new byte[sim.random().nextInt(maxLength)];
        sim.random().nextBytes(bytes);
        return Bytes.copyOf(bytes).toString(ISO_8859_1);
    }

    private static String bodyOf(String response) {
        return response.substring(response.indexOf("|[") + 2, response.length() - 1);
    }

    @SimulationTest(seeds = 60)
    void pipelinedBodiesComeBackWholeAndInOrder() throws Exception {
        RandomGenerator random = sim.random();
        Client peer = new Client();
        List<String> expected = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            String path = List.of("/echo", "/whole", "/elsewhere", "/ignore").get(random.nextInt(4));
            String body = noise(random.nextInt(5) == 0 ? 200_000 : 100);
            expected.add(path.equals("/ignore") ? "" : body);
            peer.send(upload(path, body, random));
            sim.runFor(ofMillis(random.nextInt(2) * 500L));
        }
        peer.channel.shutdownOutput();
        assertThat(peer.responses(8).stream()
                        .map(ServerSimulationTest::bodyOf)
                        .toList()
                        .equals(expected))
                .isTrue();
    }

    @SimulationTest(seeds = 30)
    void aShutdownFinishesRequestsInFlightAndTakesNoMore() throws Exception {
        sim.faults().none();
        Client idle = new Client().send(get("/"));
        Client waiting = new Client().send(get("/later") + get("/behind"));
        Client inHead = new Client().send("GET / HT");
        Client inBody = new Client().send(post("Content-Length: 2") + "a");
        sim.runFor(THINKING.dividedBy(2));

        Duration began = sim.elapsed();
        LoopFuture<?> ended = server.group().shutdownGracefully();
        assertThat(idle.responses(1)).containsExactly("200|Content-Length=0|[]");
        inHead.send("TP/1.1\r\nHost: h\r\n\r\n");
        inBody.send("b" + get("/behind"));
        assertThat(inHead.responses(1)).containsExactly("200|Content-Length=0|Connection=close|[]");
        assertThat(inBody.responses(2)).containsExactly("200|Content-Length=2|[ab]");
        assertThat(waiting.responses(2)).containsExactly("200|Content-Length=0|Connection=close|[]");
        ended.sync();
        assertThat(sim.elapsed().minus(began)).isLessThan(ofSeconds(5));
    }

    @SimulationTest(seeds = 30)
    void aClientThatSentInTimeIsNotBlamedForAStall() throws Exception {
        sim.faults().none();
        Client idle = new Client();
        Client inHead = new Client().send("GET / HT");
        Client inBody = new Client().send(post("Content-Length: 1"));
        sim.runFor(ofSeconds(5));
        server.stall(ofMinutes(5));
        idle.send(get("/"));
        inHead.send("TP/1.1\r\nHost: h\r\n\r\n");
        inBody.send("a");
        for (Client each : List.of(idle, inHead, inBody)) {
            assertThat(each.responses(1)).singleElement().asString().startsWith("200|");
        }
    }

    @SimulationTest(seeds = 20)
    void aRefusalReachesAClientThatIsStillSending() throws Exception {
        String flood = "x".repeat(400_000);
        assertThat(new Client().send("GET / HTTP/1.1\r\nA: " + flood).responses(1))
                .singleElement()
                .asString()
                .startsWith("431|");
        String upload = post("Content-Length: 99999999").replace(" / ", " /whole ");
        assertThat(new Client().send(upload + flood).responses(1))
                .singleElement()
                .asString()
                .startsWith("413|");
    }

    @SimulationTest(seeds = 5)
    void aSlowReaderHoldsUpItsOwnUploadAndIsNotTimedOut() throws Exception {
        sim.faults().none().socketBuffers(64 * 1024);
        String body = "0123456789".repeat(300_000);
        Client peer = new Client();
        peer.channel.pause();
        peer.send(post("Content-Length: " + body.length() + "\r\nConnection: close") + body);
        while (!peer.closed.isDone()) {
            sim.runFor(ofSeconds(45));
            long inServer = 0;
            for (EventLoop loop : server.group()) {
                inServer += loop.stats().bytesReceived() - loop.stats().bytesSent();
            }
            assertThat(inServer).isLessThan(1_000_000);
            int before = peer.received.size();
            peer.channel.resume();
            sim.runUntil("more", () -> peer.received.size() > before + 300_000 || peer.closed.isDone());
            if (peer.received.size() < body.length()) {
                peer.channel.pause();
            }
        }
        assertThat(bodyOf(peer.responses(1).getFirst()).equals(body)).isTrue();
    }

    @SimulationTest(seeds = 40)
    void aClientThatVanishesLeavesNothingBehindAndIsNotLogged() throws Exception {
        RandomGenerator random = sim.random();
        String path = List.of("/echo", "/whole", "/later", "/ignore").get(random.nextInt(4));
        String wire = upload(path, noise(150_000), random);
        Client peer = new Client().send(wire.substring(0, random.nextInt(wire.length())));
        sim.runFor(ofMillis(random.nextInt(3000)));
        switch (random.nextInt(3)) {
            case 0 -> peer.channel.abort();
            case 1 -> peer.channel.close();
            default -> sim.partition(client, server);
        }
        sim.runFor(ofMinutes(5));
        for (EventLoop loop : server.group()) {
            assertThat(loop.stats().channels()).isZero();
            assertThat(loop.stats().pendingTimers()).isZero();
        }
    }
}
