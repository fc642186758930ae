package io.gyre.client;

import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** Says when a pool may next try to connect. It belongs to the pool's own loop. */
final class Backoff {
    private final EventLoop loop;
    private final long initialNanos;
    private final long maxNanos;

    /** The upper bound of the last delay, or zero if nothing has failed since a connection last worked. */
    private long boundNanos;

    private long notBefore;
    private @Nullable Throwable lastFailure;

    Backoff(EventLoop loop, PoolSettings settings) {
        this.loop = loop;
        initialNanos = Arguments.nanos(settings.initialBackoff());
        maxNanos = Arguments.nanos(settings.maxBackoff());
    }

    void recordFailure(Throwable cause) {
        lastFailure = cause;
        // Attempts that were made together fail together, and count as one.
        if (remainingNanos() == 0 && loop.inEventLoop()) {
            boundNanos = Math.clamp(2 * boundNanos, initialNanos, maxNanos);
            notBefore = loop.nanoTime() + loop.random().nextLong(boundNanos / 2, boundNanos) + 1;
        }
    }

    void reset() {
        boundNanos = 0;
        lastFailure = null;
    }

    boolean isFailing() {
        return boundNanos > 0;
    }

    long remainingNanos() {
        return isFailing() ? Math.max(0, notBefore - loop.nanoTime()) : 0;
    }

    @Nullable
    Throwable lastFailure() {
        return lastFailure;
    }
}
