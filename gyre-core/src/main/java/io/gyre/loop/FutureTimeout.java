package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Simulator;
import io.gyre.loop.internal.Timer;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The timer behind {@link LoopFuture#orTimeout}. */
final class FutureTimeout<T extends @Nullable Object> extends Timer {
    private final LoopCore core;
    private final Promise<T> source;
    private final Promise<T> limited;
    private final long nanos;
    private final long deadline;

    private FutureTimeout(LoopCore core, Promise<T> source, long nanos) {
        this.core = core;
        this.source = source;
        this.nanos = nanos;
        limited = source.<T>newSibling();
        deadline = core.nanoTime() + nanos;
    }

    static <T extends @Nullable Object> LoopFuture<T> start(LoopCore core, Promise<T> source, long nanos) {
        FutureTimeout<T> timeout = new FutureTimeout<>(core, source, nanos);
        if (!core.changeTimers(timeout::arm)) {
            timeout.discard(null);
        }
        source.addListener(_ -> source.copyTo(timeout.limited));
        timeout.limited.addListener(_ -> timeout.cleanUp());
        return timeout.limited;
    }

    private void arm() {
        if (!limited.isDone()) {
            core.arm(this, deadline);
        }
    }

    private void cleanUp() {
        if (core.inLoop()) {
            core.disarm(this);
        } else {
            // The future belongs to a channel that has moved since, or else the loop has ended and refuses this.
            core.changeTimers(() -> core.disarm(this));
        }
        source.cancel(limited.wasCancelledWithInterrupt());
    }

    @Override
    protected void expire() {
        // A result that beats the cancellation is passed on: it may be a connection, which somebody has to close.
        TimeoutException cause = Promise.timedOut(nanos);
        if (source.timeOut(cause) || !source.isDone()) {
            limited.fail(cause);
        }
    }

    /** The loop has gone, but the future may outlive it, as a group's termination does. */
    @Override
    protected void discard(@Nullable Throwable failure) {
        if (source.isDone()) {
            return;
        }
        Simulator simulator = core.simulator();
        if (simulator == null) {
            Thread.startVirtualThread(this::awaitOffLoop);
        } else {
            Runnable cancel = simulator.runOffLoop(this::expire, Math.max(0, deadline - core.nanoTime()));
            limited.addListener(_ -> cancel.run());
        }
    }

    private void awaitOffLoop() {
        try {
            if (!source.await(deadline - core.nanoTime())) {
                expire();
            }
        } catch (InterruptedException e) {
            limited.fail(e);
        }
    }
}
