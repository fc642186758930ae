package io.gyre.loop;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The methods of an executor service that wait, for loops and groups alike. The JDK's would block a loop, and would
 * wait for a simulation in place of driving it.
 */
final class Waits {
    /** How long a thread gets to exit after its loop has ended. Only a slow listener of that end can delay it. */
    static final long JOIN_NANOS = 1_000_000_000;

    private Waits() {}

    static boolean mayJoin() {
        return EventLoop.current() == null;
    }

    static <T extends @Nullable Object> List<Future<T>> invokeAll(
            Supplier<EventLoop> loops, Collection<? extends Callable<T>> tasks, long timeoutNanos)
            throws InterruptedException {
        Promise.refuseToWaitOnLoop();
        List<Promise<T>> promises = new ArrayList<>();
        try {
            EventLoop clock = submitAll(loops, tasks, promises);
            if (clock != null) {
                awaitAll(promises, clock, Math.max(0, timeoutNanos));
            }
            return new ArrayList<>(promises);
        } finally {
            cancelAll(promises);
        }
    }

    private static void awaitAll(List<? extends Promise<?>> promises, EventLoop clock, long timeoutNanos)
            throws InterruptedException {
        long start = clock.nanoTime();
        for (Promise<?> promise : promises) {
            long left = timeoutNanos == Long.MAX_VALUE ? timeoutNanos : timeoutNanos - (clock.nanoTime() - start);
            if (!promise.await(left)) {
                return;
            }
        }
    }

    static <T extends @Nullable Object> T invokeAny(
            Supplier<EventLoop> loops, Collection<? extends Callable<T>> tasks, long timeoutNanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        Promise.refuseToWaitOnLoop();
        List<Promise<T>> promises = new ArrayList<>();
        try {
            EventLoop any = submitAll(loops, tasks, promises);
            if (any == null) {
                throw new IllegalArgumentException("there are no tasks to invoke");
            }
            Promise<T> first = any.newPromise();
            AtomicInteger left = new AtomicInteger(promises.size());
            for (Promise<T> promise : promises) {
                promise.addListener(done -> {
                    if (done.isSuccess() || left.decrementAndGet() == 0) {
                        promise.copyTo(first);
                    }
                });
            }
            return first.get(timeoutNanos, TimeUnit.NANOSECONDS);
        } finally {
            cancelAll(promises);
        }
    }

    static <T extends @Nullable Object> T invokeAny(Supplier<EventLoop> loops, Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(loops, tasks, Long.MAX_VALUE);
        } catch (TimeoutException e) {
            throw new AssertionError("a wait with no limit timed out", e);
        }
    }

    /** Returns one of the loops used, or null if there were no tasks. */
    private static <T extends @Nullable Object> @Nullable EventLoop submitAll(
            Supplier<EventLoop> loops, Collection<? extends Callable<T>> tasks, List<Promise<T>> promises) {
        EventLoop loop = null;
        for (Callable<T> task : tasks) {
            loop = loops.get();
            promises.add((Promise<T>) loop.submit(task));
        }
        return loop;
    }

    private static void cancelAll(List<? extends Future<?>> futures) {
        for (Future<?> future : futures) {
            future.cancel(false);
        }
    }

    /** Waits for the end. An interrupt turns the shutdown into an immediate one, and is kept for the caller. */
    static void untilTerminated(ExecutorService service) {
        boolean interrupted = false;
        for (boolean ended = false; !ended; ) {
            try {
                ended = service.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                service.shutdownNow();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
