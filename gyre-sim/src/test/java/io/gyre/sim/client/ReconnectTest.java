package io.gyre.sim.client;

import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static io.gyre.sim.client.Remote.MINUTE;
import static io.gyre.sim.client.Remote.SECOND;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.client.PoolSettings;
import io.gyre.client.Session;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.EOFException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

class ReconnectTest {
    private static final PoolSettings EAGER =
            PoolSettings.of(1).withMinConnections(1).withBackoff(ofMillis(100), ofSeconds(4));

    private static List<Long> gaps(Remote db) {
        return IntStream.range(1, db.accepted())
                .mapToObj(i -> db.acceptedAtMillis.get(i) - db.acceptedAtMillis.get(i - 1))
                .toList();
    }

    @SimulationTest(seeds = 5)
    void aServerThatAcceptsAndClosesAtOnceIsBackedOffFromWithJitter(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.onAccept = Channel::close;
        var client = Remote.build(db.builder().pool(EAGER));
        sim.runUntil("sixteen attempts", () -> db.accepted() == 16);
        List<Long> gaps = gaps(db);
        for (int i = 0; i < gaps.size(); i++) {
            long bound = Math.min(100L << i, 4000);
            assertThat(gaps.get(i)).as("gap %d", i).isBetween(bound / 2, bound + 40);
        }
        List<Long> capped = gaps.subList(6, gaps.size());
        assertThat(Collections.max(capped) - Collections.min(capped)).isGreaterThan(200);

        // A reply shows that the server is well, and the delay starts small again.
        sim.runFor(ofMillis(100));
        db.onAccept = _ -> {};
        assertThat(client.call("a").sync()).isEqualTo("a");
        db.onAccept = Channel::close;
        db.open.getLast().abort();
        int before = db.accepted();
        sim.runFor(ofMillis(200));
        assertThat(db.accepted()).isGreaterThanOrEqualTo(before + 2);

        client.close();
        sim.runFor(SECOND);
        int atClose = db.accepted();
        sim.runFor(MINUTE);
        assertThat(db.accepted()).isEqualTo(atClose);
    }

    @SimulationTest(seeds = 5)
    void aCallThatFindsNoServerSaysWhyAndWasNotSent(Simulation sim) {
        var db = new Remote(sim);
        var client = db.builder().timeout(SECOND).build("db", Remote.PORT + 1);
        assertThat(db.assertFails(client.call("a"), TIMEOUT, false))
                .hasCauseInstanceOf(ConnectException.class)
                .hasMessageContaining("refused");
    }

    @SimulationTest(seeds = 5)
    void aTimeoutInAFullPoolDoesNotBlameAnOutageThatIsOver(Simulation sim) throws Exception {
        var db = new Remote(sim);
        sim.faults().refusedConnects(1);
        var client = Remote.build(db.builder());
        var borrowed = client.borrow(MINUTE);
        sim.runFor(SECOND);
        sim.faults().refusedConnects(0);
        borrowed.sync();
        assertThat(db.assertFails(client.call("a", SECOND), TIMEOUT, false))
                .hasNoCause()
                .hasMessageContaining("1 open, of maxConnections = 1");
    }

    @SimulationTest(seeds = 5)
    void nothingIsSentAgainUnlessTheCallerAsks(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(db.builder());
        var once = client.call("once");
        var repeatable = client.callWithRetries("again", MINUTE, 1);
        db.awaitLines(2);
        db.onLine = Channel::write;
        var _ = db.open.getFirst().close();
        assertThat(db.assertFails(once, CONNECTION_LOST, true)).hasCauseInstanceOf(EOFException.class);
        assertThat(repeatable.sync()).isEqualTo("again");
        assertThat(db.received).containsExactly("once", "again", "again");
    }

    @SimulationTest(seeds = 5)
    void retriesAreCountedAndAFailureRemembersAnEarlierSend(Simulation sim) {
        var db = new Remote(sim);
        db.onLine = (channel, _) -> channel.abort();
        var client = Remote.build(db.builder());
        db.assertFails(client.callWithRetries("poison", MINUTE, 2), CONNECTION_LOST, true);
        assertThat(db.received).hasSize(3);

        db.keepSilent();
        var call = client.callWithRetries("a", ofSeconds(10), 5);
        db.awaitLines(4);
        sim.faults().refusedConnects(1);
        db.open.getLast().abort();
        assertThat(db.assertFails(call, TIMEOUT, true)).hasCauseInstanceOf(ConnectException.class);
    }

    @SimulationTest(seeds = 10)
    void everyConnectionIsGreetedBeforeItGetsACall(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.onAccept = channel -> channel.write("nonce" + db.accepted());
        db.echoAfter(ofMillis(50));
        var client = Remote.build(db.builder()
                .greeting(session -> session.receive().flatMap(nonce -> session.call("login " + nonce))));
        assertThat(client.call("a").sync()).isEqualTo("a");
        sim.resetConnections(db.app, db.host);
        sim.runFor(SECOND);
        assertThat(client.call("b").sync()).isEqualTo("b");
        assertThat(db.received).containsExactly("login nonce1", "a", "login nonce2", "b");
    }

    @SimulationTest(seeds = 5)
    void aBannerNeedsNoId(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.onAccept = channel -> channel.write("0 hello");
        var client = Remote.build(db.builder()
                .matchById(9, (text, id) -> id + " " + text, reply -> reply.charAt(0) - '0')
                .greeting(Session::receive));
        assertThat(client.call("a").sync()).isEqualTo("1 a");
    }

    @SimulationTest(seeds = 5)
    void aGreetingThatFailsThrowsOrHangsLeavesNothingOpenAndIsBackedOffFrom(Simulation sim) {
        var db = new Remote(sim);
        var refusal = new SecurityException("wrong password");
        List<Function<Session<String, String>, LoopFuture<?>>> greetings = List.of(
                session -> session.call("login").map(_ -> {
                    throw refusal;
                }),
                _ -> {
                    throw refusal;
                },
                session -> session.channel().loop().newPromise());
        for (var greeting : greetings) {
            int before = db.accepted();
            var client = Remote.build(db.builder().greeting(greeting).pool(EAGER.withConnectTimeout(ofMillis(200))));
            assertThat(db.assertFails(client.call("secret", ofSeconds(5)), TIMEOUT, false))
                    .cause()
                    .isInstanceOf(greeting == greetings.getLast() ? SocketTimeoutException.class : refusal.getClass());
            client.close();
            sim.runFor(SECOND);
            assertThat(db.accepted() - before).isBetween(2, 8);
            assertThat(db.open).isEmpty();
        }
        assertThat(db.received).doesNotContain("secret");
    }

    @SimulationTest(seeds = 5)
    void aSubscriberThatMakesNoCallsIsReconnectedAndSubscribesAgain(Simulation sim) {
        var db = new Remote(sim);
        List<String> news = new ArrayList<>();
        var _ = Remote.build(db.builder()
                .pool(EAGER)
                .greeting(session -> session.call("subscribe"))
                .pushes(line -> line.startsWith("!"), (_, push) -> news.add(push)));
        for (int round = 1; round <= 8; round++) {
            sim.runFor(ofMillis(100));
            assertThat(db.received)
                    .as("a connection that lasted is replaced at once")
                    .hasSize(round);
            sim.runFor(MINUTE.multipliedBy(5));
            db.send("!" + round);
            var _ = db.open.getLast().close();
        }
        sim.runUntil("all the news", () -> news.size() == 8);
    }
}
