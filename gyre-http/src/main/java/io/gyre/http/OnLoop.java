package io.gyre.http;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/** Brings news from any thread to a connection's loop. */
final class OnLoop {
    private OnLoop() {}

    /**
     * Runs a step now if this is the loop, or else there. It goes as a listener, since those are never rejected, and
     * run in place once the loop has ended.
     */
    static void run(EventLoop loop, Runnable step) {
        if (loop.inEventLoop()) {
            step.run();
        } else {
            Promise<@Nullable Void> now = loop.newPromise();
            now.succeed(null);
            now.addListener(_ -> step.run());
        }
    }
}
