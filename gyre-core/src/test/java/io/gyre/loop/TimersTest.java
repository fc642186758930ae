package io.gyre.loop;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Timer;
import java.lang.ref.WeakReference;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ScheduledFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimersTest {
    private final Stepper sim = new Stepper();
    private final EventLoop loop = sim.loop;
    private final List<Object> ran = new ArrayList<>();

    private ScheduledFuture<?> note(Object what, long millis) {
        return loop.schedule(() -> ran.addLast(what), ofMillis(millis));
    }

    @Test
    void equalDeadlinesFireInSubmissionOrder() {
        IntStream.range(0, 500).forEach(i -> note(i, 5000));
        sim.onLoop(() -> IntStream.range(500, 1000).forEach(i -> note(i, 5000)));
        sim.advance(ofSeconds(5));

        assertThat(ran).isEqualTo(IntStream.range(0, 1000).boxed().toList());
    }

    @Test
    void firesAtItsNanosecondAndNotBefore() {
        loop.schedule(() -> ran.addLast("due"), ofNanos(3_000_000_001L));
        sim.advance(ofSeconds(3));
        sim.core.step();
        assertThat(ran).isEmpty();

        sim.advance(ofNanos(1));
        assertThat(ran).containsExactly("due");
    }

    @Test
    void aTimerFromOutsideThatIsOverdueOnArrivalStillFiresByDeadline() {
        note("third", 10);
        sim.settle();
        note("second", 2);
        note("first", 1);
        sim.now += 20_000_000;
        sim.settle();

        assertThat(ran).containsExactly("first", "second", "third");
    }

    @Test
    void extremeDelaysNeitherOverflowNorJumpTheQueue() {
        loop.schedule(() -> ran.addLast("never"), Long.MAX_VALUE, DAYS);
        loop.schedule(() -> ran.addLast("never"), ChronoUnit.FOREVER.getDuration());
        note("zero", 0);
        loop.schedule(() -> ran.addLast("negative"), Long.MIN_VALUE, DAYS);
        sim.advance(ofDays(365));

        assertThat(ran).containsExactly("zero", "negative");
    }

    @Test
    void aCancelledTimerIsGoneAtOnceAndLeavesNothingToWakeFor() {
        List<ScheduledFuture<?>> timers = new ArrayList<>();
        sim.onLoop(() -> timers.add(note("a", 1000)));
        timers.add(note("b", 1000));
        sim.settle();
        assertThat(loop.stats().pendingTimers()).isEqualTo(2);

        sim.onLoop(() -> assertThat(timers.get(0).cancel(false)).isTrue());
        assertThat(timers.get(1).cancel(true)).isTrue();
        sim.settle();

        assertThat(loop.stats().pendingTimers()).isZero();
        assertThat(sim.core.nextDeadline()).isEqualTo(LoopCore.NO_DEADLINE);
        assertThat(timers).allMatch(timer -> timer.isCancelled() && timer.isDone() && !timer.cancel(false));
        assertThatThrownBy(timers.get(0)::get).isInstanceOf(CancellationException.class);
    }

    @Test
    void aCancelledTimerThatIsKeptLetsGoOfItsTask() {
        Runnable task = ran::clear;
        var reference = new WeakReference<>(task);
        ScheduledFuture<?> timer = loop.schedule(task, ofSeconds(1));
        task = null;
        timer.cancel(false);
        sim.settle();
        System.gc();

        assertThat(reference.get()).isNull();
        assertThat(timer.isCancelled()).isTrue();
    }

    @Test
    void aScheduledFutureHasItsDelayResultAndOrder() throws Exception {
        ScheduledFuture<String> later = loop.schedule(() -> "result", 20, MILLISECONDS);
        ScheduledFuture<?> sooner = note("sooner", 10);

        assertThat(later.getDelay(MILLISECONDS)).isEqualTo(20);
        assertThat(sooner.compareTo(later)).isNegative();
        assertThat(later.get()).isEqualTo("result");
        assertThat(sooner.isDone()).isTrue();
        assertThat(sooner.get()).isNull();
        assertThat(sooner.cancel(false)).isFalse();
    }

    @Test
    void fixedRateKeepsItsScheduleAndFixedDelayKeepsItsGap() {
        long start = sim.now;
        Runnable slow = () -> {
            ran.add((sim.now - start) / 1_000_000);
            sim.now += 3_000_000;
        };
        ScheduledFuture<?> rate = loop.scheduleAtFixedRate(slow, 10, 10, MILLISECONDS);
        sim.runUntil(() -> ran.size() == 3, Long.MAX_VALUE, "rate");
        rate.cancel(false);
        loop.scheduleWithFixedDelay(slow, 7, 10, MILLISECONDS);
        sim.runUntil(() -> ran.size() == 6, Long.MAX_VALUE, "delay");

        assertThat(ran).containsExactly(10L, 20L, 30L, 40L, 53L, 66L);
        assertThatThrownBy(() -> loop.scheduleAtFixedRate(slow, 0, 0, MILLISECONDS))
                .hasMessageContaining("period must be positive");
    }

    @Test
    void aRepeatingTaskThatThrowsStopsAndIsReported() {
        var failure = new IllegalStateException("boom");
        try (var log = new LogCapture()) {
            ScheduledFuture<?> timer = loop.scheduleAtFixedRate(
                    () -> {
                        ran.add("run");
                        throw failure;
                    },
                    1,
                    1,
                    MILLISECONDS);
            sim.advance(ofSeconds(1));

            assertThat(ran).hasSize(1);
            assertThatThrownBy(timer::get).hasCause(failure);
            assertThat(log.records).singleElement().matches(record -> record.getThrown() == failure);
        }
    }

    @Test
    void aRepeatingTaskCanCancelItself() {
        List<ScheduledFuture<?>> self = new ArrayList<>();
        self.add(loop.scheduleWithFixedDelay(() -> ran.add(self.getFirst().cancel(false)), 1, 1, MILLISECONDS));
        sim.advance(ofSeconds(1));

        assertThat(ran).containsExactly(true);
        assertThat(loop.stats().pendingTimers()).isZero();
    }

    @Test
    void armingAnArmedTimerMovesIt() {
        Timer timer = new Timer() {
            @Override
            protected void expire() {
                ran.add(isArmed());
            }
        };
        sim.onLoop(() -> {
            sim.core.arm(timer, sim.now + 10);
            sim.core.arm(timer, sim.now + 1000);
        });
        sim.advance(ofNanos(999));
        assertThat(ran).isEmpty();

        sim.advance(ofSeconds(1));
        assertThat(ran).containsExactly(false);
    }
}
