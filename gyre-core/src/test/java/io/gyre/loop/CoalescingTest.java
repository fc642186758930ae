package io.gyre.loop;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.internal.Turns;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a loop holds back so that more reads share a turn. */
class CoalescingTest {
    private static final long SLOW_PEER = 800_000;

    private Stepper sim = new Stepper();

    private List<Long> pauses() {
        return sim.network.driver().gathers;
    }

    private void turns(int turns, int readsInATurn, long nanosForARead, long silence) {
        for (int turn = 0; turn < turns; turn++) {
            sim.network.driver().fire(() -> {
                for (int read = 0; read < readsInATurn; read++) {
                    sim.core.received(1, sim.core.turnNanos() - silence);
                    sim.now += nanosForARead;
                }
            });
            Turns.runWaiting(sim.core);
        }
    }

    /** One window of 64 reads that queue, after which the next wait is a pause. */
    private void saturate() {
        turns(16, 4, 6000, SLOW_PEER);
    }

    @Test
    void aSaturatedLoopPausesForSevenWindowsOfEight() {
        saturate();
        assertThat(pauses()).isEmpty();

        turns(8 * 16, 4, 6000, SLOW_PEER);
        assertThat(pauses()).hasSize(7 * 16).containsOnly(20_000L);

        turns(1, 4, 6000, SLOW_PEER);
        assertThat(pauses()).hasSize(7 * 16 + 1);
    }

    @ParameterizedTest(name = "{3}")
    @CsvSource({
        "1, 6000, 800000, reads that do not queue",
        "4, 20000, 800000, a light load in bursts",
        "4, 6000, 319999, peers that answer fast",
        "16, 6000, 800000, turns that are full already"
    })
    void thereIsNoPauseFor(int readsInATurn, long nanosForARead, long silence, String load) {
        turns(500, readsInATurn, nanosForARead, silence);

        assertThat(pauses()).as(load).isEmpty();
    }

    @Test
    void oneFastPeerEndsThePausesAtOnce() {
        saturate();
        turns(1, 1, 6000, 50_000);
        turns(20, 4, 6000, SLOW_PEER);

        assertThat(pauses()).hasSize(1);
    }

    @Test
    void soDoesAReadWhosePeerIsUnknown() {
        saturate();
        sim.network.driver().fire(() -> sim.core.received(1));
        Turns.runWaiting(sim.core);
        turns(20, 4, 6000, SLOW_PEER);

        assertThat(pauses()).hasSize(1);
    }

    @Test
    void pausesEndWhenReadsNoLongerQueueWithoutThem() {
        saturate();
        turns(7 * 16, 4, 6000, SLOW_PEER);
        pauses().clear();

        turns(500, 1, 12_000, SLOW_PEER);

        assertThat(pauses()).isEmpty();
    }

    @Test
    void aPauseThatBringsNoReadIsTheLast() {
        saturate();
        turns(3, 0, 0, SLOW_PEER);

        assertThat(pauses()).hasSize(1);
    }

    @Test
    void aPauseEndsAtTheNextTimerAndNeverDelaysAWaitingTask() {
        turns(15, 4, 6000, SLOW_PEER);
        sim.loop.schedule(() -> {}, ofNanos(4 * 6000 + 5000));
        turns(2, 4, 6000, SLOW_PEER);
        assertThat(pauses()).containsExactly(5000L);

        sim.loop.execute(() -> {});
        turns(1, 4, 6000, SLOW_PEER);
        assertThat(pauses()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"3000, [2000]", "5000, []", "9000, []"})
    void timeThatPassesBetweenTurnsComesOffThePause(long between, String expectedPauses) {
        turns(15, 4, 6000, SLOW_PEER);
        sim.loop.schedule(() -> {}, ofNanos(4 * 6000 + 5000));
        turns(1, 4, 6000, SLOW_PEER);
        sim.now += between;
        turns(1, 4, 6000, SLOW_PEER);

        assertThat(pauses()).hasToString(expectedPauses);
    }

    @Test
    void thePauseCanBeChangedOrSwitchedOff() {
        sim = new Stepper(builder -> builder.coalesceReads(ofNanos(50_000)));
        turns(17, 4, 6000, SLOW_PEER);
        assertThat(pauses()).containsExactly(50_000L);

        sim = new Stepper(builder -> builder.coalesceReads(ZERO));
        turns(500, 4, 6000, SLOW_PEER);
        assertThat(pauses()).isEmpty();
    }

    @Test
    void aLoopThatSpinsOrCannotTimeAPauseTakesNone() {
        sim.network.driver().canGather = false;
        turns(500, 4, 6000, SLOW_PEER);
        assertThat(pauses()).isEmpty();

        sim = new Stepper(builder -> builder.waitStrategy(WaitStrategy.spin()));
        turns(500, 4, 6000, SLOW_PEER);
        assertThat(pauses()).isEmpty();
    }
}
