package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import java.time.Duration;

/**
 * Decides whether a loop with nothing to do sleeps or polls. Polling costs a processor, and saves the time that waking
 * takes. Every loop of a group calls the same strategy, each on its own thread. Any thread may make one.
 */
@FunctionalInterface
public interface WaitStrategy {
    /**
     * {@return true to poll once more, or false to sleep until there is work}
     *
     * @param idleNanos how long ago the loop last did any work
     */
    boolean shouldSpin(long idleNanos);

    /** {@return the strategy that always sleeps} This is the default. */
    static WaitStrategy block() {
        return _ -> false;
    }

    /** {@return the strategy that polls for this long after any work, and then sleeps} */
    static WaitStrategy spinThenBlock(Duration spin) {
        long nanos = LoopCore.delayNanos(Require.notNegative("the time to spin", spin));
        return idleNanos -> idleNanos < nanos;
    }

    /** {@return the strategy that never sleeps} */
    static WaitStrategy spin() {
        return _ -> true;
    }
}
