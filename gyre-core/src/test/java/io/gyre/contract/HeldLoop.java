package io.gyre.contract;

import io.gyre.loop.EventLoop;
import java.util.concurrent.CompletableFuture;

/** Keeps a loop inside a task until it is closed, so that a test decides what the loop finds next. */
public final class HeldLoop implements AutoCloseable {
    private final CompletableFuture<Runnable> released = new CompletableFuture<>();

    public HeldLoop(EventLoop loop) {
        var held = new CompletableFuture<Boolean>();
        loop.execute(() -> {
            held.complete(true);
            released.join().run();
        });
        held.join();
    }

    /** Lets the task go on, with a last step to run before it ends. */
    public void releaseWith(Runnable step) {
        released.complete(step);
    }

    @Override
    public void close() {
        releaseWith(() -> {});
    }
}
