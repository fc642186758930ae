package io.gyre.channel;

import io.gyre.connection.Connection;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The messages that wait in front of a node. They are on the heap, and count against the group's limit by estimate. */
final class WaitingMessages {
    private final ArrayDeque<Object> messages = new ArrayDeque<>(2);
    private final Connection connection;
    private long bytes;
    private long charged;

    WaitingMessages(Connection connection) {
        this.connection = connection;
    }

    boolean isEmpty() {
        return messages.isEmpty();
    }

    void add(Object message) {
        bytes += Messages.estimate(message, Messages.GUESSED_BYTES);
        messages.add(message);
    }

    /** Moves another node's messages behind these. */
    void takeAll(WaitingMessages later) {
        messages.addAll(later.messages);
        bytes += later.bytes;
        later.clear();
    }

    @Nullable
    Object poll() {
        Object message = messages.poll();
        // Starting afresh keeps an error from adding up, as when a message has changed its size while it waited.
        bytes = message == null || messages.isEmpty()
                ? 0
                : Math.max(0, bytes - Messages.estimate(message, Messages.GUESSED_BYTES));
        return message;
    }

    void clear() {
        messages.clear();
        bytes = 0;
        charge();
    }

    /** Brings the group's count up to date. Most messages are gone by the end of a batch, and never touch it. */
    void charge() {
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
        return bytes;
    }
}
