package io.gyre.http;

import static io.gyre.client.ClientException.Reason.CLOSED;
import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static io.gyre.http.ClientTest.text;
import static io.gyre.http.Served.ok;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import io.gyre.client.ClientException;
import io.gyre.client.PoolSettings;
import io.gyre.http.ScriptedServer.Peer;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LogCapture;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.Trust;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Retries, timeouts, bad responses and misuse. */
class ClientFailureTest {
    private static final Request GET = Request.get("/");
    private static final Body LARGE = Body.of(Bytes.copyOf(new byte[16 << 20]));
    private static final String OK = "HTTP/1.1 200 OK\r\n";

    private static void assertFails(LoopFuture<?> call, ClientException.Reason reason, boolean sent, String text) {
        assertThatThrownBy(call::sync).hasMessageContaining(text).isInstanceOfSatisfying(ClientException.class, e -> {
            assertThat(e.reason()).isEqualTo(reason);
            assertThat(e.mayHaveBeenSent()).isEqualTo(sent);
        });
    }

    /** Leaves a new connection in the pool. */
    private static Peer warm(ScriptedServer server, HttpClient client) throws Exception {
        var call = client.fetch(GET);
        Peer peer = server.accept().answer(ok(""));
        call.sync();
        return peer;
    }

    @SimulationTest(seeds = 5)
    void anIdempotentRequestIsRetriedOnceOnAReusedConnection(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        Peer stale = warm(server, client);
        var put = client.fetch(Request.of("PUT", "/").withBody(Body.of("again")));
        stale.answer("").close();
        Peer fresh = server.accept();
        fresh.readThrough("again");
        fresh.send(ok("done"));
        assertThat(text(put)).isEqualTo("done");

        var twice = client.fetch(GET);
        fresh.answer("").close();
        server.accept().answer("").close();
        assertFails(twice, CONNECTION_LOST, true, "before the response began");
        assertThat(server.connections()).isEqualTo(3);
    }

    @SimulationTest(seeds = 10)
    void aLargeUploadIsRetriedTooAndThenFailsAsALostConnection(Simulation sim) throws Exception {
        sim.faults().socketBuffers(64 * 1024);
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        Peer stale = warm(server, client);
        var put = client.fetch(Request.of("PUT", "/").withBody(LARGE));
        stale.answer("").channel().abort();
        server.accept().answer("").channel().abort();
        assertFails(put, CONNECTION_LOST, true, "before the response began");
    }

    /** Many servers close with the rest of a refused body unread, which resets the connection under the upload. */
    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "other systems may drop the input that came before a reset")
    void anEarlyRefusalSurvivesTheResetThatFollowsIt() throws Exception {
        try (var listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"));
                var group = EventLoopGroup.of(1);
                var client = HttpClient.of(group, "http://127.0.0.1:" + listener.getLocalPort())) {
            for (int i = 0; i < 20; i++) {
                var call = client.fetch(Request.post("/", LARGE));
                try (Socket socket = listener.accept()) {
                    socket.setTcpNoDelay(true);
                    socket.getInputStream().skipNBytes(1000);
                    Bytes.of("HTTP/1.1 413 Big\r\nContent-Length: 2\r\n\r\nno").writeTo(socket.getOutputStream());
                }
                assertThat(text(call)).isEqualTo("no");
            }
        }
    }

    @SimulationTest(seeds = 2)
    void bodiesThatAreBeingFetchedCountTowardsTheGroupsMemory(Simulation sim) throws Exception {
        sim.faults().none();
        var server = new ScriptedServer(sim);
        var settings = EventLoopGroup.builder().threads(1).maxBufferBytes(4 << 20);
        HttpClient client = HttpClient.of(sim.host("app").newGroup(settings), "http://server");
        Peer peer = warm(server, client);
        String body = "b".repeat(2 << 20);
        for (int i = 0; i < 3; i++) {
            var call = client.fetch(GET);
            peer.answer(ok(body));
            assertThat(call.sync().body().length()).isEqualTo(body.length());
        }
        try (var _ = new LogCapture()) {
            var tooHeavy = client.fetch(GET);
            peer.answer(ok(body.repeat(4)));
            assertThatThrownBy(tooHeavy::sync).cause().hasMessageContaining("maxBufferBytes");
        }
    }

    @SimulationTest(seeds = 5)
    void nothingElseIsRetried(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var onNew = client.fetch(GET);
        server.accept().answer("").close();
        assertFails(onNew, CONNECTION_LOST, true, "before the response began");

        Body stream = Body.writer(sim.host("app").group().next()).body();
        for (Request request :
                List.of(Request.post("/", Body.EMPTY), Request.of("PUT", "/").withBody(stream))) {
            Peer peer = warm(server, client);
            var call = client.fetch(request);
            peer.answer("").close();
            assertFails(call, CONNECTION_LOST, true, "before the response began");
        }
        Peer peer = warm(server, client);
        var begun = client.fetch(GET);
        peer.answer("HT").close();
        assertFails(begun, CONNECTION_LOST, true, "before the end of the response's head");
        assertThat(server.connections()).isEqualTo(4);
    }

    @SimulationTest(seeds = 5)
    void aRetryPassesOverTheOtherConnectionsOfAServerThatRestarted(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var calls = List.of(client.fetch(GET), client.fetch(GET), client.fetch(GET));
        List.of(server.accept(), server.accept(), server.accept()).forEach(peer -> peer.answer(ok("")));
        sim.runUntil("the responses", () -> calls.stream().allMatch(LoopFuture::isSuccess));
        server.host().crash();
        server.host().restart();
        sim.runFor(ofSeconds(1));
        var call = client.fetch(GET);
        server.accept().answer(ok("back"));
        assertThat(text(call)).isEqualTo("back");
    }

    @SimulationTest(seeds = 5)
    void aRefusedConnectFailsAtOnceAndARetryStillSaysThatItWasSent(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        Peer peer = warm(server, client);
        sim.faults().refusedConnects(1);
        var retried = client.fetch(GET);
        peer.answer("").close();
        assertFails(retried, CONNECTION_LOST, true, "a retry got no connection");

        BodyWriter writer = Body.writer(sim.host("app").group().next());
        var refused = client.fetch(Request.post("/", writer.body()));
        assertFails(refused, CONNECTION_LOST, false, "connecting failed");
        assertThat(refused.cause()).hasCauseInstanceOf(ConnectException.class);
        assertThatThrownBy(writer.whenConsumed()::sync).isSameAs(refused.cause());
        assertThat(sim.elapsed()).isLessThan(ofSeconds(3));
    }

    @SimulationTest(seeds = 5)
    void eachWaitHasItsLimit(Simulation sim) throws Exception {
        sim.faults().socketBuffers(64 * 1024);
        var server = new ScriptedServer(sim);
        HttpClient client = server.clientBuilder().pool(PoolSettings.of(1)).build("http://server");
        var silent = client.send(GET);
        Peer peer = server.accept();
        assertFails(client.send(GET, CallOptions.DEFAULT.withTimeout(ofSeconds(1))), TIMEOUT, false, "no connection");
        assertFails(silent, TIMEOUT, true, "timeout of PT30S");
        peer.awaitClose();

        var whole = client.fetch(GET, CallOptions.DEFAULT.withTimeout(ofSeconds(5)));
        server.accept().answer(OK + "\r\nsome");
        assertFails(whole, TIMEOUT, true, "timeout of PT5S");

        var still = client.send(GET, CallOptions.DEFAULT.withTimeout(ofSeconds(5)));
        server.accept().answer(OK + "\r\nsome");
        assertFails(still.sync().body().readAll(), TIMEOUT, true, "bodyTimeout = PT30S");

        var forgotten = client.send(GET);
        server.accept().answer(ok("x".repeat(2 << 20))).awaitClose();
        assertFails(forgotten.sync().body().readAll(), TIMEOUT, true, "nobody read or discarded");

        var unread = client.send(Request.post("/", Body.of("x".repeat(2 << 20))));
        server.accept().channel().pause();
        assertFails(unread, TIMEOUT, true, "writeTimeout = PT1M");
    }

    @SimulationTest(seeds = 5)
    void theTimeOfAnUploadDoesNotCountForSend(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        BodyWriter writer = Body.writer(sim.host("app").group().next());
        var call = server.newClient().send(Request.post("/", writer.body()));
        sim.runFor(ofMinutes(10));
        writer.end();
        sim.runFor(ofSeconds(29));
        assertThat(call.isDone()).isFalse();
        assertFails(call, TIMEOUT, true, "timeout of PT30S");
    }

    @SimulationTest(seeds = 20)
    void aClientThatStoodStillLooksBeforeItBlamesTheServer(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        var call = server.newClient().fetch(GET);
        Peer peer = server.accept();
        peer.readHead();
        sim.host("app").stall(ofMinutes(2));
        peer.send(ok("in time"));
        assertThat(text(call)).isEqualTo("in time");
    }

    @SimulationTest(seeds = 5)
    void aCancelledCallABrokenBodyAndAClosedClientEndTheRequest(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var cancelled = client.fetch(GET);
        Peer first = server.accept().answer(OK + "\r\n");
        cancelled.cancel(false);
        first.awaitClose();

        BodyWriter writer = Body.writer(sim.host("app").group().next());
        var broken = client.send(Request.post("/", writer.body()));
        Peer second = server.accept().answer("");
        var cause = new IOException("the source broke");
        writer.fail(cause);
        assertThatThrownBy(broken::sync).isSameAs(cause);
        second.awaitClose();
        second.expectSilenceFor(ofSeconds(1));

        var cut = client.fetch(GET);
        server.accept().readHead();
        client.shutdownGracefully(ofSeconds(1)).sync();
        assertFails(cut, CLOSED, true, "before the response began");
        assertFails(client.fetch(GET), CLOSED, false, "closed");
        assertThat(sim.elapsed()).isLessThan(ofSeconds(10));
    }

    @SimulationTest(seeds = 5)
    void cancellingACallSparesTheBodyOfOneThatWasAnsweredEarly(Simulation sim) throws Exception {
        sim.faults().socketBuffers(4096);
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var upload = client.fetch(Request.post("/", Body.of("x".repeat(50_000) + "end")));
        Peer peer = server.accept().answer(ok(""));
        peer.channel().pause();
        upload.sync();
        var next = client.fetch(GET);
        sim.runFor(ofSeconds(1));
        next.cancel(false);
        sim.runFor(ofSeconds(1));
        peer.channel().resume();
        assertThat(peer.readThrough("end")).hasSize(50_003);
    }

    @SimulationTest(seeds = 3)
    void aBadResponseNamesItsFaultAndCostsItsConnection(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.clientBuilder()
                .limits(HttpLimits.DEFAULT
                        .withMaxHeadBytes(100)
                        .withMaxHeaders(3)
                        .withMaxChunkExtensionBytes(10))
                .build("http://server");
        String chunked = OK + "Transfer-Encoding: chunked\r\n";
        var faults = List.of(
                Map.entry("SSH-2.0\r\n", "HTTP/"),
                Map.entry(OK + "Content-Length: 1\r\nContent-Length: 2\r\n\r\n", "more than one"),
                Map.entry(chunked + "Content-Length: 1\r\n\r\n", "both"),
                Map.entry(chunked + "\r\n1\r\nab", "CRLF"),
                Map.entry(chunked + "\r\n1;" + "e".repeat(20), "maxChunkExtensionBytes"),
                Map.entry(OK + "A: " + "a".repeat(100), "maxHeadBytes"),
                Map.entry(OK + "A: a\r\n".repeat(4) + "\r\n", "maxHeaders"),
                Map.entry("HTTP/1.1 101 \r\nUpgrade: x\r\n\r\n", "no Upgrade"),
                Map.entry("HTTP/1.1 102 \r\n\r\n".repeat(101), "100 interim"));
        for (var fault : faults) {
            var call = client.fetch(GET);
            server.accept().answer(fault.getKey()).awaitClose();
            assertThatThrownBy(call::sync)
                    .isInstanceOf(BadMessageException.class)
                    .hasMessageContaining(fault.getValue());
        }
    }

    @SimulationTest(seeds = 1)
    void aResponseMaySplitAtAnyByteAndNoPartOfOnePassesForTheWhole(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        String chunked =
                "HTTP/1.1 103 \r\n\r\n" + OK + "Transfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\nA: b\r\n\r\n";
        for (String response : List.of(ok("ab"), chunked)) {
            for (int at = 1; at < response.length(); at++) {
                var split = client.fetch(GET);
                Peer peer = server.accept().answer(response.substring(0, at));
                sim.runFor(ofSeconds(1));
                peer.send(response.substring(at));
                assertThat(text(split)).isEqualTo("ab");

                var cut = client.fetch(GET);
                peer.answer(response.substring(0, at)).close();
                assertFails(cut, CONNECTION_LOST, true, "before the end of");
            }
        }
    }

    @SimulationTest(seeds = 10)
    void bytesThatNobodyAskedForNeverAnswerTheNextRequest(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.newClient();
        var first = client.fetch(GET);
        server.accept().answer(ok("first") + ok("forged")).awaitClose();
        assertThat(text(first)).isEqualTo("first");
        warm(server, client).send(ok("forged")).awaitClose();
        var last = client.fetch(GET);
        server.accept().answer(ok("last"));
        assertThat(text(last)).isEqualTo("last");
    }

    @SimulationTest(seeds = 3)
    void aWholeBodyHasALimitAndAResetDoesNotEndOne(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient client = server.clientBuilder()
                .limits(HttpLimits.DEFAULT.withMaxWholeBodyBytes(4))
                .build("http://server");
        var big = client.fetch(GET);
        server.accept().answer(OK + "\r\n12345").awaitClose();
        assertThatThrownBy(big::sync)
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("maxWholeBodyBytes");

        var reset = client.send(GET);
        Peer peer = server.accept().answer(OK + "\r\n12");
        LoopFuture<Bytes> body = reset.sync().body().readAll();
        peer.channel().abort();
        assertFails(body, CONNECTION_LOST, true, "before the end of the response's body");
    }

    @SimulationTest(seeds = 1)
    void misuseIsRefusedAtTheCall(Simulation sim) throws Exception {
        var server = new ScriptedServer(sim);
        HttpClient.Builder builder = server.clientBuilder();
        for (String origin :
                List.of("server", "ftp://h", "http://h/path", "http://u:p@h", "http://h:0", "http://h\r\nA: b")) {
            assertThatIllegalArgumentException().isThrownBy(() -> builder.build(origin));
        }
        assertThat(Origin.parse("HTTPS://[::1]:443/")).isEqualTo(new Origin(true, "::1", 443, "[::1]"));
        assertThat(Origin.parse("http://my_app:81")).isEqualTo(new Origin(false, "my_app", 81, "my_app:81"));
        assertThatIllegalArgumentException().isThrownBy(() -> builder.timeout(Duration.ZERO));

        HttpClient client = server.newClient();
        assertThatIllegalArgumentException().isThrownBy(() -> client.send(GET.withHeader("Upgrade", "x")));
        assertThatIllegalArgumentException().isThrownBy(() -> client.upgrade(GET, (_, _) -> null));
        assertThatIllegalArgumentException().isThrownBy(() -> client.send(GET.withBody(Body.inParts(1))));
        Body taken = Body.writer(sim.host("app").group().next()).body();
        var _ = taken.reader();
        assertThatIllegalStateException().isThrownBy(() -> client.send(GET.withBody(taken)));

        builder.tls(TlsClient.of(Trust.of(Identity.selfSigned("server").chain())));
        assertThatIllegalArgumentException().isThrownBy(() -> builder.build("http://server"));
    }
}
