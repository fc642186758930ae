package io.gyre.connection;

import static io.gyre.connection.CloseTimer.Verdict.DONE;
import static io.gyre.connection.CloseTimer.Verdict.TIMED_OUT;
import static io.gyre.connection.CloseTimer.Verdict.WAIT;
import static io.gyre.connection.WritabilityTest.LIMITS;
import static io.gyre.driver.StreamSocket.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.connection.CloseTimer.Verdict;
import org.junit.jupiter.api.Test;

/** The close timeout is 30 s and the linger 2 s. The clock wraps ten seconds into each test. */
class CloseTimerTest {
    private final Progress progress = new Progress(at(0), true);
    private CloseTimer timer = new CloseTimer(progress, false, false, at(0));

    private static long at(double seconds) {
        return Long.MAX_VALUE + (long) ((seconds - 10) * 1e9);
    }

    private boolean lingers(double seconds, long undelivered) {
        progress.sample(undelivered, at(seconds));
        return timer.startLinger(true, at(seconds), LIMITS);
    }

    private Verdict look(double seconds, long undelivered) {
        progress.sample(undelivered, at(seconds));
        return timer.verdict(at(seconds), LIMITS);
    }

    @Test
    void aFlushWaitsForAsLongAsTheKernelDeliversThoughItTakesNothing() {
        for (int step = 0; step < 10; step++) {
            assertThat(look(20 * step, 1000 - step)).isEqualTo(WAIT);
        }
        assertThat(look(209, 991)).isEqualTo(WAIT);
        assertThat(look(210, 991)).isEqualTo(TIMED_OUT);
    }

    @Test
    void aLingerLastsUntilTheKernelHasDeliveredAndTwoSecondsMore() {
        assertThat(lingers(0, 500)).isTrue();
        assertThat(look(25, 300)).isEqualTo(WAIT);
        assertThat(look(50, 0)).isEqualTo(WAIT);
        progress.inputMoved(at(51));
        assertThat(timer.nextLook(false, at(51), LIMITS)).isEqualTo(at(52));
        assertThat(look(52, 0)).isEqualTo(DONE);
    }

    @Test
    void talkIsNoProgressWhereTheKernelsCountIsKnown() {
        lingers(0, 500);
        progress.inputMoved(at(29));
        assertThat(look(30, 500)).isEqualTo(TIMED_OUT);
    }

    @Test
    void whereTheCountIsUnknownALingerLastsWhileThePeerTalksWithinTheTimeout() {
        assertThat(lingers(0, UNKNOWN)).isTrue();
        progress.inputMoved(at(9));
        assertThat(look(10, UNKNOWN)).isEqualTo(WAIT);
        assertThat(look(11, UNKNOWN)).isEqualTo(DONE);
        progress.inputMoved(at(29));
        assertThat(look(30, UNKNOWN)).isEqualTo(TIMED_OUT);
    }

    @Test
    void aQuietConnectionLingersOnlyIfSomethingMayBeLostOrUnread() {
        assertThat(lingers(2, 0)).isFalse();
        assertThat(lingers(2, UNKNOWN)).isTrue();
        assertThat(look(2, UNKNOWN)).as("one look is enough").isEqualTo(DONE);
        assertThat(lingers(2, 1)).isTrue();

        timer = new CloseTimer(progress, true, false, at(60));
        assertThat(lingers(60, 0)).as("input may wait behind a pause").isTrue();
    }

    @Test
    void whereAResetDestroysNothingASlowReaderIsNoLoss() {
        timer = new CloseTimer(progress, false, true, at(0));
        lingers(0, 500);
        assertThat(look(2, 400)).isEqualTo(WAIT);
        assertThat(look(4, 400)).isEqualTo(DONE);
    }

    @Test
    void looksGrowRarerButAreNeverMoreThanAnEighthOfTheTimeoutApart() {
        assertThat(timer.nextLook(true, at(0), LIMITS) - at(0)).isEqualTo(10_000_000);
        assertThat(timer.nextLook(true, at(1), LIMITS)).isEqualTo(at(2));
        assertThat(timer.nextLook(true, at(20), LIMITS)).isEqualTo(at(23.75));
        assertThat(timer.nextLook(true, at(29), LIMITS)).isEqualTo(at(30));
        assertThat(timer.nextLook(false, at(1), LIMITS)).isEqualTo(at(30));
    }
}
