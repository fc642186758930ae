package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.ManualSteps;
import io.gyre.loop.internal.Simulator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A JDK future that, like the stages made from it, refuses to wait on a loop and drives a simulation or a manual loop
 * when it waits.
 */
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
        boolean interrupted = false;
        while (true) {
            try {
                stepIfManual(Long.MAX_VALUE);
                break;
            } catch (InterruptedException e) {
                // A join waits through an interrupt, and keeps it.
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return super.join();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        beforeWaiting(Long.MAX_VALUE);
        stepIfManual(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = Math.max(0, unit.toNanos(timeout));
        beforeWaiting(nanos);
        return super.get(core.isSimulated() ? 0 : stepIfManual(nanos), TimeUnit.NANOSECONDS);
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

    /** Returns the time that is left to wait. */
    private long stepIfManual(long timeoutNanos) throws InterruptedException {
        ManualSteps steps = core.manualSteps();
        return steps == null || isDone() ? timeoutNanos : steps.stepUntil(this, timeoutNanos);
    }
}
