package io.gyre.transport.internal;

import org.jspecify.annotations.Nullable;

/**
 * A loop clears its thread's interrupt status, which would make a selector spin and would close a file channel. This
 * remembers that it did, since a thread that only visits a loop must get its interrupt back.
 */
public final class Interrupts {
    private static final ThreadLocal<@Nullable Boolean> CLEARED = new ThreadLocal<>();

    private Interrupts() {}

    /** Like {@link Thread#interrupted()}. */
    public static boolean clear() {
        boolean interrupted = Thread.interrupted();
        if (interrupted) {
            CLEARED.set(true);
        }
        return interrupted;
    }

    /** Sets the calling thread's interrupt status again, if {@link #clear()} has found it set since the last call. */
    public static void restore() {
        if (CLEARED.get() != null) {
            CLEARED.remove();
            Thread.currentThread().interrupt();
        }
    }
}
