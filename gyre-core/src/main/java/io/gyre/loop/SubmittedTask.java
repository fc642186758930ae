package io.gyre.loop;

import io.gyre.loop.internal.Abandonable;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A task with a promise. It is a future itself, so that a rejection handler that drops it can cancel it. */
record SubmittedTask<T extends @Nullable Object>(Callable<T> task, Promise<T> promise)
        implements RunnableFuture<T>, Abandonable {

    static <T extends @Nullable Object> void call(Callable<T> task, Promise<T> promise) {
        if (!promise.isDone()) {
            try {
                promise.succeed(task.call());
            } catch (Throwable e) {
                promise.fail(e);
            }
        }
    }

    @Override
    public void run() {
        call(task, promise);
    }

    @Override
    public void abandon(Throwable cause) {
        promise.fail(cause);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return promise.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean isCancelled() {
        return promise.isCancelled();
    }

    @Override
    public boolean isDone() {
        return promise.isDone();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        return promise.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        return promise.get(timeout, unit);
    }
}
