package io.gyre.loop.internal;

import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import org.jctools.queues.MessagePassingQueue;
import org.jspecify.annotations.Nullable;

/** An unbounded queue that any thread adds to, and one thread at a time takes from. */
interface TaskQueue {
    /** Adds a task. From before it returns, the queue does not count as empty. */
    void add(Runnable task);

    /** The next task. It is null if there is none, or if that one's submitter has not finished adding it. */
    @Nullable
    Runnable poll();

    /** From any thread. */
    int size();

    boolean isEmpty();

    /** A queue that a user has supplied. */
    record Supplied(Queue<Runnable> queue) implements TaskQueue {
        public Supplied {
            if ((queue instanceof BlockingQueue<?> blocking && blocking.remainingCapacity() != Integer.MAX_VALUE)
                    || (queue instanceof MessagePassingQueue<?> passing
                            && passing.capacity() != MessagePassingQueue.UNBOUNDED_CAPACITY)) {
                throw new IllegalArgumentException("a task queue must be unbounded, because writes and closes pass"
                        + " through it: limit tasks with maxPendingTasks");
            }
        }

        @Override
        public void add(Runnable task) {
            queue.add(task);
        }

        @Override
        public @Nullable Runnable poll() {
            return queue.poll();
        }

        @Override
        public int size() {
            return queue.size();
        }

        @Override
        public boolean isEmpty() {
            return queue.isEmpty();
        }
    }
}
