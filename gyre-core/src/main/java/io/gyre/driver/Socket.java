package io.gyre.driver;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * What every kind of socket can do.
 *
 * @param <L> who gets its events
 */
public interface Socket<L extends Socket.Listener> {
    /** The events that every socket has. */
    interface Listener {
        /** The last event: the descriptor is free, and the driver holds no memory of this socket's. */
        void closed();

        /** The last event after {@link #detach()}: the socket may now be attached again, to any loop. */
        default void detached() {}

        /**
         * Something that no other event describes was thrown while the driver served this socket: an allocation failed,
         * say, or this listener threw. The driver then aborts the socket, and {@code closed} follows. A listening
         * socket gets {@code acceptFailed} instead, and stays open.
         */
        default void failed(Throwable cause) {
            System.getLogger("io.gyre.transport").log(System.Logger.Level.WARNING, "A socket was aborted", cause);
        }
    }

    /**
     * Sets an option, with the meaning that the JDK gives it.
     *
     * @throws UnsupportedOperationException naming the option and the transport, if this socket lacks it
     */
    <T> void setOption(SocketOption<T> option, T value) throws IOException;

    <T> T getOption(SocketOption<T> option) throws IOException;

    void bind(SocketAddress local) throws IOException;

    /** Null while unbound. It may cost a system call. */
    @Nullable
    SocketAddress localAddress() throws IOException;

    /**
     * The number of a listening or UDP socket's descriptor, for the caller to copy. From now on the socket may outlive
     * its close, so that leaves a Unix domain listener's file in place.
     */
    default int share() throws IOException {
        throw new UnsupportedOperationException("this transport has no descriptors");
    }

    /**
     * Gives the socket to a driver of the network that opened it. Call on that driver's loop. It starts not reading.
     */
    void attach(Driver driver, L listener) throws IOException;

    /** Starts or stops the standing request to read, or to accept. Cheap, and harmless to repeat. */
    void setReading(boolean reading);

    /**
     * Leaves the loop. What the kernel had already completed is still reported, and then {@code detached}. A send that
     * was in flight and got no event by then has sent nothing.
     */
    void detach();

    /**
     * Abandons whatever is in flight and closes, without blocking. An attached socket then fires {@code closed} and
     * nothing else; one with no loop is closed on return. Later calls do nothing.
     */
    void close();
}
