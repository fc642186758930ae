package io.gyre.driver;

import java.io.IOException;
import java.net.SocketAddress;

/** A socket that accepts connections. Where the system would make a restart wait, it has {@code SO_REUSEADDR} on. */
public interface ListeningSocket extends Socket<ListeningSocket.Listener> {
    /** The backlog that stands for the system's maximum. */
    int MAX_BACKLOG = Integer.MAX_VALUE;

    /** A listening socket's events. */
    interface Listener extends Socket.Listener {
        /** Hands over a connected socket that has no loop yet. If this throws, the driver aborts that socket. */
        void accepted(StreamSocket socket);

        /**
         * Accepting failed for a reason that a retry at once would meet again, such as a lack of descriptors. The
         * driver has stopped accepting until the next {@code setReading(true)}.
         */
        void acceptFailed(IOException cause);
    }

    /** Binds and listens. {@link #bind} is this with {@link #MAX_BACKLOG}. */
    void listen(SocketAddress local, int backlog) throws IOException;

    @Override
    default void bind(SocketAddress local) throws IOException {
        listen(local, MAX_BACKLOG);
    }
}
