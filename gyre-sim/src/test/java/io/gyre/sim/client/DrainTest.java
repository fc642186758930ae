package io.gyre.sim.client;

import static io.gyre.client.ClientException.Reason.CLOSED;
import static io.gyre.sim.client.Remote.MINUTE;
import static io.gyre.sim.client.Remote.SECOND;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.client.Pool;
import io.gyre.client.PoolSettings;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Closing a client, a session, a pool or their group. */
class DrainTest {
    @SimulationTest(seeds = 10)
    void closingAClientFinishesTheCallsThatWereMadeAndRefusesOthers(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(SECOND);
        var client = Remote.build(db.builder().maxInFlight(2));
        var calls = Stream.of("a", "b", "c", "d", "e").map(client::call).toList();
        var closed = client.shutdownGracefully(MINUTE);
        db.assertFails(client.call("late"), CLOSED, false);
        db.assertFails(client.borrow(SECOND), CLOSED, false);
        closed.sync();
        assertThat(calls).map(LoopFuture::resultNow).containsExactly("a", "b", "c", "d", "e");
        sim.runFor(SECOND);
        assertThat(db.closeCauses).hasSize(1).containsOnlyNulls();
    }

    @SimulationTest(seeds = 5)
    void theDeadlineOfACloseEndsWhatRemainsAndCanBeBroughtNearer(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(db.builder().maxInFlight(1));
        var sent = client.callWithRetries("sent", MINUTE, 3);
        var waiting = client.call("waiting");
        Duration start = sim.elapsed();
        var _ = client.shutdownGracefully(MINUTE);
        var _ = client.shutdownGracefully(SECOND);
        client.shutdownGracefully(MINUTE).sync();
        assertThat(sim.elapsed().minus(start)).isBetween(SECOND, ofMillis(1050));
        assertThat(List.of(sent, waiting)).allMatch(LoopFuture::isDone);
        db.assertFails(sent, CLOSED, true);
        db.assertFails(waiting, CLOSED, false);
    }

    @SimulationTest(seeds = 10)
    void aGroupsGracefulShutdownWaitsForTheRepliesInFlight(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(SECOND);
        var client = Remote.build(db.builder().pool(PoolSettings.of(2).withMinConnections(2)));
        sim.runFor(SECOND);
        var calls = Stream.of("a", "b", "c").map(client::call).toList();
        Duration start = sim.elapsed();
        db.app.group().close();
        assertThat(calls).map(LoopFuture::resultNow).containsExactly("a", "b", "c");
        assertThat(sim.elapsed().minus(start)).isLessThan(ofMillis(1100));
        db.assertFails(client.call("late"), CLOSED, false);
        client.close();
    }

    @SimulationTest(seeds = 10)
    void aGroupsTimeoutEndsTheCallsInFlightAndThoseThatWait(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.keepSilent();
        var client = Remote.build(db.builder().maxInFlight(1));
        var sent = client.call("sent");
        var waiting = client.call("waiting");
        var unconnected = db.builder().build("db", Remote.PORT + 1).call("unconnected");
        db.awaitLines(1);
        db.app.group().shutdownGracefully(Duration.ZERO, SECOND).sync();
        db.assertFails(sent, CLOSED, true);
        db.assertFails(waiting, CLOSED, false);
        db.assertFails(unconnected, CLOSED, false);
    }

    @SimulationTest(seeds = 2)
    void aClientOfAGroupThatHasEndedFailsItsCalls(Simulation sim) {
        var db = new Remote(sim);
        var builder = db.builder();
        db.app.group().close();
        try (var client = Remote.build(builder)) {
            db.assertFails(client.call("a"), CLOSED, false);
        }
    }

    @SimulationTest(seeds = 10)
    void closingASessionsChannelFinishesItsCalls(Simulation sim) throws Exception {
        var db = new Remote(sim);
        db.echoAfter(SECOND);
        try (var lease =
                Remote.build(db.builder().maxInFlight(2)).borrow(MINUTE).sync()) {
            var calls = Stream.of("a", "b", "c").map(lease.connection()::call).toList();
            lease.connection().channel().close().sync();
            assertThat(calls).map(LoopFuture::resultNow).containsExactly("a", "b", "c");
        }
    }

    @SimulationTest(seeds = 5)
    void closingAPoolWaitsForItsLeasesAndServesItsWaiters(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = PoolTest.pool(db, PoolSettings.of(1));
        var held = pool.borrow(MINUTE).sync();
        var waiter = pool.borrow(MINUTE);
        var closed = pool.shutdownGracefully(MINUTE);
        sim.runFor(SECOND);
        held.close();
        try (var lease = waiter.sync()) {
            sim.runFor(SECOND);
            assertThat(closed.isDone()).isFalse();
            assertThat(lease.connection().write("last words")).isTrue();
        }
        closed.sync();
        assertThat(db.received).containsExactly("last words");
    }

    @SimulationTest(seeds = 5)
    void aLeaseThatIsNeverEndedCannotHoldUpAClose(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = PoolTest.pool(db, PoolSettings.of(1));
        var forgotten = pool.borrow(MINUTE).sync();
        pool.close();
        assertThat(forgotten.connection().closeFuture().cause()).hasMessageContaining("time to drain ran out");
    }

    @SimulationTest(seeds = 5)
    void aConnectionThatOpensAfterThePoolHasClosedIsClosed(Simulation sim) throws Exception {
        var db = new Remote(sim);
        Promise<Channel<String>> stubborn = db.app.group().next().newPromise();
        var pool = Pool.of(db.app.group(), PoolSettings.of(1).withMinConnections(1), _ -> stubborn.uncancellable());
        sim.runFor(SECOND);
        pool.close();
        Channel<String> late =
                PoolTest.pool(db, PoolSettings.of(1)).borrow(MINUTE).sync().connection();
        stubborn.succeed(late);
        sim.runFor(SECOND);
        assertThat(late.isOpen()).isFalse();
    }
}
