package io.gyre.loop.internal;

import org.jspecify.annotations.Nullable;

/**
 * A timer that is itself a node of the lists in the loop's wheel, so arming and disarming allocate nothing. For one
 * loop's use.
 */
public abstract class Timer {
    @Nullable
    Timer previous;

    @Nullable
    Timer next;

    /** The deadline, counted from the wheel's origin. */
    long key;

    /** The deadline has passed. The timer is no longer armed, and may arm itself again. */
    protected abstract void expire();

    /**
     * The loop has ended with this timer armed.
     *
     * @param failure what killed the loop, or null if it was shut down
     */
    protected void discard(@Nullable Throwable failure) {}

    public final boolean isArmed() {
        return next != null;
    }
}
