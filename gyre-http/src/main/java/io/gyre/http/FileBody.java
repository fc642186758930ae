package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A body that is a region of a file. Reading it opens the file for each piece, so a forgotten reader leaks nothing. */
final class FileBody extends Body {
    private static final int PIECE_BYTES = 256 * 1024;

    private final Path file;
    private final long offset;
    private final long length;

    FileBody(Path file, long offset, long length) {
        this.file = file;
        this.offset = offset;
        this.length = length;
    }

    LoopFuture<@Nullable Void> sendTo(Channel<?> channel) {
        return channel.sendFile(file, offset, length);
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public InputStream asInputStream() {
        AtomicLong position = new AtomicLong();
        return new BodyInput(this, () -> {
            Bytes piece = pieceAt(position.get());
            position.addAndGet(piece == null ? 0 : piece.size());
            return piece;
        });
    }

    @Override
    BodyReader reader(EventLoop loop) {
        return new BodyReader(this, new Pieces(loop));
    }

    /** The position moves only past a piece that was handed over, so a cancelled read loses nothing. */
    private final class Pieces implements Supplier<LoopFuture<@Nullable Bytes>> {
        private final EventLoop loop;
        private long position;
        private @Nullable LoopFuture<@Nullable Bytes> last;

        Pieces(EventLoop loop) {
            this.loop = loop;
        }

        @Override
        public synchronized LoopFuture<@Nullable Bytes> get() {
            if (last != null && !last.isDone()) {
                throw BodyReader.stillReading();
            }
            Bytes taken = last != null && last.isSuccess() ? last.resultNow() : null;
            position += taken == null ? 0 : taken.size();
            long from = position;
            last = loop.<@Nullable Bytes>blocking(() -> pieceAt(from));
            return last;
        }
    }

    private @Nullable Bytes pieceAt(long position) throws IOException {
        if (position == length) {
            return null;
        }
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(offset + position);
            Bytes piece = Bytes.readFrom(in, (int) Math.min(length - position, PIECE_BYTES));
            if (piece.isEmpty()) {
                throw new EOFException(file + " was cut short at byte " + (offset + position));
            }
            return piece;
        }
    }
}
