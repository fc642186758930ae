package io.gyre.http;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A reply from blocking code, which may have to wait for a thread. */
final class BlockingReply {
    /** Set by whichever comes first, the call's start or its drop. */
    private final AtomicBoolean decided = new AtomicBoolean();

    private final LoopFuture<Reply> result;

    BlockingReply(EventLoop loop, Callable<? extends Reply> call) {
        result = loop.blocking(() -> {
            if (!decided.compareAndSet(false, true)) {
                throw new CancellationException();
            }
            return call.call();
        });
    }

    LoopFuture<Reply> result() {
        return result;
    }

    /**
     * Takes the call out of the queue, or clients that ask and leave could grow that without bound. One that has begun
     * is left to finish, since its response may have a body whose producer must be told.
     */
    void dropUnlessBegun() {
        if (decided.compareAndSet(false, true)) {
            result.cancel(false);
        }
    }
}
