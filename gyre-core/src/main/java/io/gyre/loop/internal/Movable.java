package io.gyre.loop.internal;

/** Something that moves between loops, and takes its futures' listeners with it. Any thread may call it. */
public interface Movable {
    /** The loop that it is on, or one of the two that it is between. */
    LoopCore currentCore();

    /** Queues a task for whichever loop it is on when the task's turn comes. Returns false if that loop has ended. */
    boolean post(Runnable task);
}
