package io.gyre.loop;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A result that comes later, with listeners that run on a loop. It completes once. Any thread may call any method, but
 * {@link #sync()} and {@code get} throw {@link IllegalStateException} rather than wait on a loop, since a loop that
 * waits serves nobody, and may be the very one that has the work to do.
 *
 * <p>{@link #map}, {@link #flatMap}, {@link #recover} and {@link #recoverWith} each make a new future of the same loop.
 * Their function runs as a listener does, so a chain of any length needs no stack, and whatever it throws fails the new
 * future. Cancelling the new future, or timing it out, does the same to the one that it is waiting for, and its
 * function is then never called. A result that had just arrived is dropped by that, so if the result needs closing, as
 * a connection does, call {@link #orTimeout} before these methods and not after them.
 *
 * @param <T> the result's type
 */
public sealed interface LoopFuture<T extends @Nullable Object> extends Future<T> permits Promise {
    /**
     * Waits, and returns the result or throws the cause. An {@link IOException}, a {@link RuntimeException} or an
     * {@link Error} is thrown as it is, with the caller's frames added to the end of its stack trace. Any other, such
     * as the {@link java.util.concurrent.TimeoutException} of {@link #orTimeout}, is thrown inside a
     * {@link java.util.concurrent.CompletionException}.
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
     * @param mayInterruptIfRunning whether to interrupt a {@linkplain EventLoop#blocking blocking call}; a loop is
     *     never interrupted
     */
    @Override
    boolean cancel(boolean mayInterruptIfRunning);

    /**
     * {@return a future that completes as this one does, or with a {@link java.util.concurrent.TimeoutException}} If
     * this one can be cancelled, the timeout fails it too, which calls off its work, and so does cancelling the new
     * one.
     */
    LoopFuture<T> orTimeout(Duration timeout);

    /** {@return a future of the function's value for this one's result} A failure passes through. */
    <U extends @Nullable Object> LoopFuture<U> map(Function<? super T, ? extends U> function);

    /**
     * {@return a future that completes as the one that the function makes from this one's result} That one may belong
     * to any loop. A failure passes through.
     */
    <U extends @Nullable Object> LoopFuture<U> flatMap(Function<? super T, ? extends LoopFuture<? extends U>> function);

    /**
     * {@return a future in which the function's value replaces a failure of the given type} A result, any other failure
     * and a cancellation pass through.
     */
    <X extends Throwable> LoopFuture<T> recover(Class<X> type, Function<? super X, ? extends T> function);

    /** {@return as {@link #recover}, for a function that starts more work, such as another attempt} */
    <X extends Throwable> LoopFuture<T> recoverWith(
            Class<X> type, Function<? super X, ? extends LoopFuture<? extends T>> function);

    /** {@return a JDK future that completes as this one does, on the loop} Cancelling it cancels this one. */
    CompletableFuture<T> toCompletableFuture();
}
