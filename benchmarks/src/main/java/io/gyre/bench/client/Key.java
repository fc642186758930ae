package io.gyre.bench.client;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One key of one Redis client. Each reply is checked against the key's value. */
interface Key {
    /** Sends a GET, and tells the listener, on the client's loop, whether the reply was right or why there was none. */
    void get(BiConsumer<Boolean, @Nullable Throwable> listener);

    /** Sends a GET, waits, and returns whether the reply was right. */
    boolean getAndWait() throws Exception;
}
