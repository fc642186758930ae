package io.gyre.sim.client;

import static io.gyre.client.ClientException.Reason.OVERLOADED;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static io.gyre.sim.client.Remote.MINUTE;
import static io.gyre.sim.client.Remote.SECOND;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.client.Lease;
import io.gyre.client.Pool;
import io.gyre.client.PoolSettings;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PoolTest {
    private static LoopFuture<Channel<String>> connect(EventLoop loop) {
        return new Bootstrap()
                .group(loop)
                .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle((_, _) -> {}))
                .connect("db", Remote.PORT);
    }

    static Pool<Channel<String>> pool(Remote db, PoolSettings settings) {
        return Pool.of(db.app.group(), settings, PoolTest::connect);
    }

    private static <C> List<Lease<C>> borrowOn(EventLoop loop, Pool<C> pool, int count) throws Exception {
        return loop.submit(() -> IntStream.range(0, count)
                        .mapToObj(_ -> pool.borrow(MINUTE))
                        .toList())
                .flatMap(loop::allOf)
                .sync();
    }

    @SimulationTest(seeds = 10)
    void waitersAreServedInOrderWithinTheMaximumAndANewcomerDoesNotOvertake(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(2));
        var first = pool.borrow(MINUTE).sync();
        var second = pool.borrow(MINUTE).sync();
        assertThat(first.connection()).isNotSameAs(second.connection());
        assertThat(first.isReused()).isFalse();
        List<LoopFuture<Lease<Channel<String>>>> queue = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            queue.add(pool.borrow(MINUTE));
        }
        Lease<Channel<String>> held = first;
        for (int turn = 0; turn < 6; turn++) {
            held.close();
            queue.add(pool.borrow(MINUTE));
            held = queue.removeFirst().sync();
            sim.runFor(SECOND);
            assertThat(held.isReused()).isTrue();
            assertThat(queue).noneMatch(LoopFuture::isDone);
        }
        assertThat(db.accepted()).isEqualTo(2);
    }

    @SimulationTest(seeds = 10)
    void aDetachedConnectionIsReplacedAndOutlastsThePool(Simulation sim) throws Exception {
        var pool = pool(new Remote(sim), PoolSettings.of(1));
        var lease = pool.borrow(MINUTE).sync();
        Channel<String> detached = lease.connection();
        var next = pool.borrow(MINUTE);
        lease.detach();
        assertThat(next.sync().connection()).isNotSameAs(detached);
        pool.shutdownGracefully(SECOND).sync();
        sim.runFor(MINUTE.multipliedBy(10));
        assertThat(detached.isOpen()).isTrue();
    }

    @SimulationTest(seeds = 10)
    void aPoolThatFailsFastDoesSoOnlyWhenItHasNoConnection(Simulation sim) throws Exception {
        var pool = pool(new Remote(sim), PoolSettings.of(2).withFailFast(true));
        var held = pool.borrow(MINUTE).sync();
        sim.faults().refusedConnects(1);
        var waiting = pool.borrow(MINUTE);
        sim.runFor(ofSeconds(10));
        assertThat(waiting.isDone()).isFalse();
        held.retire();
        assertThatThrownBy(waiting::sync)
                .hasCauseInstanceOf(ConnectException.class)
                .hasMessageContaining("nothing was sent");
        assertThat(sim.elapsed()).isLessThan(ofSeconds(20));
    }

    @SimulationTest(seeds = 5)
    void theQueueIsBoundedAndAWaiterHasADeadline(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1).withMaxWaiters(1));
        var held = pool.borrow(MINUTE).sync();
        Duration start = sim.elapsed();
        var waiter = pool.borrow(SECOND);
        db.assertFails(pool.borrow(SECOND), OVERLOADED, false);
        assertThat(db.assertFails(waiter, TIMEOUT, false)).hasMessageContaining("maxConnections = 1");
        assertThat(sim.elapsed().minus(start)).isBetween(SECOND, ofMillis(1020));
        var next = pool.borrow(SECOND);
        held.close();
        assertThat(next.sync().isReused()).isTrue();
    }

    @SimulationTest(seeds = 30)
    void aWaiterThatIsCancelledAsItIsServedLosesNoConnection(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1));
        var held = pool.borrow(MINUTE).sync();
        var waiter = pool.borrow(MINUTE);
        held.close();
        sim.runFor(Duration.ofNanos(sim.random().nextInt(2_000_000)));
        if (!waiter.cancel(false)) {
            waiter.resultNow().close();
        }
        assertThat(pool.borrow(SECOND).sync().isReused()).isTrue();
    }

    @SimulationTest(seeds = 2)
    void aLeaseEndsOnce(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1));
        var old = pool.borrow(MINUTE).sync();
        old.close();
        var current = pool.borrow(MINUTE).sync();
        old.close();
        old.retire();
        old.abort(new IOException("too late"));
        assertThatThrownBy(old::connection).isInstanceOf(IllegalStateException.class);
        db.assertFails(pool.borrow(SECOND), TIMEOUT, false);
        assertThat(current.connection().isOpen()).isTrue();
    }

    @SimulationTest(seeds = 10)
    void aConnectionThatThePeerClosedOrResetIsNotLent(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1));
        for (int round = 0; round < 4; round++) {
            Channel<String> channel;
            try (var lease = pool.borrow(MINUTE).sync()) {
                channel = lease.connection();
                assertThat(channel.isOpen()).isTrue();
                assertThat(lease.isReused()).isFalse();
            }
            sim.runFor(SECOND);
            if (round % 2 == 0) {
                var _ = db.open.getLast().close();
            } else {
                db.open.getLast().abort();
            }
            sim.runUntil("the client to hear of it", () -> !channel.isOpen());
        }
    }

    @SimulationTest(seeds = 5)
    void retiringReplacesAtOnceButAbortingANewConnectionBacksOff(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1).withBackoff(ofSeconds(10), MINUTE));
        db.onAccept = Channel::close;
        Duration start = sim.elapsed();
        for (int i = 0; i < 5; i++) {
            var lease = pool.borrow(MINUTE).sync();
            lease.connection().closeFuture().sync();
            lease.retire();
        }
        db.onAccept = _ -> {};
        pool.borrow(MINUTE).sync().retire();
        pool.borrow(MINUTE).sync().abort(new IOException("it spoke nonsense"));
        assertThat(sim.elapsed().minus(start)).isLessThan(SECOND);
        assertThat(db.assertFails(pool.borrow(ofSeconds(4)), TIMEOUT, false)).hasMessageContaining("nonsense");
        assertThat(pool.borrow(MINUTE).sync().connection().isOpen()).isTrue();
    }

    @SimulationTest(seeds = 5)
    void aGreetingYieldsWhatIsLentAndOneThatFailsOrHangsLeavesNothingOpen(Simulation sim) throws Exception {
        var db = new Remote(sim);
        int[] attempts = {0};
        var settings = PoolSettings.of(1).withConnectTimeout(SECOND);
        Pool<String> pool = Pool.of(db.app.group(), settings, PoolTest::connect, channel -> switch (++attempts[0]) {
            case 1 -> throw new IllegalStateException("thrown");
            case 2 -> channel.writeAndFlush("wrong").map(_ -> "".substring(attempts[0]));
            case 3 -> channel.loop().<String>newPromise();
            default -> channel.writeAndFlush("login").map(_ -> "greeted");
        });
        assertThat(pool.borrow(MINUTE).sync().connection()).isEqualTo("greeted");
        sim.runFor(SECOND);
        assertThat(attempts).containsExactly(4);
        assertThat(db.open).hasSize(1);
    }

    @SimulationTest(seeds = 2)
    void aConnectionThatHasLainInThePoolCountsAsReused(Simulation sim) throws Exception {
        var pool = pool(new Remote(sim), PoolSettings.of(1).withMinConnections(1));
        sim.runFor(SECOND);
        assertThat(pool.borrow(SECOND).sync().isReused()).isTrue();
    }

    @SimulationTest(seeds = 5)
    void idleConnectionsAreClosedDownToTheMinimum(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(4).withMinConnections(1).withIdleTimeout(ofSeconds(10)));
        var leases = borrowOn(db.app.group().next(), pool, 4);
        sim.runFor(ofSeconds(25));
        assertThat(db.open).as("a lent connection is not idle").hasSize(4);
        leases.forEach(Lease::close);
        sim.runFor(ofSeconds(9));
        assertThat(db.open).hasSize(4);
        sim.runFor(ofSeconds(2));
        assertThat(db.open).hasSize(1);
        sim.runFor(MINUTE);
        assertThat(db.open).hasSize(1);
        assertThat(db.accepted()).isEqualTo(4);
        assertThat(db.closeCauses).containsOnlyNulls();
    }

    @SimulationTest(seeds = 5)
    void anOldConnectionFinishesItsWorkAndIsNotLentAgain(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(1).withMaxAge(ofSeconds(10)));
        pool.borrow(MINUTE).sync().close();
        sim.runFor(ofSeconds(8));
        var lease = pool.borrow(MINUTE).sync();
        assertThat(lease.isReused()).isTrue();
        sim.runFor(ofSeconds(3));
        Channel<String> old = lease.connection();
        assertThat(old.isOpen()).isTrue();
        lease.close();
        assertThat(pool.borrow(MINUTE).sync().connection()).isNotSameAs(old);
        assertThat(old.closeFuture().isSuccess()).isTrue();
    }

    @SimulationTest(seeds = 10)
    void oneBusyLoopGetsItsShareAndTheRestAreSpread(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var group = db.app.newGroup(EventLoopGroup.builder().threads(4));
        var pool = Pool.of(group, PoolSettings.of(8), PoolTest::connect);
        EventLoop busy = group.next();
        List<Lease<Channel<String>>> leases = new ArrayList<>(borrowOn(busy, pool, 2));
        assertThat(leases).allMatch(lease -> lease.connection().loop() == busy);
        leases.addAll(borrowOn(busy, pool, 6));
        for (EventLoop loop : group) {
            assertThat(leases)
                    .filteredOn(lease -> lease.connection().loop() == loop)
                    .hasSize(2);
        }
        leases.forEach(Lease::close);
        for (EventLoop loop : group) {
            assertThat(borrowOn(loop, pool, 2))
                    .allMatch(lease -> lease.connection().loop() == loop);
        }
    }

    @SimulationTest(seeds = 5)
    void aLoopThatHasToBorrowFromAnotherGetsItsOwnForNextTime(Simulation sim) throws Exception {
        var db = new Remote(sim);
        var pool = pool(db, PoolSettings.of(2));
        for (EventLoop loop : db.app.group()) {
            borrowOn(loop, pool, 1).getFirst().close();
            sim.runFor(SECOND);
            try (var lease = borrowOn(loop, pool, 1).getFirst()) {
                assertThat(lease.connection().loop()).isSameAs(loop);
            }
        }
    }

    @SimulationTest(seeds = 5)
    void aFailingServerGetsOneAttemptAtATimeHoweverManyWait(Simulation sim) throws Exception {
        var db = new Remote(sim);
        int[] attempts = {0};
        boolean[] broken = {true};
        Pool<Channel<String>> pool = Pool.of(db.app.group(), PoolSettings.of(50).withBackoff(SECOND, SECOND), loop -> {
            attempts[0]++;
            if (broken[0]) {
                throw new IllegalStateException("no credentials yet");
            }
            return connect(loop);
        });
        var waiters = IntStream.range(0, 50).mapToObj(_ -> pool.borrow(MINUTE)).toList();
        sim.runFor(ofMillis(100));
        attempts[0] = 0;
        sim.runFor(ofSeconds(10));
        assertThat(attempts[0]).isBetween(9, 20);
        broken[0] = false;
        assertThat(db.app.group().next().allOf(waiters).sync()).hasSize(50);
    }

    @Test
    void settingsAreChecked() {
        assertThatThrownBy(() -> PoolSettings.of(0)).hasMessageContaining("maxConnections");
        assertThatThrownBy(() -> PoolSettings.of(1).withMinConnections(2)).hasMessageContaining("minConnections");
        assertThatThrownBy(() -> PoolSettings.of(1).withMaxWaiters(0)).hasMessageContaining("maxWaiters");
        assertThatThrownBy(() -> PoolSettings.of(1).withMaxAge(Duration.ZERO)).hasMessageContaining("maxAge");
        assertThatThrownBy(() -> PoolSettings.of(1).withBackoff(MINUTE, SECOND)).hasMessageContaining("maxBackoff");
    }
}
