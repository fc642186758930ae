package io.gyre.loop;

import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** How a {@link Promise} ended without a result. Thread-safe. */
final class Failure {
    private final boolean interrupts;

    /**
     * Null for a cancellation whose cause nobody has asked for. Most are of timeouts, which nobody looks at again, and
     * a stack trace costs many times what the rest of a cancellation does.
     */
    private @Nullable Throwable cause;

    private Failure(@Nullable Throwable cause, boolean interrupts) {
        this.cause = cause;
        this.interrupts = interrupts;
    }

    static Failure of(Throwable cause) {
        return new Failure(cause, false);
    }

    static Failure cancellation(boolean interrupts) {
        return new Failure(null, interrupts);
    }

    static Failure timeout(TimeoutException cause) {
        return new Failure(cause, true);
    }

    /** Whether the work that the promise stood for is to be interrupted. */
    boolean interrupts() {
        return interrupts;
    }

    synchronized boolean isCancellation() {
        return cause == null || cause instanceof CancellationException;
    }

    synchronized Throwable cause() {
        if (cause == null) {
            cause = new CancellationException();
        }
        return cause;
    }
}
