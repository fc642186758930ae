package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.ManualSteps;
import io.gyre.loop.internal.Movable;
import io.gyre.loop.internal.Simulator;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The side of a {@link LoopFuture} that completes it. Get one from {@link EventLoop#newPromise()}. Any thread may call
 * any method.
 *
 * @param <T> the result's type
 */
public final class Promise<T extends @Nullable Object> implements LoopFuture<T> {
    private static final Object NULL = new Object();

    private final LoopCore core;

    /** The movable channel on whose loop the listeners run, or null if they run on {@link #core}. */
    private final @Nullable Movable followed;

    /** Null while unfinished, then the result, {@link #NULL} or a {@link Failure}. Written under the lock. */
    private volatile @Nullable Object outcome;

    // Guarded by this.
    private @Nullable List<Consumer<? super LoopFuture<T>>> listeners;
    private boolean notifying;
    private @Nullable CountDownLatch awaited;
    private boolean uncancellable;

    /** The futures that this one is waiting for, to which a cancellation is passed on. */
    private List<? extends LoopFuture<?>> sources = List.of();

    Promise(LoopCore core) {
        this(core, null);
    }

    Promise(LoopCore core, @Nullable Movable followed) {
        this.core = core;
        this.followed = followed;
    }

    /** An unfinished promise whose listeners run where this one's do. */
    <U extends @Nullable Object> Promise<U> newSibling() {
        return new Promise<>(core, followed);
    }

    private LoopCore currentCore() {
        return followed == null ? core : followed.currentCore();
    }

    /** Completes this with a result, and returns false if it was already complete. */
    public boolean succeed(T value) {
        return complete(value == null ? NULL : value, null);
    }

    /** Completes this with a failure, and returns false if it was already complete. */
    public boolean fail(Throwable cause) {
        return complete(Failure.of(Objects.requireNonNull(cause, "cause")), null);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return outcome == null && cancelWith(Failure.cancellation(mayInterruptIfRunning));
    }

    /** As {@code cancel(true)}, with a timeout as the cause. */
    boolean timeOut(TimeoutException cause) {
        return cancelWith(Failure.timeout(cause));
    }

    /** Cancels this and all that it waits for. It uses a queue, since recursion would overflow on a long chain. */
    private boolean cancelWith(Failure failure) {
        Queue<LoopFuture<?>> toCancel = new ArrayDeque<>(1);
        boolean cancelled = complete(failure, toCancel);
        while (toCancel.poll() instanceof Promise<?> source) {
            source.complete(failure, toCancel);
        }
        return cancelled;
    }

    /** Has a cancellation of this passed on to those futures, at once if it has already happened. */
    void waitFor(List<? extends LoopFuture<?>> futures) {
        synchronized (this) {
            if (outcome == null) {
                sources = futures;
                return;
            }
        }
        if (outcome instanceof Failure failure) {
            futures.forEach(future -> ((Promise<?>) future).cancelWith(failure));
        }
    }

    /** Makes {@link #cancel} do nothing from now on, as suits a future that many share. Returns this promise. */
    public synchronized Promise<T> uncancellable() {
        uncancellable = true;
        return this;
    }

    /** A cancellation passes a queue, and gets in it the futures that this one was waiting for. */
    private boolean complete(Object result, @Nullable Queue<LoopFuture<?>> toCancel) {
        core.checkThread();
        CountDownLatch waiters;
        boolean hasListeners;
        synchronized (this) {
            if (outcome != null || (toCancel != null && uncancellable)) {
                return false;
            }
            outcome = result;
            if (toCancel != null) {
                toCancel.addAll(sources);
            }
            sources = List.of();
            waiters = awaited;
            hasListeners = listeners != null;
            notifying = hasListeners;
        }
        if (waiters != null) {
            waiters.countDown();
            ManualSteps steps = core.manualSteps();
            if (steps != null && !steps.isOwner()) {
                // The owner may be the one that waits, and it does so in a step.
                steps.wakeUp();
            }
        }
        if (hasListeners) {
            new Notifier().schedule();
        }
        return true;
    }

    @Override
    public LoopFuture<T> addListener(Consumer<? super LoopFuture<T>> listener) {
        Objects.requireNonNull(listener, "listener");
        core.checkThread();
        synchronized (this) {
            if (listeners == null) {
                listeners = new ArrayList<>(2);
            }
            listeners.add(listener);
            if (outcome == null || notifying) {
                return this;
            }
            notifying = true;
        }
        new Notifier().schedule();
        return this;
    }

    /** Takes a listener back, unless this has completed. */
    synchronized void removeListener(Consumer<?> listener) {
        if (outcome == null && listeners != null && listeners.remove(listener) && listeners.isEmpty()) {
            listeners = null;
        }
    }

    /**
     * Runs the listeners. A promise has only one notifier at a time, so a late listener runs after the earlier ones.
     */
    private final class Notifier implements Runnable {
        void schedule() {
            if ((followed == null || !followed.post(this)) && !currentCore().deliver(this)) {
                Trampoline.run(this);
            }
        }

        @Override
        public void run() {
            for (Consumer<? super LoopFuture<T>> listener : takeListeners()) {
                try {
                    listener.accept(Promise.this);
                } catch (Throwable e) {
                    core.report("a listener threw", e);
                }
            }
            // Those added meanwhile queue again, so that a listener that renews itself starves nothing.
            if (keepNotifying()) {
                schedule();
            }
        }
    }

    private synchronized List<Consumer<? super LoopFuture<T>>> takeListeners() {
        List<Consumer<? super LoopFuture<T>>> taken = Objects.requireNonNull(listeners);
        listeners = null;
        return taken;
    }

    private synchronized boolean keepNotifying() {
        notifying = listeners != null;
        return notifying;
    }

    @Override
    public boolean isDone() {
        return outcome != null;
    }

    @Override
    public boolean isSuccess() {
        Object result = outcome;
        return result != null && !(result instanceof Failure);
    }

    @Override
    public boolean isCancelled() {
        return outcome instanceof Failure failure && failure.isCancellation();
    }

    boolean wasCancelledWithInterrupt() {
        return outcome instanceof Failure failure && failure.interrupts();
    }

    @Override
    public @Nullable Throwable cause() {
        return outcome instanceof Failure failure ? failure.cause() : null;
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // Only succeed(T) stores a result, and null only if T allows it.
    public T resultNow() {
        Object result = outcome;
        if (result == null) {
            throw new IllegalStateException("the future is not complete");
        }
        if (result instanceof Failure failure) {
            throw new IllegalStateException("the future has failed: " + failure.cause(), failure.cause());
        }
        return result == NULL ? null : (T) result;
    }

    @Override
    public T sync() throws IOException, InterruptedException {
        await(Long.MAX_VALUE);
        Throwable cause = cause();
        if (cause == null) {
            return resultNow(); // This stays out of the switch, whose first use is slow and would delay start-up.
        }
        switch (cause) {
            case IOException e -> throw CallerFrames.addTo(e);
            case RuntimeException e -> throw CallerFrames.addTo(e);
            case Error e -> throw CallerFrames.addTo(e);
            default -> throw new CompletionException(cause);
        }
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        await(Long.MAX_VALUE);
        Throwable cause = cause();
        if (cause instanceof CancellationException cancellation) {
            throw cancellation;
        }
        if (cause != null) {
            throw new ExecutionException(cause);
        }
        return resultNow();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (!await(unit.toNanos(timeout))) {
            throw timedOut(unit.toNanos(timeout));
        }
        return get();
    }

    static TimeoutException timedOut(long nanos) {
        return new TimeoutException("not complete after " + nanos / 1e6 + " ms");
    }

    /** Returns whether this completed in time. {@link Long#MAX_VALUE} is no limit. */
    boolean await(long timeoutNanos) throws InterruptedException {
        if (outcome != null) {
            return true;
        }
        refuseToWaitOnLoop();
        Simulator simulator = core.simulator();
        if (simulator != null) {
            simulator.checkThread();
            return simulator.runUntil(this::isDone, Math.max(0, timeoutNanos), this);
        }
        // Object.wait would do, but waking a virtual thread from it takes a third thread and several times the CPU.
        CountDownLatch latch;
        synchronized (this) {
            if (outcome != null) {
                return true;
            }
            if (awaited == null) {
                awaited = new CountDownLatch(1);
            }
            latch = awaited;
        }
        ManualSteps steps = core.manualSteps();
        if (steps != null) {
            long left = steps.stepUntil(this, Math.max(0, timeoutNanos));
            return isDone() || latch.await(left, TimeUnit.NANOSECONDS);
        }
        if (timeoutNanos == Long.MAX_VALUE) {
            latch.await();
            return true;
        }
        return latch.await(timeoutNanos, TimeUnit.NANOSECONDS);
    }

    static void refuseToWaitOnLoop() {
        LoopCore current = LoopCore.current();
        if (current != null) {
            throw new IllegalStateException(
                    "cannot wait on the event loop " + current.name()
                            + ": that would stall all its channels, perhaps for ever. Use addListener, or wait on another thread");
        }
    }

    /** Completes another promise as this one, which must be complete, did. */
    void copyTo(Promise<? super T> other) {
        other.complete(Objects.requireNonNull(outcome), null);
    }

    @Override
    public <U extends @Nullable Object> LoopFuture<U> map(Function<? super T, ? extends U> function) {
        Objects.requireNonNull(function, "function");
        return Futures.<T, U>onSuccess(this, (result, next) -> next.succeed(function.apply(result)));
    }

    @Override
    public <U extends @Nullable Object> LoopFuture<U> flatMap(
            Function<? super T, ? extends LoopFuture<? extends U>> function) {
        Objects.requireNonNull(function, "function");
        return Futures.<T, U>onSuccess(this, (result, next) -> Futures.<U>follow(function.apply(result), next));
    }

    @Override
    public <X extends Throwable> LoopFuture<T> recover(Class<X> type, Function<? super X, ? extends T> function) {
        Objects.requireNonNull(function, "function");
        return Futures.<T, X>onFailure(this, type, (cause, next) -> next.succeed(function.apply(cause)));
    }

    @Override
    public <X extends Throwable> LoopFuture<T> recoverWith(
            Class<X> type, Function<? super X, ? extends LoopFuture<? extends T>> function) {
        Objects.requireNonNull(function, "function");
        return Futures.<T, X>onFailure(this, type, (cause, next) -> Futures.<T>follow(function.apply(cause), next));
    }

    @Override
    public LoopFuture<T> orTimeout(Duration timeout) {
        long nanos = LoopCore.delayNanos(timeout);
        return isDone() ? this : FutureTimeout.start(currentCore(), this, nanos);
    }

    @Override
    public CompletableFuture<T> toCompletableFuture() {
        return JoinedFuture.of(core, this);
    }

    @Override
    public String toString() {
        String state = !isDone() ? "unfinished" : isSuccess() ? "succeeded" : "failed with " + cause();
        return "a future of " + core.name() + " (" + state + ")";
    }
}
