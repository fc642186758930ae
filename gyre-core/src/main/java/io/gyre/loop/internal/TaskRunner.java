package io.gyre.loop.internal;

/** As much of a loop as it takes to hand work to it. Any thread may call it. */
public interface TaskRunner {
    /** Whether this loop is the one running on the calling thread. */
    boolean inLoop();

    /** Queues a task. Returns false if it will never run. */
    boolean post(Runnable task);
}
