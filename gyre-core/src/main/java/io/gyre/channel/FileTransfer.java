package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.driver.OpenFile;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.transport.socket.Arguments;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A region of a file on its way out: whole into the write queue, or in chunks through stages that must see it. */
final class FileTransfer {
    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int CHUNKS_AT_A_TIME = 4;

    private final Path path;
    private final Promise<@Nullable Void> sent;
    private long position;
    private long remaining;
    private @Nullable OpenFile direct;

    /** Not a FileChannel, which an interrupt of the loop would close. */
    private @Nullable RandomAccessFile chunked;

    private byte @Nullable [] chunk;

    /** Where it starts in the write queue's stream. */
    long queuedAt;

    FileTransfer(Path path, long offset, long length, Promise<@Nullable Void> sent) {
        if (offset < 0 || length < 0 || offset + length < 0) {
            throw new IllegalArgumentException("not a region of a file: offset " + offset + ", length " + length);
        }
        this.path = requireNonNull(path, "file");
        this.sent = sent;
        position = offset;
        remaining = length;
    }

    LoopFuture<@Nullable Void> future() {
        return sent;
    }

    long remaining() {
        return remaining;
    }

    /** Does what can be done now, and returns whether the writes after it may go on. */
    boolean proceed(Connection connection) {
        Node entry = entry(connection);
        for (Node node = connection.top(); node != entry; node = node.below()) {
            if (node instanceof StageNode stage) {
                stage.flush();
                if (stage.isHolding()) {
                    return false;
                }
            }
        }
        try {
            if (entry == connection.wire) {
                connection.queue.add(this);
            } else if (remaining > 0 && !feed(connection, entry)) {
                return false;
            }
        } catch (IOException e) {
            fail(e);
            // As when it is sent directly: what came before goes to the system, and a reset follows.
            connection.ownExtras().mustReset = true;
            connection.loseOutput(e);
            connection.close(e);
            return true;
        }
        entry.signal(new Signal(Signal.Kind.FLUSH, sent));
        return true;
    }

    /** The last node known to take the stream's bytes: one below the first encoder, or the last byte filter. */
    private static Node entry(Connection connection) {
        Node entry = connection.wire;
        Node lastStage = connection.wire;
        for (Node node = connection.wire.above; node != null; node = node.above) {
            if (node instanceof CodecNode codec && codec.encodes()) {
                return lastStage;
            }
            if (node instanceof StageNode stage) {
                lastStage = stage;
                entry = stage.filtersBytes() ? stage : entry;
            }
        }
        return entry;
    }

    private boolean feed(Connection connection, Node entry) throws IOException {
        if (chunked == null || chunk == null) {
            Arguments.checkSendable(path);
            chunk = new byte[(int) Math.min(remaining, CHUNK_BYTES)];
            chunked = new RandomAccessFile(path.toFile(), "r");
            requireSize(chunked.length());
            chunked.seek(position);
        }
        for (int count = 0; remaining > 0; count++) {
            if (count == CHUNKS_AT_A_TIME || connection.flow.memoryBytes() > connection.limits.lowWaterMark()) {
                connection.core.requestFlush(connection);
                return false;
            }
            int read = chunked.read(chunk, 0, (int) Math.min(remaining, chunk.length));
            if (read < 0) {
                throw tooShort(chunked.length());
            }
            position += read;
            remaining -= read;
            Buffer out = entry.sink().write(chunk, 0, read);
            entry.write(out);
        }
        close();
        return true;
    }

    /** Sends from the file itself, which is opened only now: a queue of many files holds one descriptor. */
    long send(Connection connection, StreamSocket socket) throws IOException {
        if (direct == null) {
            direct = connection.core.driver().openFile(path);
            requireSize(direct.size());
        }
        return socket.sendFile(direct, position, remaining);
    }

    void advance(long bytes) {
        position += bytes;
        remaining -= bytes;
        if (remaining == 0) {
            close();
        }
    }

    private void requireSize(long size) throws EOFException {
        if (position + remaining > size) {
            throw tooShort(size);
        }
    }

    private EOFException tooShort(long size) {
        return new EOFException(
                path + " has " + size + " bytes, but the region to send ends at " + (position + remaining));
    }

    void fail(Throwable cause) {
        close();
        sent.fail(cause);
    }

    private void close() {
        if (direct != null) {
            direct.close();
            direct = null;
        }
        try {
            if (chunked != null) {
                chunked.close();
            }
        } catch (IOException ignored) {
            // It was only read, so nothing is lost.
        }
    }
}
