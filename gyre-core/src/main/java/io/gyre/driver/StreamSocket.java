package io.gyre.driver;

import io.gyre.buffer.internal.Segment;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** One end of a TCP or Unix domain connection. Its two directions fail and end independently. */
public interface StreamSocket extends Socket<StreamSocket.Listener> {
    /** What a send returns when it will finish later. */
    long IN_FLIGHT = 0;

    /** A stream's events. */
    interface Listener extends Socket.Listener {
        void connected();

        /** The socket is of no more use, but still has to be closed. */
        void connectFailed(IOException cause);

        /** Hands over a segment of the loop's pool, never empty, for the listener to release. */
        void received(Segment data);

        /** The peer ended its output. Fires once, after all data, and nothing more is read. */
        void endOfInput();

        /** Fires once, in place of {@link #endOfInput()}. */
        void receiveFailed(IOException cause);

        /** The send in flight has finished, having taken at least one byte and perhaps not all. */
        void sent(long bytes);

        /** The send in flight has finished, having taken nothing. */
        void sendFailed(IOException cause);
    }

    /**
     * Starts to connect an attached socket to a resolved address. The outcome is always an event, and {@link #close()}
     * cancels it. A request to read waits for it.
     */
    void connect(SocketAddress remote);

    /** Null until connected. For an accepted socket it is known even if the peer has since reset, where that can be. */
    @Nullable
    SocketAddress remoteAddress() throws IOException;

    /**
     * Sends a prefix of the {@code bytes} (at least one) that start at {@code first} and follow its {@code next} links.
     * All of them are in native segments, none empty. The driver changes no segment. While the send is in flight the
     * caller keeps these bytes and links as they are, though it may append.
     *
     * @return how many bytes were taken at once, or {@link #IN_FLIGHT}
     */
    long send(Segment first, long bytes) throws IOException;

    /** Like {@link #send}, but never put off for a batch: it is in flight only if the socket has no room. */
    default long sendNow(Segment first, long bytes) throws IOException {
        return send(first, bytes);
    }

    /**
     * Like {@link #send}, for a prefix of a file's region. It fails with {@link java.io.EOFException} if the file ends
     * at or before the position.
     */
    long sendFile(OpenFile file, long position, long bytes) throws IOException;

    /** Ends the output. Call with no send in flight. */
    void shutdownOutput() throws IOException;

    void shutdownInput() throws IOException;

    /** Like {@link #close()}, but drops what the kernel has not sent, and a TCP peer sees a reset. */
    void abort();
}
