package io.gyre.channel;

import io.gyre.connection.Connection;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait in front of a node. They are on the heap, and count against the group's limit by estimate.
 * Nearly every message waits alone, and only until the callback that delivered it returns. So the first has a field to
 * itself, and is weighed only if somebody asks.
 */
final class WaitingMessages {
    private final Connection connection;
    private @Nullable Object first;
    private @Nullable ArrayDeque<Object> rest;
    private long restBytes;
    private long charged;

    WaitingMessages(Connection connection) {
        this.connection = connection;
    }

    boolean isEmpty() {
        return first == null;
    }

    void add(Object message) {
        if (first == null) {
            first = message;
            return;
        }
        if (rest == null) {
            rest = new ArrayDeque<>(2);
        }
        restBytes += estimate(message);
        rest.add(message);
    }

    /** Moves another node's messages behind these. */
    void takeAll(WaitingMessages later) {
        for (Object message = later.poll(); message != null; message = later.poll()) {
            add(message);
        }
        later.clear();
    }

    @Nullable
    Object poll() {
        Object message = first;
        if (message != null) {
            first = null;
            if (rest != null && !rest.isEmpty()) {
                first = rest.remove();
                // Starting afresh keeps an error from adding up, as when a message has changed its size while it
                // waited.
                restBytes = rest.isEmpty() ? 0 : Math.max(0, restBytes - estimate(first));
            }
        }
        return message;
    }

    void clear() {
        first = null;
        rest = null;
        restBytes = 0;
        charge();
    }

    /** Brings the group's count up to date. Most messages are gone by the end of a batch, and never touch it. */
    void charge() {
        long bytes = bytes();
        if (bytes != charged) {
            connection.pool().chargeOther(bytes - charged);
            charged = bytes;
        }
    }

    /** Leaves the count of a loop that the connection is leaving. The next {@link #charge()} enters the new loop's. */
    void discharge() {
        connection.pool().chargeOther(-charged);
        charged = 0;
    }

    long bytes() {
        return first == null ? 0 : estimate(first) + restBytes;
    }

    private static long estimate(Object message) {
        return Messages.estimate(message, Messages.GUESSED_BYTES);
    }
}
