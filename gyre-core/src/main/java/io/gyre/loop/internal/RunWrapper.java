package io.gyre.loop.internal;

import io.gyre.loop.EventLoop;

/** Surrounds a loop's whole run, on its thread. */
@FunctionalInterface
public interface RunWrapper {
    /** Calls {@code body} once, which returns when the loop has done its last work. */
    void run(EventLoop loop, Runnable body);
}
