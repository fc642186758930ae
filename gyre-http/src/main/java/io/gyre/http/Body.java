package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * What a message carries: bytes, a region of a file, or a stream. Any thread may call any method.
 *
 * <p>Bytes and files can be read and sent any number of times. A stream, which is what a {@link BodyWriter} makes and
 * what a peer's body is, goes to one consumer: give it to another message, or call one of {@link #readAll}, {@link
 * #reader}, {@link #asInputStream} and {@link #discard}. A second consumer gets an {@link IllegalStateException}. A
 * stream flows only as fast as it is read.
 *
 * <p>Futures belong to the loop that received the body, or to its writer's. Bytes and files that you made have no loop,
 * so they use the caller's, and elsewhere only {@link #asInputStream} can read them.
 */
public abstract sealed class Body permits BytesBody, FileBody, StreamBody, PartsBody {
    /** The {@link #length()} of a body whose end will show only when it comes. */
    public static final long UNKNOWN_LENGTH = -1;

    /** No bytes. */
    @SuppressWarnings("ClassInitializationDeadlock") // Only this class's own methods make the first BytesBody.
    public static final Body EMPTY = new BytesBody(Bytes.EMPTY, null);

    Body() {}

    /** {@return a body of these bytes} */
    public static Body of(Bytes bytes) {
        return new BytesBody(requireNonNull(bytes, "bytes"), null);
    }

    /** {@return a body of this text in UTF-8} */
    public static Body of(String text) {
        return of(Bytes.of(text));
    }

    /**
     * {@return a body of a whole file, as long as it is now} This asks the file system for the size.
     *
     * @throws IOException if it is missing, or is not a regular file
     */
    public static Body file(Path file) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
        if (!attributes.isRegularFile()) {
            throw new FileSystemException(file.toString(), null, "not a regular file");
        }
        return file(file, 0, attributes.size());
    }

    /**
     * {@return a body of part of a file, which is sent as {@link io.gyre.channel.Channel#sendFile} sends it} If the
     * file then proves unreadable or too short, the connection is aborted.
     */
    public static Body file(Path file, long offset, long length) {
        if (offset < 0 || length < 0 || offset + length < 0) {
            throw new IllegalArgumentException("a file has no region of " + length + " bytes at " + offset);
        }
        return new FileBody(requireNonNull(file, "file"), offset, length);
    }

    /** {@return the writer of a new stream of unknown length, whose futures belong to a loop} */
    public static BodyWriter writer(EventLoop loop) {
        return writer(loop, UNKNOWN_LENGTH);
    }

    /** {@return the writer of a new stream of exactly this length, or of {@link #UNKNOWN_LENGTH}} */
    public static BodyWriter writer(EventLoop loop, long length) {
        return new BodyWriter(new StreamBody(requireNonNull(loop, "loop"), requireLength(length), HttpLimits.DEFAULT));
    }

    /**
     * {@return a stand-in for a body that passes through the {@linkplain HttpCodecs codecs} as {@link Content} behind
     * its head}
     * It cannot be read.
     *
     * @param length the number of bytes, or {@link #UNKNOWN_LENGTH}
     */
    public static Body inParts(long length) {
        return length == 0 ? PartsBody.NONE : new PartsBody(requireLength(length));
    }

    private static long requireLength(long length) {
        if (length < UNKNOWN_LENGTH) {
            throw new IllegalArgumentException("a body cannot have the length " + length);
        }
        return length;
    }

    /** {@return the number of bytes, or {@link #UNKNOWN_LENGTH}} */
    public abstract long length();

    /** {@return a reader that takes the body a piece at a time} */
    public final BodyReader reader() {
        return reader(loop());
    }

    /** {@return a future of the whole body, as {@link #readAll(int)} with {@link HttpLimits#maxWholeBodyBytes()}} */
    public final LoopFuture<Bytes> readAll() {
        return WholeRead.start(this, "maxWholeBodyBytes", limits().maxWholeBodyBytes());
    }

    /**
     * {@return a future of the whole body} If that is longer than the limit, the future fails with a {@link
     * io.gyre.channel.LimitExceededException}, which a server turns into a 413 if the service fails with it. Cancelling
     * the future discards the rest.
     */
    public final LoopFuture<Bytes> readAll(int maxBytes) {
        if (maxBytes < 0) {
            throw new IllegalArgumentException("maxBytes is negative: " + maxBytes);
        }
        return WholeRead.start(this, "maxBytes", maxBytes);
    }

    /** {@return a stream for blocking code, which must not be on a loop} Closing it discards the rest. */
    public abstract InputStream asInputStream();

    /** {@return the fields that came behind the body} They are empty until all of it has arrived. */
    public Headers trailers() {
        return Headers.EMPTY;
    }

    /** Drops what is left of a stream, and tells its producer. It does nothing to bytes and files. */
    public final void discard() {
        discard(new IOException("the body was discarded"));
    }

    /** Drops what is left of a stream, for a reason that its reader and its producer are given. */
    void discard(Throwable cause) {}

    /** The consumer is gathering the body into one value. */
    void keepsAllThatIsRead() {}

    /** Opens the body. The futures belong to the given loop, unless the body has one of its own. */
    abstract BodyReader reader(EventLoop loop);

    /** The loop for this body's futures. */
    EventLoop loop() {
        EventLoop loop = EventLoop.current();
        if (loop == null) {
            throw new IllegalStateException(this + " belongs to no loop, so off a loop only asInputStream() reads it");
        }
        return loop;
    }

    HttpLimits limits() {
        return HttpLimits.DEFAULT;
    }

    /** {@return the length, never the content} */
    @Override
    public final String toString() {
        return "Body[" + (length() == UNKNOWN_LENGTH ? "unknown length" : length() + " bytes") + "]";
    }
}
