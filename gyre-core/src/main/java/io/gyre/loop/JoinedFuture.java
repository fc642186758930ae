package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Simulator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A JDK future that, like the stages made from it, refuses to wait on a loop and drives a simulation when it waits. */
final class JoinedFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final LoopCore core;

    private JoinedFuture(LoopCore core) {
        this.core = core;
    }

    static <T extends @Nullable Object> CompletableFuture<T> of(LoopCore core, Promise<T> source) {
        JoinedFuture<T> joined = new JoinedFuture<>(core);
        if (source.isDone()) {
            joined.copyFrom(source);
        } else {
            source.addListener(joined::copyFrom);
            var _ = joined.whenComplete((_, _) -> {
                if (joined.isCancelled()) {
                    source.cancel(false);
                }
            });
        }
        return joined;
    }

    private void copyFrom(LoopFuture<T> source) {
        Throwable cause = source.cause();
        if (cause == null) {
            complete(source.resultNow());
        } else {
            completeExceptionally(cause);
        }
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new JoinedFuture<>(core);
    }

    @Override
    public T join() {
        beforeWaiting(Long.MAX_VALUE);
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        beforeWaiting(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        beforeWaiting(Math.max(0, unit.toNanos(timeout)));
        return super.get(core.isSimulated() ? 0 : timeout, unit);
    }

    private void beforeWaiting(long timeoutNanos) {
        if (isDone()) {
            return;
        }
        Promise.refuseToWaitOnLoop();
        Simulator simulator = core.simulator();
        if (simulator != null) {
            simulator.checkThread();
            simulator.runUntil(this::isDone, timeoutNanos, "a CompletableFuture of " + core.name());
        }
    }
}
