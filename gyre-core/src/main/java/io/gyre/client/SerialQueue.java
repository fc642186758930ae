package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs tasks from any thread on one loop, in order, and never refuses one. Once the loop has ended they run on their
 * submitters' threads, still one at a time, so whatever they were to complete is completed even then.
 */
final class SerialQueue {
    private final EventLoop loop;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

    /** The tasks that have not finished. Whoever raises it from zero has them run. */
    private final AtomicInteger unfinished = new AtomicInteger();

    SerialQueue(EventLoop loop) {
        this.loop = loop;
    }

    EventLoop loop() {
        return loop;
    }

    /** Whether the caller may do a task's work in place: it is on the loop, and would overtake nothing. */
    boolean isClear() {
        return loop.inEventLoop() && unfinished.get() == 0;
    }

    void execute(Runnable task) {
        tasks.add(task);
        if (unfinished.getAndIncrement() == 0) {
            scheduleBatch();
        }
    }

    /** Runs a task after a delay, unless the loop ends first. A task that is already due may run though cancelled. */
    Future<?> schedule(Runnable task, long delayNanos) {
        try {
            return loop.schedule(() -> execute(task), delayNanos, TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException loopIsEnding) {
            return CompletableFuture.failedFuture(loopIsEnding);
        }
    }

    // A listener, unlike a task, passes maxPendingTasks and runs even after the loop's end.
    private void scheduleBatch() {
        Promise<Boolean> trigger = loop.newPromise();
        trigger.succeed(true);
        trigger.addListener(_ -> runBatch());
    }

    /** Tasks that arrive meanwhile wait for another batch, so that busy submitters cannot hold the loop. */
    private void runBatch() {
        int batch = unfinished.get();
        int started = 0;
        try {
            while (started < batch) {
                started++;
                requireNonNull(tasks.poll()).run();
            }
        } finally {
            if (unfinished.addAndGet(-started) > 0) {
                scheduleBatch();
            }
        }
    }
}
