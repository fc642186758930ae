package io.gyre.loop;

/** Decides what becomes of a task that finds its loop's bound on pending tasks reached. */
@FunctionalInterface
public interface RejectionHandler {
    /**
     * Called on the submitter's thread, which gets whatever this throws. The loop has not taken the task. A task from
     * {@code submit} is also a {@link java.util.concurrent.Future}: cancel it if you drop it, or its caller waits for
     * ever.
     */
    void rejected(Runnable task, EventLoop loop);
}
