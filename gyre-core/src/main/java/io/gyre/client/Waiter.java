package io.gyre.client;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import org.jspecify.annotations.Nullable;

/** A call or a borrower that needs a connection. A pool serves it or fails it, unless it is cancelled first. */
interface Waiter<C> {
    /** How much of a connection's capacity it takes: 1 for a call, and all of it for a borrower. */
    int weight();

    /** The loop that it came from, or null if it came from another thread. */
    @Nullable
    EventLoop caller();

    long deadline();

    /** The future that its user holds, and may cancel. */
    LoopFuture<?> future();

    /** Tells it when its wait ended. One that is served at once is not told. */
    default void leaveQueue(long now) {}

    /** Hands it a connection on which its weight has been reserved. It must release that, even if it was cancelled. */
    void serve(Pooled<C> connection);

    void fail(ClientException.Reason reason, String message, @Nullable Throwable cause);
}
