package io.gyre.channel;

import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/** A request that travels towards the socket behind the writes before it. Only a flush has a promise. */
record Signal(Kind kind, @Nullable Promise<@Nullable Void> promise) {
    enum Kind {
        FLUSH,
        SHUTDOWN_OUTPUT,
        CLOSE
    }

    void fail(Throwable cause) {
        if (promise != null) {
            promise.fail(cause);
        }
    }
}
