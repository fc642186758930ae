package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes futures from other futures. Each step is a listener, and so a task of its own that starts on an empty stack.
 */
final class Futures {
    private Futures() {}

    /** A future that the step completes from the source's result. */
    static <T extends @Nullable Object, U extends @Nullable Object> LoopFuture<U> onSuccess(
            Promise<T> source, BiConsumer<T, Promise<U>> step) {
        return Futures.<U>after(source, next -> {
            Throwable cause = source.cause();
            if (cause == null) {
                step.accept(source.resultNow(), next);
            } else {
                next.fail(cause);
            }
        });
    }

    /** A future that the step completes from the source's failure, if that is of the type. */
    static <T extends @Nullable Object, X extends Throwable> LoopFuture<T> onFailure(
            Promise<T> source, Class<X> type, BiConsumer<X, Promise<T>> step) {
        Objects.requireNonNull(type, "type");
        return Futures.<T>after(source, next -> {
            Throwable cause = source.cause();
            // Recovering from a cancellation would start again the work that somebody has just stopped.
            if (type.isInstance(cause) && !source.isCancelled()) {
                step.accept(type.cast(cause), next);
            } else {
                source.copyTo(next);
            }
        });
    }

    private static <U extends @Nullable Object> LoopFuture<U> after(Promise<?> source, Consumer<Promise<U>> step) {
        Promise<U> next = source.<U>newSibling();
        next.waitFor(List.of(source));
        source.addListener(_ -> {
            if (!next.isDone()) {
                try {
                    step.accept(next);
                } catch (Throwable e) {
                    next.fail(e);
                }
            }
        });
        return next;
    }

    /** Has a promise complete as the source does. */
    static <T extends @Nullable Object> void follow(LoopFuture<? extends T> source, Promise<T> follower) {
        Objects.requireNonNull(source, "the function returned null in place of a future");
        follower.waitFor(List.of(source));
        source.addListener(_ -> ((Promise<? extends T>) source).copyTo(follower));
    }

    static <T extends @Nullable Object> LoopFuture<List<T>> allOf(
            LoopCore core, List<? extends LoopFuture<? extends T>> sources) {
        Promise<List<T>> all = new Promise<>(core);
        if (sources.isEmpty()) {
            all.succeed(List.of());
        }
        all.waitFor(sources);
        // Atomic, because each source calls the listener on its own loop.
        AtomicInteger unfinished = new AtomicInteger(sources.size());
        Consumer<LoopFuture<?>> listener = source -> {
            Throwable cause = source.cause();
            if (cause != null) {
                all.fail(cause);
            } else if (unfinished.decrementAndGet() == 0) {
                List<T> results = new ArrayList<>(sources.size());
                sources.forEach(each -> results.add(each.resultNow()));
                all.succeed(Collections.unmodifiableList(results));
            }
        };
        sources.forEach(source -> source.addListener(listener));
        return all;
    }
}
