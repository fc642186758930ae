package io.gyre.channel;

import java.net.SocketAddress;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The state that most connections never need, kept apart so that an idle one does not pay for it. Read it through
 * {@link Connection#extras}, and change it through {@link Connection#ownExtras()}.
 */
final class Extras {
    /** Shared by all the connections that have none, and never changed. */
    static final Extras NONE = new Extras(0);

    // On the loop.

    @Nullable
    Timers timers;

    @Nullable
    Closer closer;

    /** The bytes that stages have declared they hold. */
    long held;

    /** Input that an edit of the pipeline has yet to move. */
    @Nullable
    Runnable moves;

    /** A fault in the input that waits behind earlier messages. */
    @Nullable
    BadInput badInput;

    /** See {@link ReadAhead}. */
    long readAhead;

    /** Whether the close must end in a reset, since a file was cut short. */
    boolean mustReset;

    long lastReceived;
    long lastSent;

    /** When it opened, if there was a Flight Recorder to tell. */
    OptionalLong opened = OptionalLong.empty();

    // For any thread.

    volatile @Nullable SocketAddress remote;
    private @Nullable Map<AttributeKey<?>, Object> attributes;
    volatile @Nullable Futures futures;
    volatile @Nullable Throwable cause;

    /** The part of the write queue that is in files, for other threads. */
    volatile long publishedFiles;

    /** Whether an offloaded callback has the raw input, and may yet give some back. */
    volatile boolean inputLent;

    volatile boolean pausedWhileLent;

    /** Whether somebody found the channel not writable, and may be waiting to hear that it is. */
    volatile boolean toldToWait;

    Extras(long lastTraffic) {
        lastReceived = lastTraffic;
        lastSent = lastTraffic;
    }

    Timers timers(Connection connection) {
        if (timers == null) {
            timers = new Timers(connection);
        }
        return timers;
    }

    synchronized Futures futures() {
        if (futures == null) {
            futures = new Futures();
        }
        return futures;
    }

    synchronized Map<AttributeKey<?>, Object> attributes() {
        if (attributes == null) {
            attributes = new ConcurrentHashMap<>(2);
        }
        return attributes;
    }
}
