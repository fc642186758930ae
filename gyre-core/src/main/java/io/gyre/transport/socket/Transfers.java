package io.gyre.transport.socket;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.OpenFile;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.driver.SpliceTarget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One loop's calls that move data, with the working memory they need. On non-blocking sockets none of them waits. */
public interface Transfers extends AutoCloseable {
    /** What a receive returns at the end of input. */
    int END = -1;

    /** The most segments that one send gathers: {@code IOV_MAX} on Linux and macOS. */
    int MAX_GATHER = 1024;

    /** The most that one send takes of a file, so that a fast peer cannot hold the loop. */
    int MAX_FILE_CHUNK = 2 * 1024 * 1024;

    /** The longest payload that UDP can describe. */
    int MAX_DATAGRAM = 65_535;

    /** The next connection, or null if none waits. */
    @Nullable
    RawSocket accept(RawSocket listening) throws IOException;

    /** Appends to the segment, and returns how many bytes: 0 if none has arrived, or {@link #END}. */
    int receive(RawSocket stream, Segment into) throws IOException;

    /**
     * Passes one read to the target inside the kernel, and hands over a segment of what the target does not take at once.
     * Both sockets must be able to splice. Unlike a short receive, a splice never shows that the socket has no more.
     *
     * @return false if nothing was read, and a receive must then find out why: a splice also stops at urgent data
     */
    default boolean splice(RawSocket stream, SpliceTarget target, Consumer<Segment> refused) throws IOException {
        return false;
    }

    /** Like {@link #receive}, but releases the segment unless bytes arrived in it, whatever is thrown. */
    default int receiveOrRelease(RawSocket stream, Segment into) throws IOException {
        int count = 0;
        try {
            count = receive(stream, into);
            return count;
        } finally {
            if (count <= 0) {
                into.release();
            }
        }
    }

    /** Returns how many of the bytes that start at {@code first} were taken: 0 if there is no room. */
    long send(RawSocket stream, Segment first, long bytes) throws IOException;

    /**
     * What has broken a connected stream, or null if nothing has or a receive or a send has already thrown it. It
     * consumes no input, and it finds each failure once.
     */
    @Nullable
    IOException takeFailure(RawSocket stream);

    /** As {@link io.gyre.driver.StreamSocket#undeliveredBytes()}, for a connected stream. */
    long undeliveredBytes(RawSocket stream);

    OpenFile openFile(Path path) throws IOException;

    /** Returns how many bytes were taken: 0 if there is no room. */
    long sendFile(RawSocket stream, OpenFile file, long position, long bytes) throws IOException;

    /** Adds one batch of datagrams, each cut to the limit, to the list. Returns whether more may be waiting. */
    boolean receivePackets(RawSocket socket, int limit, List<Arrival> into) throws IOException;

    /** Returns how many datagrams were taken: 0 if there is no room. It throws only if the first one failed. */
    int sendPackets(RawSocket socket, List<Packet> packets) throws IOException;

    /** Frees the working memory. */
    @Override
    void close();
}
