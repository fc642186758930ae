package io.gyre.http;

import io.gyre.buffer.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A body as blocking code reads it. */
final class BodyInput extends InputStream {
    /** Waits for the next piece, and returns null at the end. */
    interface Source {
        @Nullable
        Bytes next() throws IOException, InterruptedException;
    }

    private final Body body;
    private final Source source;
    private ByteBuffer piece = ByteBuffer.allocate(0);

    BodyInput(Body body, Source source) {
        this.body = body;
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        return fill() ? piece.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        if (length > 0 && !fill()) {
            return -1;
        }
        int count = Math.min(length, piece.remaining());
        piece.get(target, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        if (piece.hasRemaining()) {
            return true;
        }
        try {
            Bytes next = source.next();
            if (next != null) {
                piece = next.asByteBuffer();
            }
            return next != null;
        } catch (InterruptedException e) {
            // The read that was waiting may yet take a piece, so no later one could be trusted.
            close();
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while reading a body");
        }
    }

    @Override
    public int available() {
        return piece.remaining();
    }

    @Override
    public void close() {
        body.discard();
    }
}
