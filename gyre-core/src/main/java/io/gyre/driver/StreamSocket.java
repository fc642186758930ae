package io.gyre.driver;

import io.gyre.buffer.internal.Segment;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** One end of a TCP or Unix domain connection. Its two directions fail and end independently. */
public interface StreamSocket extends Socket<StreamSocket.Listener> {
    /** What a send returns when it will finish later. */
    long IN_FLIGHT = 0;

    /** What {@link #undeliveredBytes()} returns on a transport that cannot tell. */
    long UNKNOWN = -1;

    /** A stream's events. */
    interface Listener extends Socket.Listener {
        void connected();

        /** The socket is of no more use, but still has to be closed. */
        void connectFailed(IOException cause);

        /** Hands over a segment of the loop's pool, never empty, for the listener to release. */
        void received(Segment data);

        /** Where the input of the next read may go without being received. A driver need not ask, or use it. */
        default @Nullable SpliceTarget spliceTarget() {
            return null;
        }

        /** The peer ended its output. Fires once, after all data, and nothing more is read. */
        void endOfInput();

        /** Fires once, in place of {@link #endOfInput()}. */
        void receiveFailed(IOException cause);

        /** The send in flight has finished, having taken at least one byte and perhaps not all. */
        void sent(long bytes);

        /** The send in flight has finished, having taken nothing. */
        void sendFailed(IOException cause);

        /**
         * The answer to {@link #check()}.
         *
         * @param failure what has broken the connection, such as a reset, if that was found and no other event has
         *     reported it. Input that came before it can still be read, though its end may then look clean. A socket
         *     that is reading meets the failure in a receive instead. NIO cannot find one on a Unix domain socket, or
         *     after {@link #shutdownOutput()}.
         */
        default void checked(@Nullable IOException failure) {}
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

    /** Whether the send in flight was put off for a batch, and so is no sign that the socket is out of room. */
    default boolean isSendDeferred() {
        return false;
    }

    /**
     * Like {@link #send}, for a prefix of a file's region. It fails with {@link java.io.EOFException} if the file ends
     * at or before the position.
     */
    long sendFile(OpenFile file, long position, long bytes) throws IOException;

    /**
     * Has the driver look at the socket now, whatever the kernel has announced, so that a timeout does not blame the
     * peer for a delay on this side. {@code checked} follows in a turn or two, unless the socket is closed or detached
     * first. Before it come the events that the socket was ready for at this call: the outcome of a connect, some of
     * the input or its end if it is reading, and the end of the send in flight if the kernel had finished it. Where
     * {@link #undeliveredBytes()} is unknown, that send is also tried again. Call it again only after the answer.
     */
    void check();

    /**
     * How many of the bytes that sends have taken the kernel still holds, because the peer's system has not
     * acknowledged them; or {@link #UNKNOWN}. The end of output does not count. After a reset the number stays as it
     * was for TCP on Linux, and may elsewhere drop to 0. On a Unix domain socket it measures what the peer has not
     * read, overhead included. It needs an attached socket, and costs a system call.
     */
    long undeliveredBytes();

    /** Whether it may have a {@link SpliceTarget}, or be one. */
    default boolean canSplice() {
        return false;
    }

    /** Ends the output. Call with no send in flight. */
    void shutdownOutput() throws IOException;

    void shutdownInput() throws IOException;

    /** Like {@link #close()}, but drops what the kernel has not sent, and a TCP peer sees a reset. */
    void abort();
}
