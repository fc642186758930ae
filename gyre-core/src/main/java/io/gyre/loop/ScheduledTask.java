package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Timer;
import java.util.concurrent.Callable;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A user's timer. Most are timeouts that get cancelled and that nobody waits for, so each is one small object, and has
 * a promise only once there is a waiter, a result or a failure to keep.
 */
abstract class ScheduledTask<V extends @Nullable Object> extends Timer implements ScheduledFuture<V> {
    private static final Object CANCELLED = new Object();
    private static final Object RAN = new Object();

    @SuppressWarnings("rawtypes") // A class literal has no type argument.
    private static final AtomicReferenceFieldUpdater<ScheduledTask, @Nullable Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(ScheduledTask.class, Object.class, "state");

    final LoopCore core;

    /** Only a repeating task changes it, so another thread's view is at worst one period old. */
    long deadline;

    /** Null while pending, {@link #CANCELLED}, {@link #RAN}, or the promise that holds the state from then on. */
    private volatile @Nullable Object state;

    private ScheduledTask(LoopCore core, long delayNanos) {
        this.core = core;
        deadline = core.nanoTime() + Math.clamp(delayNanos, 0, LoopCore.MAX_DELAY_NANOS);
    }

    /** Lets go of the user's code, which a future that somebody keeps would otherwise keep too. On the loop. */
    abstract void forget();

    /** Returns false if the loop will never arm this. */
    final boolean start() {
        if (core.inLoop()) {
            core.arm(this, deadline);
            return true;
        }
        return core.changeTimers(this::armUnlessDone);
    }

    final void armUnlessDone() {
        if (!isDone()) {
            core.arm(this, deadline);
        }
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        if (!STATE.compareAndSet(this, null, CANCELLED)
                && !(state instanceof Promise<?> promise && promise.cancel(false))) {
            return false;
        }
        if (core.inLoop()) {
            withdraw();
        } else {
            core.changeTimers(this::withdraw);
        }
        return true;
    }

    private void withdraw() {
        core.disarm(this);
        forget();
    }

    @Override
    protected final void discard(@Nullable Throwable failure) {
        if (failure == null) {
            cancel(false);
        } else {
            promise().fail(failure);
        }
    }

    @SuppressWarnings("NullAway") // Only tasks with no result call it.
    final void ran() {
        if (!STATE.compareAndSet(this, null, RAN)) {
            promise().succeed(null);
        }
    }

    /** Nobody looks at the future of most timers, so the failure is logged as well. */
    final void threw(Throwable cause) {
        core.report("a timer threw", cause);
        promise().fail(cause);
    }

    @SuppressWarnings({"unchecked", "NullAway"}) // Only this method stores a promise, and RAN means no result.
    final Promise<V> promise() {
        while (true) {
            Object seen = state;
            if (seen instanceof Promise<?> promise) {
                return (Promise<V>) promise;
            }
            Promise<V> promise = new Promise<>(core);
            if (seen == CANCELLED) {
                promise.cancel(false);
            } else if (seen == RAN) {
                promise.succeed(null);
            }
            if (STATE.compareAndSet(this, seen, promise)) {
                return promise;
            }
        }
    }

    @Override
    public final boolean isDone() {
        Object seen = state;
        return seen instanceof Promise<?> promise ? promise.isDone() : seen != null;
    }

    @Override
    public final boolean isCancelled() {
        Object seen = state;
        return seen instanceof Promise<?> promise ? promise.isCancelled() : seen == CANCELLED;
    }

    @Override
    public final V get() throws InterruptedException, ExecutionException {
        return promise().get();
    }

    @Override
    public final V get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        return promise().get(timeout, unit);
    }

    @Override
    public final long getDelay(TimeUnit unit) {
        return unit.convert(deadline - core.nanoTime(), TimeUnit.NANOSECONDS);
    }

    @Override
    public final int compareTo(Delayed other) {
        return other instanceof ScheduledTask<?> task
                ? Long.signum(deadline - task.deadline)
                : Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
    }

    static class Once extends ScheduledTask<@Nullable Void> {
        private @Nullable Runnable task;

        Once(LoopCore core, Runnable task, long delayNanos) {
            super(core, delayNanos);
            this.task = task;
        }

        @Override
        protected final void expire() {
            if (task == null || isDone()) {
                return;
            }
            try {
                task.run();
                afterRun();
            } catch (Throwable e) {
                forget();
                threw(e);
            }
        }

        void afterRun() {
            forget();
            ran();
        }

        @Override
        final void forget() {
            task = null;
        }
    }

    static final class Repeating extends Once {
        private final long periodNanos;
        private final boolean fixedRate;

        Repeating(LoopCore core, Runnable task, long delayNanos, long periodNanos, boolean fixedRate) {
            super(core, task, delayNanos);
            if (periodNanos <= 0) {
                throw new IllegalArgumentException("the period must be positive, not " + periodNanos + " ns");
            }
            this.periodNanos = Math.min(periodNanos, LoopCore.MAX_DELAY_NANOS);
            this.fixedRate = fixedRate;
        }

        @Override
        void afterRun() {
            deadline = (fixedRate ? deadline : core.nanoTime()) + periodNanos;
            armUnlessDone();
        }
    }

    static final class WithResult<V extends @Nullable Object> extends ScheduledTask<V> {
        private @Nullable Callable<V> task;

        WithResult(LoopCore core, Callable<V> task, long delayNanos) {
            super(core, delayNanos);
            this.task = task;
        }

        @Override
        protected void expire() {
            if (task != null) {
                SubmittedTask.call(task, promise());
                forget();
            }
        }

        @Override
        void forget() {
            task = null;
        }
    }
}
