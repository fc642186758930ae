package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

class SimulationRunTest {
    private static AbstractThrowableAssert<?, ? extends Throwable> assertFails(Simulation.Body body) {
        return assertThatThrownBy(() -> Simulation.run(42, body))
                .isInstanceOfSatisfying(
                        SimulationFailure.class,
                        failure -> assertThat(failure.seed()).isEqualTo(42))
                .hasMessageStartingWith("seed 42 failed");
    }

    @Test
    void theClockJumpsThroughAnHourOfTimers() {
        Simulation.run(1, simulation -> {
            simulation.faults().none();
            EventLoop loop = simulation.host("a").group().next();
            AtomicInteger ticks = new AtomicInteger();
            var _ = loop.scheduleAtFixedRate(ticks::incrementAndGet, 1, 1, TimeUnit.SECONDS);
            simulation.runFor(Duration.ofHours(1));
            assertThat(ticks).hasValue(3600);
            assertThat(simulation.elapsed()).isEqualTo(Duration.ofHours(1));
            assertThat(loop.nanoTime()).isEqualTo(TimeUnit.HOURS.toNanos(1));
        });
    }

    @SimulationTest(seeds = 10)
    void aTimedWaitEndsInVirtualTime(Simulation simulation) {
        LoopFuture<String> never = simulation.host("a").group().next().newPromise();
        assertThatThrownBy(() -> never.get(10, TimeUnit.MINUTES)).isInstanceOf(TimeoutException.class);
        assertThat(simulation.elapsed()).isEqualTo(Duration.ofMinutes(10));
    }

    @SimulationTest(seeds = 10)
    void aFuturesTimeoutOutlivesItsGroup(Simulation simulation) throws Exception {
        simulation.faults().none();
        Host host = simulation.host("a");
        EventLoop loop = host.group().next();
        List<LoopFuture<?>> limited = new ArrayList<>();
        limited.add(loop.newPromise().orTimeout(Duration.ofMinutes(1)));
        simulation.runFor(Duration.ofSeconds(1));
        limited.add(loop.newPromise().orTimeout(Duration.ofMinutes(2)));
        if (simulation.seed() % 2 == 0) {
            host.crash();
        } else {
            host.group().close();
        }
        limited.add(loop.newPromise().orTimeout(Duration.ofMinutes(3)));
        for (int i = 0; i < limited.size(); i++) {
            assertThatThrownBy(limited.get(i)::sync).hasCauseInstanceOf(TimeoutException.class);
            assertThat(simulation.elapsed()).hasMinutes(i + 1);
        }

        Promise<String> inTime = loop.newPromise();
        simulation.schedule(() -> inTime.succeed("done"), Duration.ofSeconds(1));
        assertThat(inTime.orTimeout(Duration.ofMinutes(1)).sync()).isEqualTo("done");
    }

    @SimulationTest(seeds = 10)
    void blockingCallsTakeVirtualTimeAndShareTheirBound(Simulation simulation) throws Exception {
        simulation.faults().loopLag(Duration.ZERO).blockingTime(Duration.ofSeconds(5), Duration.ofSeconds(5));
        EventLoopGroup group = simulation
                .host("a")
                .newGroup(EventLoopGroup.builder().threads(1).maxBlockingCalls(1));
        AtomicInteger heartbeats = new AtomicInteger();
        var _ = group.scheduleAtFixedRate(heartbeats::incrementAndGet, 500, 1000, TimeUnit.MILLISECONDS);
        LoopFuture<Duration> first = group.next().blocking(simulation::elapsed);
        LoopFuture<Duration> second = group.next().blocking(simulation::elapsed);
        group.close();
        assertThat(first.sync()).hasSeconds(5);
        assertThat(second.sync()).hasSeconds(10);
        assertThat(heartbeats).hasValue(10);
    }

    @Test
    void aFailureGivesTheSeedTheCauseAndTheLastEvents() {
        assertFails(simulation -> {
                    for (int i = 0; i < 100; i++) {
                        simulation.log("step " + i + "\nforged");
                    }
                    simulation.runFor(Duration.ofMillis(1500));
                    Lines.echo(simulation.host("db").group());
                    throw new IllegalStateException("wrong");
                })
                .hasCauseInstanceOf(IllegalStateException.class)
                .hasMessageContaining("   0.000000  test       step 99\\u000aforged\n")
                .hasMessageNotContaining("step 1\\")
                .hasMessageEndingWith("db         listens on *:7");
    }

    @Test
    void aRunThatIsStuckSaysWhatItWaitedForAndWhatTheSocketsWereDoing() {
        assertFails(simulation -> {
                    simulation.faults().none();
                    Lines.serve(simulation.host("db").group(), (channel, _) -> channel.pause());
                    Lines client = new Lines();
                    client.connect(simulation.host("app"), "db").sync().write("first");
                    simulation.runFor(Duration.ofSeconds(1));
                    client.channel.write("next");
                    simulation.runUntil("the reply", () -> !client.received.isEmpty());
                })
                .hasMessageContaining("can make no progress while waiting for the reply")
                .hasMessageContaining("db :7 > app:32768 is not reading, 5 bytes unread")
                .hasMessageContaining("app :32768 > db:7 waits for input");
    }

    @Test
    void beingStuckFailsTheRunEvenIfTheBodyCatchesIt() {
        assertFails(simulation -> {
                    simulation.faults().partitions(Duration.ofSeconds(1), Duration.ofSeconds(1));
                    try (EventLoopGroup group = simulation.host("a").group()) {
                        assertThatThrownBy(group.next().newPromise()::sync).isInstanceOf(AssertionError.class);
                    }
                })
                .hasMessageContaining("can make no progress while waiting for a future of a-0");
    }

    @Test
    void aRunThatPassesItsTimeLimitSaysWhatItWaitedFor() {
        assertFails(simulation -> {
                    simulation.setTimeLimit(Duration.ofMinutes(1));
                    var _ = simulation.host("a").group().scheduleAtFixedRate(() -> {}, 1, 1, TimeUnit.SECONDS);
                    simulation.runUntil("a leader", () -> false);
                })
                .hasMessageContaining("passed its time limit of PT1M while waiting for a leader");
    }

    @Test
    void tasksThatRenewEachOtherForEverReachTheTimeLimit() {
        assertFails(simulation -> {
                    simulation.faults().none();
                    bounce(simulation.host("a").group(), simulation.host("b").group());
                    simulation.runUntil("the end of time", () -> false);
                })
                .hasMessageContaining("passed its time limit");
    }

    private static void bounce(EventLoopGroup from, EventLoopGroup to) {
        to.execute(() -> bounce(to, from));
    }

    @Test
    void aCallFromAForeignThreadFailsTheRun() {
        assertFails(simulation -> {
                    EventLoopGroup group = simulation.host("a").group();
                    Thread.ofPlatform()
                            .name("stranger")
                            .uncaughtExceptionHandler((_, _) -> {})
                            .start(() -> group.execute(() -> {}))
                            .join();
                })
                .hasMessageContaining("foreign thread \"stranger\"");
    }

    @Test
    void anAssertionThatFailsInAHandlerFailsTheRun() {
        assertFails(simulation -> {
                    Lines.serve(
                            simulation.host("db").group(),
                            (_, line) -> assertThat(line).isEqualTo("right"));
                    new Lines().connect(simulation.host("app"), "db").sync().write("wrong");
                    simulation.runFor(Duration.ofSeconds(5));
                })
                .hasMessageContaining("expected: \"right\"");
    }

    @Test
    void anActionThatThrowsFailsTheRun() {
        assertFails(simulation -> {
                    simulation.schedule(
                            () -> {
                                throw new TimeoutException("late");
                            },
                            Duration.ofSeconds(1));
                    simulation.runFor(Duration.ofSeconds(5));
                })
                .hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void theEndOfARunEndsItsGroupsAndFreesTheirMemory() {
        List<EventLoop> loops = new ArrayList<>();
        Simulation finished = Simulation.run(1, simulation -> {
            Lines.echo(simulation.host("db").group());
            new Lines().connect(simulation.host("db"), "localhost").sync().writeAndFlush("x".repeat(500_000));
            simulation.runFor(Duration.ofNanos(100_000));
            simulation.host("db").group().forEach(loops::add);
        });
        assertThat(loops)
                .allMatch(loop -> loop.isTerminated()
                        && loop.stats().usedBytes() + loop.stats().cachedBytes() == 0);
        assertThatIllegalStateException().isThrownBy(finished.host("db")::group).withMessageContaining("has ended");
    }

    @SimulationTest(seeds = 1)
    void misuseIsRefusedWithItsCause(Simulation simulation) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> simulation.faults().resets(1.5))
                .withMessageContaining("1.5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> simulation.faults().resets(Double.NaN));
        assertThatIllegalArgumentException().isThrownBy(() -> simulation.runFor(Duration.ofSeconds(-1)));
        for (String name : List.of("", "a b", "10.0.0.1", "localhost")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> simulation.host(name))
                    .withMessageContaining("cannot name");
        }
        LoopFuture<?> onLoop = simulation.host("a").group().submit(() -> simulation.runFor(Duration.ZERO));
        assertThatIllegalStateException().isThrownBy(onLoop::sync).withMessageContaining("from the event loop a-0");
    }
}
