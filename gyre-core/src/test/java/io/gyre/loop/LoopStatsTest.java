package io.gyre.loop;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gyre.loop.internal.LoopCounters;
import org.junit.jupiter.api.Test;

class LoopStatsTest {
    private final Stepper sim = new Stepper();

    @Test
    void countsWhatTheLoopHoldsAndHasDone() {
        sim.network.driver().fire(() -> {
            LoopCounters counters = sim.core.counters();
            counters.channelOpened();
            counters.channelOpened();
            counters.channelClosed(CloseCause.RESET);
            counters.received(10);
            counters.sent(20);
            sim.core.pool().take(512);
            sim.now += 3_000_000;
        });
        sim.loop.schedule(() -> {}, ofSeconds(1));
        sim.onLoop(() -> sim.now += 5_000_000);
        sim.loop.execute(() -> {});
        LoopStats stats = sim.loop.stats();

        assertThat(stats.ioTime()).isEqualTo(ofMillis(3));
        assertThat(stats.taskTime()).isEqualTo(ofMillis(5));
        assertThat(stats.lag()).isEqualTo(ofMillis(8));
        assertThat(stats.pendingTasks()).isEqualTo(1);
        assertThat(stats.pendingTimers()).isEqualTo(1);
        assertThat(stats.channels()).isEqualTo(1);
        assertThat(stats.bytesReceived()).isEqualTo(10);
        assertThat(stats.bytesSent()).isEqualTo(20);
        assertThat(stats.usedBytes()).isEqualTo(512);
        assertThat(stats.cachedBytes()).isEqualTo(sim.core.pool().cachedBytes());
        assertThat(stats.selectorRebuilds()).isEqualTo(3);
        assertThat(stats.closes()).containsEntry(CloseCause.RESET, 1L).containsEntry(CloseCause.NORMAL, 0L);
    }

    @Test
    void theBusyShareFollowsRecentWork() {
        var work = sim.loop.scheduleAtFixedRate(() -> sim.now += 3_000_000, 0, 10, MILLISECONDS);
        sim.advance(ofSeconds(5));
        assertThat(sim.loop.stats().busyShare()).isCloseTo(0.3, within(0.02));

        work.cancel(false);
        sim.advance(ofSeconds(2));
        assertThat(sim.loop.stats().busyShare()).isZero();
        assertThat(sim.loop.stats().lag()).isEqualTo(ZERO);

        sim.onLoop(() -> {});
        assertThat(sim.loop.stats().busyShare()).isZero();
        assertThat(sim.loop.stats().lag()).isEqualTo(ZERO);
    }

    @Test
    void aLoopThatIsBlockedShowsItAtOnce() {
        sim.onLoop(() -> {
            sim.now += ofSeconds(4).toNanos();
            assertThat(sim.loop.stats().lag()).isEqualTo(ofSeconds(4));
            assertThat(sim.loop.stats().busyShare()).isEqualTo(1.0);
        });
    }

    @Test
    void lagCoversTheWaitInABacklogThatSpansManyTurns() {
        for (int i = 0; i < 64 * 100; i++) {
            sim.loop.execute(() -> sim.now += 10_000);
        }
        sim.settle();

        assertThat(sim.loop.stats().lag()).isBetween(ofMillis(63), ofMillis(64));
    }
}
