package io.gyre.netty;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Timer;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A Netty future for a task in the loop's timer wheel. */
final class TimerFuture<V> extends DefaultPromise<V> implements ScheduledFuture<V> {
    private final LoopCore core;
    private final Timer timer = new Alarm();

    /** 0 for a task that runs once. */
    private final long periodNanos;

    private final boolean fixedRate;
    private volatile long deadline;
    private @Nullable Callable<V> task;

    TimerFuture(GyreEventLoop loop, Callable<V> task, long delayNanos, long periodNanos, boolean fixedRate) {
        super(loop);
        core = loop.core;
        this.task = task;
        this.periodNanos = Math.min(periodNanos, LoopCore.MAX_DELAY_NANOS);
        this.fixedRate = fixedRate;
        deadline = core.nanoTime() + Math.clamp(delayNanos, 0, LoopCore.MAX_DELAY_NANOS);
    }

    /** Returns false if the loop will never arm this. */
    boolean start() {
        return onLoop(this::syncTimer);
    }

    private boolean onLoop(Runnable change) {
        if (!core.inLoop()) {
            return core.changeTimers(change);
        }
        change.run();
        return true;
    }

    /** Arms the timer, or lets go of it and of the user's code if the future is done. */
    private void syncTimer() {
        if (isDone()) {
            core.disarm(timer);
            task = null;
        } else {
            core.arm(timer, deadline);
        }
    }

    private void run(Callable<V> due) throws Exception {
        if (periodNanos == 0) {
            if (setUncancellable()) {
                trySuccess(due.call());
            }
        } else if (!isDone()) {
            due.call();
            long from = fixedRate ? deadline : core.nanoTime();
            deadline = from + periodNanos;
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        if (cancelled) {
            onLoop(this::syncTimer);
        }
        return cancelled;
    }

    @Override
    public long getDelay(TimeUnit unit) {
        return unit.convert(deadline - core.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public int compareTo(Delayed other) {
        return other instanceof TimerFuture<?> future
                ? Long.signum(deadline - future.deadline)
                : Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }

    private final class Alarm extends Timer {
        @Override
        protected void expire() {
            try {
                if (task != null) {
                    run(task);
                }
            } catch (Throwable e) {
                tryFailure(e);
            }
            syncTimer();
        }

        @Override
        protected void discard(@Nullable Throwable failure) {
            task = null;
            if (failure == null) {
                TimerFuture.super.cancel(false);
            } else {
                tryFailure(failure);
            }
        }
    }
}
