package io.gyre.transport.readiness;

import io.gyre.transport.socket.RawSocket;
import java.io.IOException;

/**
 * Waits for sockets to become ready. It may report a state for as long as it lasts, or only when it begins: the driver
 * remembers each report until a call on the socket proves it stale. A false report costs one such call.
 */
public interface Poller {
    /** A receive or an accept would not block. */
    int READABLE = 1;

    /** A send would not block. */
    int WRITABLE = 2;

    /** A short receive does not show that the socket is drained: its end, an error or an urgent mark may follow. */
    int READ_UNTIL_EMPTY = 4;

    /** An interest only: the outcome of a connect, which is reported as {@link #WRITABLE}. */
    int CONNECTING = 8;

    /** Receives the reports of a poll. It must not call the poller. */
    interface Sink {
        void ready(long token, int events);
    }

    /** Runs on the loop, before any call but {@link #wakeUp()} and {@link #close()}. */
    void start() throws IOException;

    /** Watches a socket until it is closed or deregistered. Tokens are not negative. */
    void register(RawSocket socket, long token, boolean writes) throws IOException;

    /** Says what the driver waits for, at first nothing. Only a level-triggered poller needs to know. */
    default void interest(RawSocket socket, int events) {}

    /** Stops watching a socket that stays open. Like a close, this may take until the end of the next poll. */
    void deregister(RawSocket socket);

    /** Waits as {@link io.gyre.driver.Driver#await} does. */
    void poll(long timeoutNanos, Sink sink) throws IOException;

    /** Any thread, at any time. */
    void wakeUp();

    default long rebuilds() {
        return 0;
    }

    /** Runs on the loop, or anywhere if it never started. */
    void close();
}
