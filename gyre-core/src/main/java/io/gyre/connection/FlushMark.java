package io.gyre.connection;

import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/** Somebody who waits until the kernel has taken everything up to one place in the output. One method is called. */
public interface FlushMark {
    void reached();

    void failed(Throwable cause);

    /** A mark that completes a promise. */
    static FlushMark of(Promise<@Nullable Void> sent) {
        return new FlushMark() {
            @Override
            public void reached() {
                sent.succeed(null);
            }

            @Override
            public void failed(Throwable cause) {
                sent.fail(cause);
            }
        };
    }
}
