package io.gyre.sim.client;

import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.OVERLOADED;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static io.gyre.sim.client.Remote.MINUTE;
import static io.gyre.sim.client.Remote.SECOND;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.client.Client;
import io.gyre.client.PoolSettings;
import io.gyre.client.Session;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests and replies on one connection. */
class CallTest {
    /** A request or reply is its id, a space and its text. */
    private static Client.Builder<String, String> byId(Remote db, long maxId) {
        return db.builder()
                .matchById(maxId, (text, id) -> id + " " + text, reply -> Long.parseLong(reply.split(" ", 2)[0]));
    }

    private static List<LoopFuture<String>> callEach(Client<String, String> client, String... requests) {
        return Stream.of(requests).map(client::call).toList();
    }

    @SimulationTest(seeds = 5)
    void callsArePipelinedInOrderUpToTheBound(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var calls = callEach(Remote.build(db.builder().maxInFlight(3)), "a", "b", "c", "d", "e");
        sim.runFor(SECOND);
        assertThat(db.received).containsExactly("a", "b", "c");
        db.send("A");
        sim.runFor(SECOND);
        assertThat(db.received).containsExactly("a", "b", "c", "d");
        db.send("B", "C", "D");
        db.awaitLines(5);
        db.send("E");
        assertThat(db.app.group().next().allOf(calls).sync()).containsExactly("A", "B", "C", "D", "E");
    }

    @SimulationTest(seeds = 5)
    void repliesByIdComeInAnyOrder(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var calls = callEach(Remote.build(byId(db, Long.MAX_VALUE)), "a", "b");
        db.awaitLines(2);
        assertThat(db.received).containsExactly("1 a", "2 b");
        db.send("2 B");
        assertThat(calls.getLast().sync()).isEqualTo("2 B");
        assertThat(calls.getFirst().isDone()).isFalse();
        db.send("1 A");
        assertThat(calls.getFirst().sync()).isEqualTo("1 A");
    }

    @SimulationTest(seeds = 5)
    void theLateReplyToACallInOrderThatTimedOutOrWasCancelledIsDropped(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(db.builder());
        Duration start = sim.elapsed();
        var hasty = client.call("hasty", SECOND);
        var cancelled = client.call("cancelled");
        var patient = client.call("patient");
        db.assertFails(hasty, TIMEOUT, true);
        assertThat(sim.elapsed().minus(start)).isBetween(SECOND, ofMillis(1020));
        assertThat(cancelled.cancel(false)).isTrue();
        db.send("HASTY", "CANCELLED", "PATIENT");
        assertThat(patient.sync()).isEqualTo("PATIENT");
        sim.runFor(ofSeconds(50));
        assertThat(db.open).as("a short deadline does not cost the connection").hasSize(1);
        assertThat(db.accepted()).isOne();
    }

    @SimulationTest(seeds = 5)
    void callsAvoidAConnectionThatIsHeldUpByALateReply(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.onLine = (channel, line) -> {
            if (line.equals("slow")) {
                channel.pause();
            } else {
                channel.write(line);
            }
        };
        var client = Remote.build(db.builder().pool(PoolSettings.of(2).withMinConnections(2)));
        sim.runFor(SECOND);
        db.assertFails(client.call("slow", SECOND), TIMEOUT, true);
        for (String request : List.of("a", "b", "c")) {
            assertThat(client.call(request, SECOND).sync()).isEqualTo(request);
        }
    }

    @SimulationTest(seeds = 30)
    void aReplyThatArrivedWhileTheJvmStoodStillIsNotATimeout(Simulation sim) throws Exception {
        var db = new Remote(sim);
        sim.faults().shortReads(0.9);
        db.echoAfter(ofMillis(100));
        var client = Remote.build(db.builder().timeout(SECOND));
        String[] requests = IntStream.range(0, 100).mapToObj(i -> "call " + i).toArray(String[]::new);
        var calls = callEach(client, requests);
        db.awaitLines(requests.length);
        db.app.stall(ofSeconds(10));
        assertThat(db.app.group().next().allOf(calls).sync()).containsExactly(requests);
        assertThat(client.call("d").sync()).isEqualTo("d");
        assertThat(db.accepted()).isOne();
    }

    @SimulationTest(seeds = 5)
    void aShortDeadlineBehindALongOneIsKept(Simulation sim) {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(db.builder());
        var slow = client.call("slow", MINUTE.multipliedBy(10));
        db.awaitLines(1);
        var quick = client.call("quick", ofMillis(100));
        sim.runFor(ofMillis(110));
        assertThat(quick.isDone()).isTrue();
        assertThat(slow.isDone()).isFalse();
    }

    @SimulationTest(seeds = 5)
    void aCallWithALongDeadlineOutlastsTheClientsTimeout(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(MINUTE.multipliedBy(5));
        var client = Remote.build(db.builder().timeout(SECOND));
        assertThat(client.call("poll", Duration.ofSeconds(Long.MAX_VALUE)).sync())
                .isEqualTo("poll");
    }

    @SimulationTest(seeds = 5)
    void anIdIsNotUsedAgainWhileItsReplyIsOwed(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.onLine = (channel, line) -> {
            if (!line.endsWith("late")) {
                channel.write(line);
            }
        };
        var client = Remote.build(byId(db, 3));
        db.assertFails(client.call("late", SECOND), TIMEOUT, true);
        for (String expected : List.of("2 x", "3 x", "2 x", "3 x")) {
            assertThat(client.call("x").sync()).isEqualTo(expected);
        }
        sim.runFor(ofSeconds(40));
        db.send("1 late");
        sim.runFor(SECOND);
        assertThat(client.call("x").sync()).isEqualTo("1 x");
        assertThat(db.accepted()).isOne();
    }

    @SimulationTest(seeds = 5)
    void aConnectionThatOwesTooManyRepliesIsReplaced(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(byId(db, 4));
        db.assertFails(client.call("a", SECOND), TIMEOUT, true);
        db.assertFails(client.call("b", SECOND), TIMEOUT, true);
        db.onLine = Channel::write;
        assertThat(client.call("c", SECOND).sync()).isEqualTo("1 c");
        assertThat(db.accepted()).isEqualTo(2);
    }

    @SimulationTest(seeds = 5)
    void aSilentConnectionIsReplacedWhicheverWayRepliesAreMatched(Simulation sim) throws Exception {
        var db = new Remote(sim);
        for (var builder : List.of(db.builder(), byId(db, 1000))) {
            var client = Remote.build(builder.timeout(SECOND));
            db.keepSilent();
            db.assertFails(client.call("lost"), TIMEOUT, true);
            int before = db.accepted();
            db.onLine = Channel::write;
            assertThat(client.call("next").sync()).endsWith("next");
            assertThat(db.accepted()).isEqualTo(before + 1);
        }
    }

    @SimulationTest(seeds = 5)
    void aCallThatEndsWhileItWaitsIsNeverSentAndFreesItsPlace(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client =
                Remote.build(db.builder().maxInFlight(1).pool(PoolSettings.of(1).withMaxWaiters(2)));
        var first = client.call("first");
        db.awaitLines(1);
        var expired = client.call("expired", SECOND);
        var cancelled = client.call("cancelled");
        assertThat(db.assertFails(client.call("refused"), OVERLOADED, false)).hasMessageContaining("maxWaiters = 2");
        cancelled.cancel(false);
        db.assertFails(expired, TIMEOUT, false);
        var later = callEach(client, "a", "b");
        db.onLine = Channel::write;
        db.send("FIRST");
        assertThat(first.sync()).isEqualTo("FIRST");
        assertThat(later.getLast().sync()).isEqualTo("b");
        assertThat(db.received).containsExactly("first", "a", "b");
    }

    @SimulationTest(seeds = 3)
    void requestsWaitUnsentWhileTheServerDoesNotRead(Simulation sim) throws Exception {
        var db = new Remote(sim);
        sim.faults().socketBuffers(16_384).sendBuffers(16_384).bandwidth(1_000_000_000);
        db.onAccept = Channel::pause;
        db.onLine = (channel, _) -> channel.write("ok");
        var small = Limits.DEFAULT.withWaterMarks(8_000, 16_000).withMaxQueuedBytes(400_000);
        var client = Remote.build(db.builder().bootstrap(bootstrap -> bootstrap.limits(small)));
        String large = "x".repeat(10_000);
        var calls = IntStream.range(0, 200).mapToObj(_ -> client.call(large)).toList();
        var last = client.call("last", SECOND);
        db.assertFails(last, TIMEOUT, false);
        db.open.getFirst().resume();
        assertThat(db.app.group().next().allOf(calls).sync()).containsOnly("ok");
        assertThat(db.received).hasSize(200);
    }

    @SimulationTest(seeds = 5)
    void pushesPassBetweenRepliesAndCanBeAnswered(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        List<String> pushes = new ArrayList<>();
        var client = Remote.build(db.builder().pushes(line -> line.startsWith("!"), (session, push) -> {
            pushes.add(push);
            session.channel().write("seen " + push);
        }));
        var calls = callEach(client, "a", "b");
        db.awaitLines(2);
        db.send("!1", "A", "!2", "B", "!3");
        db.awaitLines(5);
        assertThat(calls).map(LoopFuture::resultNow).containsExactly("A", "B");
        assertThat(pushes).containsExactly("!1", "!2", "!3");
        assertThat(db.received).endsWith("seen !1", "seen !2", "seen !3");
    }

    @SimulationTest(seeds = 5)
    void aReplyThatNobodyAskedForClosesTheConnection(Simulation sim) {
        var db = new Remote(sim);
        sim.failOnExceptions(ProtocolException.class);
        db.onLine = (channel, _) -> channel.write("99 whose");
        var failure = db.assertFails(Remote.build(byId(db, 1000)).call("a"), CONNECTION_LOST, true);
        assertThat(failure).hasCauseInstanceOf(ProtocolException.class);
    }

    @SimulationTest(seeds = 5)
    void badInputOrAnEncoderThatThrowsEndsEveryCallAtOnce(Simulation sim) throws Exception {
        var db = new Remote(sim);
        sim.failOnExceptions(LimitExceededException.class, IllegalArgumentException.class);
        db.keepSilent();
        var client = Remote.build(db.builder().bootstrap(b -> b.limits(Limits.DEFAULT.withMaxFrameBytes(100))));
        Duration start = sim.elapsed();
        var call = client.call("a");
        db.awaitLines(1);
        db.send("x".repeat(200));
        assertThat(db.assertFails(call, CONNECTION_LOST, true)).hasCauseInstanceOf(LimitExceededException.class);
        for (var each : callEach(client, "innocent", "two\nlines")) {
            assertThat(db.assertFails(each, CONNECTION_LOST, true)).hasCauseInstanceOf(IllegalArgumentException.class);
        }
        assertThat(sim.elapsed().minus(start)).isLessThan(SECOND);
        db.onLine = Channel::write;
        assertThat(client.call("b").sync()).isEqualTo("b");
    }

    @SimulationTest(seeds = 2)
    void aRequestThatCannotTakeAnIdFailsAlone(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var client = Remote.build(db.builder()
                .maxInFlight(1)
                .matchById(9, (text, id) -> id + text.substring(3), reply -> reply.charAt(0) - '0'));
        assertThatThrownBy(client.call("x")::sync).isInstanceOf(StringIndexOutOfBoundsException.class);
        assertThat(client.call("abcd").sync()).endsWith("d");
        assertThat(db.accepted()).isOne();
    }

    @SimulationTest(seeds = 5)
    void anErrorWhileARequestTakesItsIdFailsThatCallAlone(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var error = new StackOverflowError("a request that contains itself");
        BiFunction<String, Long, String> withId = (text, id) -> {
            if (text.equals("bad")) {
                throw error;
            }
            return id.toString();
        };
        var client = Remote.build(db.builder().maxInFlight(1).matchById(9, withId, Long::parseLong));
        var calls = callEach(client, "bad", "good");
        assertThatThrownBy(calls.getFirst()::sync).isSameAs(error);
        assertThat(calls.getLast().sync()).isEqualTo("2");
    }

    @SimulationTest(seeds = 5)
    void aConnectionIsNotBlamedForTheTimeThatACallWaitedForIt(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(SECOND);
        for (boolean ordered : List.of(true, false)) {
            db.acceptedAtMillis.clear();
            var builder = ordered ? db.builder() : byId(db, Long.MAX_VALUE);
            var client = Remote.build(builder.timeout(ofSeconds(5)));
            var lease = client.borrow(SECOND).sync();
            var call = client.call("waited");
            sim.runFor(ofMillis(4900));
            lease.close();
            db.assertFails(call, TIMEOUT, true);
            assertThat(client.call("next").sync()).endsWith("next");
            assertThat(db.accepted()).isOne();
        }
    }

    @SimulationTest(seeds = 5)
    void listenersRunOnTheCallersLoop(Simulation sim) {
        var db = new Remote(sim);
        var client = Remote.build(db.builder());
        List<Boolean> onOwnLoop = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            for (EventLoop loop : db.app.group()) {
                loop.execute(() -> client.call("a").addListener(_ -> onOwnLoop.add(loop.inEventLoop())));
            }
            sim.runFor(SECOND);
        }
        assertThat(onOwnLoop).containsExactly(true, true, true, true);
    }

    @SimulationTest(seeds = 5)
    void aBoundOnTasksRefusesNoCall(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var group = db.app.newGroup(EventLoopGroup.builder().threads(1).maxPendingTasks(1));
        var client = Remote.build(Client.builder(group, pipeline -> pipeline.add(Codecs.lines())));
        group.execute(() -> {});
        assertThat(group.next().allOf(callEach(client, "a", "b", "c")).sync()).containsExactly("a", "b", "c");
    }

    @SimulationTest(seeds = 5)
    void aBorrowerHasAConnectionToItselfAndItsTurnInTheQueue(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(ofMillis(100));
        var client = Remote.build(db.builder());
        var before = client.call("before");
        var borrowing = client.borrow(MINUTE);
        var after = client.call("after");
        try (var lease = borrowing.sync()) {
            assertThat(before.isDone()).isTrue();
            var _ = lease.connection().call("MULTI");
            sim.runFor(SECOND);
            assertThat(lease.connection().call("EXEC").sync()).isEqualTo("EXEC");
        }
        assertThat(after.sync()).isEqualTo("after");
        assertThat(db.received).containsExactly("before", "MULTI", "EXEC", "after");
    }

    @SimulationTest(seeds = 2)
    void aSessionsOwnCallsAreBoundedToo(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client =
                Remote.build(db.builder().maxInFlight(2).pool(PoolSettings.of(1).withMaxWaiters(1)));
        Session<String, String> session = client.borrow(MINUTE).sync().connection();
        var calls = IntStream.range(0, 6).mapToObj(i -> session.call("" + i)).toList();
        db.assertFails(calls.getLast(), OVERLOADED, false);
        sim.runFor(SECOND);
        assertThat(db.received).containsExactly("0", "1");
        session.channel().abort();
        db.assertFails(calls.get(1), CONNECTION_LOST, true);
        db.assertFails(calls.get(2), CONNECTION_LOST, false);
        db.assertFails(session.call("late"), CONNECTION_LOST, false);
    }

    @SimulationTest(seeds = 5)
    void concurrentCallsSpreadOverThePoolAndLightUseShrinksIt(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(ofMillis(100));
        var client = Remote.build(db.builder().pool(PoolSettings.of(3).withIdleTimeout(ofSeconds(5))));
        Set<Channel<String>> used = new HashSet<>();
        db.onLine = db.onLine.andThen((channel, _) -> used.add(channel));
        for (int i = 0; i < 50; i++) {
            var _ = client.call("busy");
            sim.runFor(ofMillis(10));
        }
        assertThat(used).hasSize(3);
        assertThat(db.accepted()).isEqualTo(3);
        for (int i = 0; i < 100; i++) {
            client.call("alone").sync();
        }
        assertThat(db.open).hasSize(1);
    }
}
