package io.gyre.channel;

import io.gyre.connection.FlushMark;
import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/** A request that travels towards the socket behind the writes before it. Only a flush has a mark. */
record Signal(Kind kind, @Nullable FlushMark mark) {
    /** Each kind makes a later signal of an earlier kind pointless, a flush aside. */
    enum Kind {
        FLUSH,
        SHUTDOWN_OUTPUT,
        CLOSE
    }

    static final Signal SHUTDOWN_OUTPUT = new Signal(Kind.SHUTDOWN_OUTPUT, null);
    static final Signal CLOSE = new Signal(Kind.CLOSE, null);

    static Signal flush(Promise<@Nullable Void> sent) {
        return new Signal(Kind.FLUSH, FlushMark.of(sent));
    }

    void fail(Throwable cause) {
        if (mark != null) {
            mark.failed(cause);
        }
    }
}
