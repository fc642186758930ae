package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.nio.file.FileSystemException;
import org.jspecify.annotations.Nullable;

/** Sends a response's body that is a stream or a file, behind its head. For the connection's loop. */
final class StreamedResponse {
    private final ServerConnection connection;
    private final Body body;
    private final long framing;

    /** Null for a file, which the channel sends by itself. */
    private final @Nullable BodySender<Output> sender;

    /**
     * Opens the body, and sends nothing yet.
     *
     * @throws IllegalStateException if the body cannot be read
     */
    StreamedResponse(ServerConnection connection, Body body, long framing) {
        this.connection = connection;
        this.body = body;
        this.framing = framing;
        sender = body instanceof FileBody
                ? null
                : new BodySender<>(connection.channel(), body, this::frame, connection.clock()::watchWrites);
    }

    private Output frame(Content content) {
        return out -> Wire.writeContent(content, framing == Framing.CHUNKED, out);
    }

    /** The future succeeds once the next response may be written. */
    LoopFuture<@Nullable Void> start() {
        if (body instanceof FileBody file) {
            connection.clock().watchWritesOf(file);
            return file.sendTo(connection.channel());
        }
        return requireNonNull(sender).start();
    }

    /** Whether sending failed because of the body. A failure of the connection is the client's doing. */
    boolean isToBlameFor(Throwable cause) {
        if (body instanceof FileBody) {
            return cause instanceof FileSystemException || cause instanceof EOFException;
        }
        // A channel that has lost its output may still be open, but will never be writable.
        return connection.channel().whenWritable().cause() == null;
    }

    /** Ends a response that cannot be finished, in a way that the client can tell. */
    void cutShort(Throwable cause) {
        if (framing == Framing.UNTIL_CLOSE) {
            connection.abortAfterWrites(cause);
        } else {
            connection.close(cause);
        }
    }

    /** Tells the producer that no more will be sent. */
    void discard(Throwable cause) {
        body.discard(cause);
    }
}
