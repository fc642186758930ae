package io.gyre.connection;

import static io.gyre.connection.Progress.later;

import io.gyre.driver.StreamSocket;
import java.util.concurrent.TimeUnit;

/**
 * Decides how long a close waits: for the send queue to drain, and then for the peer's end. It only computes. Its owner
 * looks at the socket when {@link #nextLook} says, and then asks for the {@link #verdict}.
 *
 * <p>Input that meets a closed socket is answered with a reset, which destroys whatever the kernel has not delivered.
 * That is why a close lingers.
 */
final class CloseTimer {
    enum Verdict {
        WAIT,

        /** The linger is over, and closing the socket loses nothing. */
        DONE,

        /** The close timeout has passed, and output may be lost. */
        TIMED_OUT
    }

    /** The pauses between looks double from this, as most closes are over long before the timeout. */
    private static final long FIRST_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Progress progress;
    private final boolean wasPaused;
    private final boolean resetIsHarmless;

    /** When the current wait began. */
    private long since;

    private boolean lingering;
    private long leastLingerEnd;

    /**
     * Starts the close timeout.
     *
     * @param wasPaused whether input was paused, so that some may wait in the kernel though none has been seen
     * @param resetIsHarmless whether a reset destroys nothing that was sent, as on a Unix domain socket
     */
    CloseTimer(Progress progress, boolean wasPaused, boolean resetIsHarmless, long now) {
        this.progress = progress;
        this.wasPaused = wasPaused;
        this.resetIsHarmless = resetIsHarmless;
        since = now;
    }

    /** Starts the close timeout again, after progress that {@link Progress} does not see. */
    void restart(long now) {
        since = now;
    }

    /** The kernel has all the output, and its count has just been sampled. Returns whether the close must linger. */
    boolean startLinger(boolean hadTraffic, long now, SendLimits limits) {
        long linger = limits.closeLingerNanos();
        boolean quiet = !hadTraffic || now - later(progress.lastInput(), progress.lastOutput()) >= linger;
        lingering = true;
        since = now;
        leastLingerEnd = wasPaused || !quiet ? now + linger : now;
        return leastLingerEnd != now || bytesAtRisk() > 0 || (bytesAtRisk() == StreamSocket.UNKNOWN && linger > 0);
    }

    /** How many bytes a reset would have destroyed at the last sample, or {@link StreamSocket#UNKNOWN}. */
    long bytesAtRisk() {
        return resetIsHarmless ? 0 : progress.undelivered();
    }

    /** What to do, given all that had happened on the socket by the time of the last look. */
    Verdict verdict(long lookedAt, SendLimits limits) {
        if (lookedAt - deadline(limits) < 0) {
            return Verdict.WAIT;
        }
        boolean done = lingering && bytesAtRisk() <= 0 && lookedAt - lingerEnd(limits) >= 0;
        return done ? Verdict.DONE : Verdict.TIMED_OUT;
    }

    /**
     * When to look at the socket again.
     *
     * @param sending whether output waits in the queue or the kernel, so that progress may come with no event
     */
    long nextLook(boolean sending, long now, SendLimits limits) {
        long deadline = deadline(limits);
        long step =
                Math.min(Math.max(now - since, FIRST_STEP_NANOS), Progress.samplingStep(limits.closeTimeoutNanos()));
        return sending && deadline - now > step ? now + step : deadline;
    }

    private long deadline(SendLimits limits) {
        long timeout = later(since, progress.lastOutput()) + limits.closeTimeoutNanos();
        if (!lingering || bytesAtRisk() > 0) {
            return timeout;
        }
        // Talk alone is no proof of delivery, so it puts the end off no further than the timeout.
        long latest = later(timeout, since + limits.closeLingerNanos());
        long end = lingerEnd(limits);
        return bytesAtRisk() == StreamSocket.UNKNOWN && end - latest > 0 ? latest : end;
    }

    /** Where the kernel's count is unknown, a peer that still talks is taken to be still reading. */
    private long lingerEnd(SendLimits limits) {
        long lastSign = bytesAtRisk() == StreamSocket.UNKNOWN
                ? later(progress.lastInput(), progress.lastOutput())
                : progress.lastOutput();
        return later(leastLingerEnd, lastSign + limits.closeLingerNanos());
    }
}
