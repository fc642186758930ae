package io.gyre.loop;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A result that comes later, with listeners that run on a loop. It completes once. Any thread may call any method, but
 * {@link #sync()} and {@code get} throw {@link IllegalStateException} rather than wait on a loop, since a loop that waits
 * serves nobody, and may be the very one that has the work to do.
 *
 * @param <T> the result's type
 */
public sealed interface LoopFuture<T extends @Nullable Object> extends Future<T> permits Promise {
    /**
     * Waits, and returns the result or throws the cause. An {@link IOException}, a {@link RuntimeException} or an
     * {@link Error} is thrown as it is, and any other inside a {@link java.util.concurrent.CompletionException}.
     *
     * @throws IllegalStateException if this is unfinished and the caller is on a loop
     */
    T sync() throws IOException, InterruptedException;

    /**
     * Adds a listener, and returns this future. Listeners run once and in order, on the future's loop, and never inside
     * the call that adds them or completes the future. Once the loop has ended they run on the caller's thread instead.
     */
    LoopFuture<T> addListener(Consumer<? super LoopFuture<T>> listener);

    /** {@return whether this has completed with a result} */
    boolean isSuccess();

    /** {@return why this failed or was cancelled, or null if it has not} */
    @Nullable
    Throwable cause();

    /**
     * Cancels this, unless it is complete or stands for something that cannot be called off, such as a loop's end.
     *
     * @param mayInterruptIfRunning whether to interrupt a {@linkplain EventLoop#blocking blocking call}; a loop is never
     *     interrupted
     */
    @Override
    boolean cancel(boolean mayInterruptIfRunning);

    /**
     * {@return a future that completes as this one does, or with a {@link java.util.concurrent.TimeoutException}} If this
     * one can be cancelled, the timeout fails it too, which calls off its work, and so does cancelling the new one.
     */
    LoopFuture<T> orTimeout(Duration timeout);

    /** {@return a JDK future that completes as this one does, on the loop} Cancelling it cancels this one. */
    CompletableFuture<T> toCompletableFuture();
}
