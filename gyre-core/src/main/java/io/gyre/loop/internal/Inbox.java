package io.gyre.loop.internal;

import io.gyre.driver.Driver;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * A loop's task queue, with the two handshakes around it. Both work the same way: each side writes, then reads what the
 * other writes, so at least one sees the other. A submitter's write is the queue's own atomic insertion, so the
 * handshakes cost it no further atomic operation.
 *
 * <ul>
 *   <li>Sleep: the loop says that it sleeps and looks at the queue; a submitter queues and looks whether it sleeps.
 *   <li>Seal: the loop closes and drains the queue; a submitter queues and looks whether it has closed.
 * </ul>
 */
final class Inbox {
    private static final int CHUNK = 1024;
    private static final AtomicIntegerFieldUpdater<Inbox> ASLEEP =
            AtomicIntegerFieldUpdater.newUpdater(Inbox.class, "asleep");

    private final TaskQueue queue;
    private final Driver driver;
    private volatile int asleep;
    private volatile boolean sealed;

    /** Tasks that were queued too late, until their submitters take them back. Guarded by this. */
    private final List<Runnable> tooLate = new ArrayList<>();

    Inbox(TaskQueue queue, Driver driver) {
        this.queue = queue;
        this.driver = driver;
    }

    static TaskQueue defaultQueue() {
        return new ChunkedTaskQueue(CHUNK);
    }

    /** From any thread. Returns true if the loop will get the task, and false if it never will. */
    boolean offer(Runnable task, boolean wake) {
        if (sealed) {
            return false;
        }
        queue.add(task);
        if (sealed) {
            return !takeBack(task);
        }
        if (wake && asleep == 1 && ASLEEP.compareAndSet(this, 1, 0)) {
            driver.wakeUp();
        }
        return true;
    }

    /** Returns whether the task missed the drain in {@link #seal()}. That holds the same lock, so it has finished. */
    private synchronized boolean takeBack(Runnable task) {
        drainTo(tooLate);
        for (int i = 0; i < tooLate.size(); i++) {
            if (tooLate.get(i) == task) {
                tooLate.remove(i);
                return true;
            }
        }
        return false;
    }

    /**
     * The next task. It may miss one that is being added, rather than wait for a submitter that has been descheduled.
     */
    @Nullable
    Runnable poll() {
        return queue.poll();
    }

    boolean isEmpty() {
        return queue.isEmpty();
    }

    /** From any thread. */
    int size() {
        return queue.size();
    }

    /** Returns whether the loop may sleep. If so, the next submitter wakes it, until {@link #awake()}. */
    boolean trySleep() {
        asleep = 1;
        if (queue.isEmpty()) {
            return true;
        }
        awake();
        return false;
    }

    void awake() {
        ASLEEP.lazySet(this, 0);
    }

    /** Refuses tasks from now on, and returns those that were accepted and not yet polled. Call it once. */
    synchronized List<Runnable> seal() {
        sealed = true;
        List<Runnable> accepted = new ArrayList<>();
        drainTo(accepted);
        return accepted;
    }

    @SuppressWarnings("ThreadPriorityCheck") // The submitter that it waits for may need this processor.
    private void drainTo(List<Runnable> tasks) {
        while (!queue.isEmpty()) {
            Runnable task = queue.poll();
            if (task != null) {
                tasks.add(task);
            } else {
                // A submitter has its place in the queue, and is about to fill it.
                Thread.yield();
            }
        }
    }
}
