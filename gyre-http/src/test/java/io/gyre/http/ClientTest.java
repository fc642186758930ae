package io.gyre.http;

import static io.gyre.http.Served.ok;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.client.PoolSettings;
import io.gyre.codec.Codecs;
import io.gyre.http.ScriptedServer.Peer;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a client sends and accepts when all goes well. */
class ClientTest {
    private static final Request UPGRADE = Request.get("/").withHeader("Upgrade", "lines");
    private static final String SWITCHING = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: lines\r\n\r\n";

    static String text(LoopFuture<Response> call) throws Exception {
        return call.sync().body().readAll().sync().toString(UTF_8);
    }

    @SimulationTest(seeds = 10)
    void requestsInTurnShareAConnection(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var first = client.fetch(Request.get("/a?b"));
        Peer peer = server.accept();
        assertEquals("GET /a?b HTTP/1.1\r\nHost: server\r\n\r\n", peer.readHead());
        peer.send(ok("one"));
        assertEquals("one", text(first));

        var second = client.send(Request.post("/", Body.of("xy")).withHeader("Host", "other"));
        assertEquals("POST / HTTP/1.1\r\nHost: other\r\nContent-Length: 2\r\n\r\nxy", peer.readThrough("xy"));
        peer.send(ok("two"));
        assertEquals("two", text(second));
        client.close();
        peer.awaitClose();
        assertEquals(1, server.connections());
    }

    @SimulationTest(seeds = 10)
    void anUpgradedConnectionLeavesThePoolAndItsTimeouts(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.clientBuilder().pool(PoolSettings.of(1)).build("http://server");
        List<String> lines = new ArrayList<>();
        var call = client.upgrade(
                UPGRADE, (_, pipeline) -> pipeline.add(Codecs.lines()).handle((_, line) -> lines.add(line)));
        Peer peer = server.accept();
        assertEquals(
                "GET / HTTP/1.1\r\nHost: server\r\nUpgrade: lines\r\nConnection: Upgrade\r\n\r\n", peer.readHead());
        peer.send(SWITCHING + "early\n");
        Channel<String> channel = call.sync().channel();

        var next = client.fetch(Request.get("/"));
        server.accept().answer(ok("next"));
        assertEquals("next", text(next));
        client.shutdownGracefully(Duration.ZERO).sync();
        sim.runFor(Duration.ofHours(1));
        channel.write("late");
        assertEquals("late\n", peer.readThrough("\n"));
        assertEquals(List.of("early"), lines);
    }

    @SimulationTest(seeds = 5)
    void aDeclinedUpgradeIsAnOrdinaryResponse(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var call = client.upgrade(UPGRADE, (_, _) -> {
            throw new AssertionError();
        });
        Peer peer = server.accept().answer("HTTP/1.1 403 No\r\nContent-Length: 2\r\n\r\nno");
        assertNull(call.sync().channel());
        assertEquals("no", text(call.map(Upgrade::response)));
        var next = client.fetch(Request.get("/"));
        peer.answer(ok("same"));
        assertEquals("same", text(next));
    }

    @SimulationTest(seeds = 5)
    void anInitializerCanRejectTheHead(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        var rejection = new IOException("the wrong protocol");
        var call = server.newClient().upgrade(UPGRADE, (_, _) -> {
            throw rejection;
        });
        Peer peer = server.accept().answer(SWITCHING);
        assertSame(rejection, assertThrows(IOException.class, call::sync));
        peer.awaitClose();
    }

    @SimulationTest(seeds = 5)
    void aConnectOpensATunnel(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        List<String> lines = new ArrayList<>();
        var call = server.newClient()
                .upgrade(
                        Request.of("CONNECT", "db:7"),
                        (_, pipeline) -> Channels.parked().build(pipeline));
        Peer peer = server.accept();
        assertEquals("CONNECT db:7 HTTP/1.1\r\nHost: db:7\r\n\r\n", peer.readHead());
        peer.send("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nbanner\n");
        Channel<?> tunnel = call.sync().channel();
        tunnel.loop()
                .execute(() -> tunnel.upgrade(
                                pipeline -> pipeline.add(Codecs.lines()).handle((_, line) -> lines.add(line)))
                        .resume());
        sim.runUntil("the banner", () -> lines.equals(List.of("banner")));
    }

    @SimulationTest(seeds = 5)
    void bodiesStreamBothWaysAtOnceWithTrailers(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        BodyWriter writer = Body.writer(sim.host("app").group().next());
        var call = server.newClient().send(Request.post("/", writer.body()));
        Peer peer = server.accept();
        assertEquals("POST / HTTP/1.1\r\nHost: server\r\nTransfer-Encoding: chunked\r\n\r\n", peer.readHead());
        peer.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n");
        Body body = call.sync().body();
        BodyReader reader = body.reader();
        assertEquals("hi", reader.read().sync().toString(UTF_8));

        // A server that waits for more of the request is not at fault.
        sim.runFor(Duration.ofMinutes(10));
        writer.write("abc");
        writer.end(Headers.of("Sum", "1"));
        assertEquals("3\r\nabc\r\n0\r\nSum: 1\r\n\r\n", peer.readHead());
        sim.runFor(Duration.ofSeconds(29));
        peer.send("0\r\nSum: 2\r\n\r\n");
        assertNull(reader.read().sync());
        assertEquals(Headers.of("Sum", "2"), body.trailers());
    }

    @SimulationTest(seeds = 5)
    void aBodyEndsAtTheCloseAndSomeResponsesHaveNone(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var head = client.fetch(Request.of("HEAD", "/"));
        Peer peer = server.accept().answer("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n");
        assertEquals("", text(head));
        assertEquals("9", head.sync().headers().get("Content-Length"));
        for (int status : new int[] {204, 304}) {
            var empty = client.send(Request.get("/"));
            peer.answer("HTTP/1.1 " + status + " \r\nTransfer-Encoding: chunked\r\n\r\n");
            assertEquals("", text(empty));
        }
        var untilClose = client.fetch(Request.get("/"));
        peer.answer("HTTP/1.1 200 OK\r\n\r\nall of it").close();
        assertEquals("all of it", text(untilClose));
    }

    @SimulationTest(seeds = 5)
    void eitherSideCanEndKeepAlive(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        for (String start : List.of("HTTP/1.0 200 OK", "HTTP/1.1 200 OK\r\nConnection: x, Close")) {
            var call = client.fetch(Request.get("/"));
            server.accept().answer(start + "\r\nContent-Length: 1\r\n\r\na").awaitClose();
            assertEquals("a", text(call));
        }
        var call = client.fetch(Request.get("/").withHeader("Connection", "close"));
        server.accept().answer(ok("b")).awaitClose();
        assertEquals("b", text(call));
    }

    @SimulationTest(seeds = 5)
    void aBodyWaitsForItsInvitationForASecond(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        Request asking = Request.post("/", Body.of("body")).withHeader("Expect", "100-continue");
        List<Integer> interim = new ArrayList<>();
        var invited = client.fetch(asking, CallOptions.DEFAULT.withInterimListener(head -> interim.add(head.status())));
        Peer peer = server.accept().answer("HTTP/1.1 103 Early Hints\r\n\r\n");
        peer.expectSilenceFor(Duration.ofMillis(400));
        peer.send("HTTP/1.1 100 Continue\r\n\r\n").readThrough("body");
        peer.send(ok("a"));
        assertEquals("a", text(invited));
        assertEquals(List.of(103, 100), interim);

        var ignored = client.fetch(asking);
        peer.readThrough("\r\n\r\nbody");
        peer.send(ok("b"));
        assertEquals("b", text(ignored));

        var refused = client.fetch(asking);
        peer.answer("HTTP/1.1 413 Big\r\nContent-Length: 1\r\n\r\nc").awaitClose();
        peer.expectSilenceFor(Duration.ofSeconds(5));
        assertEquals("c", text(refused));
    }

    @SimulationTest(seeds = 5)
    void anEarlySuccessStillGetsTheWholeRequestAndAnEarlyRefusalStopsIt(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        BodyWriter accepted = Body.writer(sim.host("app").group().next(), 4);
        var first = client.fetch(Request.post("/", accepted.body()));
        Peer peer = server.accept().answer(ok("early"));
        assertEquals("early", text(first));
        accepted.write("late");
        accepted.end();
        assertEquals("late", peer.readThrough("late"));

        BodyWriter refused = Body.writer(sim.host("app").group().next());
        var second = client.fetch(Request.post("/", refused.body()));
        peer.answer("HTTP/1.1 413 Big\r\nContent-Length: 2\r\n\r\nno").awaitClose();
        assertEquals("no", text(second));
        assertThrows(IOException.class, refused.whenConsumed()::sync);
    }

    @SimulationTest(seeds = 5)
    void aSlowReaderHoldsTheServerUpAndIsNotTimedOut(Simulation sim) throws Exception {
        sim.faults().socketBuffers(64 * 1024);
        var server = new ScriptedServer(sim);
        var call = server.newClient().send(Request.get("/"));
        String big = "x".repeat(2 << 20);
        Peer peer = server.accept().answer(ok(big));
        BodyReader reader = call.sync().body().reader();
        sim.runFor(Duration.ofMinutes(10));
        assertTrue(peer.channel().queuedBytes() > 1 << 20);
        int size = 0;
        for (var piece = reader.read().sync();
                piece != null;
                piece = reader.read().sync()) {
            size += piece.size();
        }
        assertEquals(big.length(), size);
    }

    @SimulationTest(seeds = 5)
    void discardingAShortRestSavesTheConnection(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.clientBuilder().pool(PoolSettings.of(1)).build("http://server");
        var first = client.send(Request.get("/"));
        Peer peer = server.accept().answer("HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nab");
        first.sync().body().discard();
        var second = client.send(Request.get("/"));
        peer.expectSilenceFor(Duration.ofSeconds(1));
        peer.send("cd").answer("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
        second.sync().body().discard();
        sim.runFor(Duration.ofSeconds(1));
        assertFalse(peer.channel().isOpen());
    }

    @SimulationTest(seeds = 10)
    void aShutdownOfTheGroupFinishesACallInFlight(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        var call = server.newClient().fetch(Request.get("/"));
        Peer peer = server.accept();
        peer.readHead();
        var ended = sim.host("app").group().shutdownGracefully();
        sim.runFor(Duration.ofSeconds(2));
        peer.send(ok("last"));
        assertEquals("last", text(call));
        ended.sync();
        assertTrue(sim.elapsed().toSeconds() < 10);
    }
}
