package io.gyre.connection;

import io.gyre.connection.Move.Reason;
import java.util.concurrent.TimeUnit;

/**
 * How long the balancer leaves a connection alone after a move, or after a refusal. The rest doubles while moves follow
 * each other closely, so that a load which the balancer misjudges does not bounce between two loops. It only computes.
 */
final class Rest {
    static final long SHORTEST_NANOS = TimeUnit.SECONDS.toNanos(1);
    static final long LONGEST_NANOS = 64 * SHORTEST_NANOS;

    /** The length of the rest after the last move, or 0 if that earned none. */
    private long nanos;

    private long until;
    private boolean resting;

    boolean isOver(long now) {
        return !resting || now - until >= 0;
    }

    void moved(Reason reason, long now) {
        if (reason == Reason.QUIET) {
            // The quiet period was its damping, and a load that returns must be able to spread at once.
            end();
            return;
        }
        boolean soonAgain = nanos > 0 && now - until < 2 * nanos;
        nanos = soonAgain ? Math.min(2 * nanos, LONGEST_NANOS) : SHORTEST_NANOS;
        restUntil(now + nanos);
    }

    void refused(long now) {
        if (isOver(now)) {
            restUntil(now + SHORTEST_NANOS);
        }
    }

    void end() {
        resting = false;
        nanos = 0;
    }

    private void restUntil(long time) {
        resting = true;
        until = time;
    }
}
