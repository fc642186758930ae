package io.gyre.loop;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Timer;
import io.gyre.loop.internal.Turns;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TurnTest {
    private final List<Object> seen = new ArrayList<>();

    @Test
    void aTurnIsIoThenTimersThenTasksWithAFlushAfterEachHalf() {
        var sim = new Stepper();
        var member = new FakeMember(sim.core);
        member.onFlush = () -> seen.add("flush");
        sim.loop.execute(() -> {
            seen.add("task");
            sim.core.requestFlush(member);
            sim.core.requestFlush(member);
        });
        sim.loop.schedule(() -> seen.addLast("timer"), ZERO);
        sim.network.driver().fire(() -> {
            seen.add("io");
            sim.core.requestFlush(member);
        });
        sim.core.step();

        assertThat(seen).containsExactly("io", "flush", "timer", "task", "flush");
    }

    @Test
    void aFlushRequestedDuringAFlushKeepsTheLoopAwakeButEndsTheTurn() {
        var sim = new Stepper();
        var member = new FakeMember(sim.core);
        member.onFlush = () -> sim.core.requestFlush(member);
        sim.loop.execute(member.onFlush);
        sim.core.step();

        assertThat(member.calls).containsExactly("flush");
        assertThat(sim.core.nextDeadline()).isEqualTo(sim.now);
    }

    @ParameterizedTest
    @CsvSource({"0, 200000", "30000, 170000", "250000, 0"})
    void aSleepEndsAtTheDeadlineWhateverHasPassedSinceTheLastTurn(long passed, long expected) {
        var sim = new Stepper();
        sim.loop.schedule(() -> {}, ofNanos(200_000));
        sim.settle();
        sim.now += passed;
        sim.network.driver().fire(() -> {});
        Turns.runWaiting(sim.core);

        assertThat(sim.network.driver().lastTimeout).isEqualTo(expected);
    }

    /** The I/O takes 640 µs and each task 1 µs, in batches of 64. */
    @ParameterizedTest
    @CsvSource({"50, 640", "20, 2560", "80, 192", "99, 64", "1, 4096", "100, 10000"})
    void ioRatioSetsTheTasksShareOfATurn(int ratio, int expected) {
        var sim = new Stepper(builder -> builder.ioRatio(ratio));
        var ran = new AtomicInteger();
        for (int i = 0; i < 10_000; i++) {
            sim.loop.execute(() -> {
                ran.incrementAndGet();
                sim.now += 1000;
                sim.loop.execute(() -> {});
            });
        }
        sim.network.driver().fire(() -> sim.now += 640_000);
        sim.core.step();

        assertThat(ran).hasValue(expected);
        assertThat(sim.loop.stats().tasksRun()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"timer, 50", "task, 50", "listener, 50", "timer, 100", "task, 100", "listener, 100"})
    void workThatRenewsItselfStarvesNeitherIoNorOtherWorkNorShutdown(String kind, int ratio) {
        var sim = new Stepper(builder -> builder.ioRatio(ratio));
        Promise<String> done = sim.loop.newPromise();
        done.succeed("");
        sim.loop.execute(new Runnable() {
            @Override
            public void run() {
                if (sim.loop.isShutdown()) {
                    return;
                }
                switch (kind) {
                    case "timer" -> sim.loop.schedule(this, ZERO);
                    case "task" -> sim.loop.execute(this);
                    default -> done.addListener(_ -> run());
                }
            }
        });
        sim.core.step();
        sim.network.driver().fire(() -> seen.add("io"));
        sim.loop.execute(() -> seen.add("task"));
        sim.loop.schedule(() -> seen.addLast("timer"), ZERO);
        sim.core.step();
        sim.core.step();
        assertThat(seen).containsExactlyInAnyOrder("io", "task", "timer");

        long before = sim.now;
        sim.group.close();
        assertThat(sim.now).isEqualTo(before);
    }

    @Test
    void anIdleLoopTrimsItsPoolOnceAndThenHasNoDeadline() {
        var sim = new Stepper();
        sim.onLoop(() -> sim.core.pool().take(100).release());
        sim.advance(ofSeconds(1));
        assertThat(sim.loop.stats().cachedBytes()).isPositive();

        sim.advance(ofSeconds(1));
        assertThat(sim.loop.stats().cachedBytes()).isZero();
        assertThat(sim.core.nextDeadline()).isEqualTo(LoopCore.NO_DEADLINE);
    }

    @Test
    void thePressureHookRunsOnlyWhileTrimmingIsNotEnough() {
        var sim = new Stepper(builder -> builder.maxBufferBytes(1024));
        sim.onLoop(() -> {
            sim.core.onMemoryPressure(() -> seen.add("pressure"));
            sim.core.pool().take(100).release();
        });
        assertThat(seen).isEmpty();

        List<Runnable> release = new ArrayList<>();
        sim.onLoop(() -> release.add(sim.core.pool().take(100)::release));
        assertThat(seen).containsExactly("pressure");

        sim.onLoop(release.getFirst());
        assertThat(seen).hasSize(1);
    }

    @Test
    void nearTheLimitASlabIsNotFreedAndAllocatedAgainInEveryTurn() {
        var sim = new Stepper(builder -> builder.maxBufferBytes(5 << 20));
        List<Segment> held = new ArrayList<>();
        sim.onLoop(() -> {
            while (!sim.core.pool().budget().isTight()) {
                held.add(sim.core.pool().take(SegmentPool.LARGEST));
            }
        });
        Runnable read = () -> sim.core.pool().take(100).release();
        long before = sim.core.pool().budget().allocated();

        sim.onLoop(read);
        assertThat(sim.core.pool().budget().allocated()).isGreaterThan(before);

        sim.advance(ofSeconds(1));
        sim.onLoop(read);
        assertThat(sim.core.pool().budget().allocated()).isEqualTo(before);
        sim.onLoop(() -> held.forEach(Segment::release));
    }

    @Test
    void aTurnOfIoReadsTheClockTwice() {
        var sim = new Stepper();
        sim.network.driver().fire(() -> {});
        sim.clockReads = 0;
        sim.core.step();

        assertThat(sim.clockReads).isEqualTo(2);
    }

    @Test
    void steadyTurnsWithTasksAndTimersAllocateNothing() throws Exception {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (var group = new FakeNetwork().builder().ioRatio(100).build()) {
            LoopCore core = LoopCore.of(group.next());
            Promise<Long> allocated = core.loop().newPromise();
            Timer timeout = new Timer() {
                @Override
                protected void expire() {}
            };
            long deadline = core.nanoTime() + ofSeconds(1000).toNanos();
            core.loop().execute(new Runnable() {
                int turns;
                long before;

                @Override
                public void run() {
                    core.arm(timeout, deadline + turns % 2);
                    if (++turns == 10_000) {
                        before = threads.getCurrentThreadAllocatedBytes();
                    } else if (turns == 110_000) {
                        allocated.succeed(threads.getCurrentThreadAllocatedBytes() - before);
                        return;
                    }
                    core.loop().execute(this);
                }
            });

            // Less than a byte for every ten turns, which leaves room for what the compiler's switch-overs allocate.
            assertThat(allocated.sync()).isLessThan(10_000);
        }
    }

    @Test
    void whileASimulatedLoopIsSteppedItAloneIsRunning() {
        var sim = new Stepper(builder -> builder.threads(2));
        EventLoop other = sim.cores.get(1).loop();
        sim.onLoop(() -> seen.addAll(List.of(sim.loop.inEventLoop(), other.inEventLoop(), EventLoop.current())));

        assertThat(seen).containsExactly(true, false, sim.loop);
        assertThat(sim.loop.inEventLoop()).isFalse();
        assertThat(EventLoop.current()).isNull();
    }

    @Test
    void aSimulatedLoopTakesItsTimeAndRandomnessFromTheSimulatorAndReportsWork() {
        var sim = new Stepper();
        sim.loop.executeLazily(() -> {});
        assertThat(sim.arrivals).isZero();
        sim.loop.execute(() -> {});
        assertThat(sim.arrivals).isEqualTo(1);

        sim.advance(ofMillis(5));
        assertThat(sim.loop.nanoTime()).isEqualTo(sim.now);
        assertThat(sim.loop.random().nextLong()).isEqualTo(new SplittableRandom(7).nextLong());
        assertThat(sim.network.driver().wakeUps).hasValue(0);
    }

    @Test
    void aSimulatedLoopRefusesForeignThreads() {
        var sim = new Stepper();
        Promise<String> promise = sim.loop.newPromise();
        for (Runnable call : List.<Runnable>of(
                () -> sim.loop.execute(() -> {}),
                () -> sim.loop.schedule(() -> {}, ZERO),
                () -> promise.succeed(""),
                () -> sim.loop.blocking(() -> ""),
                sim.group::shutdownGracefully)) {
            assertThatThrownBy(CompletableFuture.runAsync(call, Thread::startVirtualThread)::join)
                    .hasRootCauseMessage("foreign thread");
        }
    }

    @Test
    void eachLoopHasItsOwnLocalValueUntilItEnds() throws Exception {
        var sim = new Stepper(builder -> builder.threads(2));
        var local = new LoopLocal<>(loop -> new StringBuilder(loop.name()));
        sim.onLoop(() -> local.get().append("!"));

        assertThat(sim.group.submit(local::get).sync()).hasToString("gyre-0!");
        assertThat(sim.group.submit(local::get).sync()).hasToString("gyre-1");
        assertThatThrownBy(local::get).hasMessageContaining("only on a loop");
        sim.onLoop(() -> {
            local.set(new StringBuilder("set"));
            assertThat(local.get()).hasToString("set");
            local.remove();
            assertThat(local.get()).hasToString("gyre-0");
        });

        sim.group.close();
        assertThat(sim.core.locals()).isEmpty();
    }
}
