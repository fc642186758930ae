package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A body that is all in memory. */
final class BytesBody extends Body {
    /** A large body is read in pieces, so that sending it cannot overfill a write queue. */
    private static final int PIECE_BYTES = 256 * 1024;

    private final Bytes bytes;

    /** The loop that received it, if one did. */
    private final @Nullable EventLoop home;

    BytesBody(Bytes bytes, @Nullable EventLoop home) {
        this.bytes = bytes;
        this.home = home;
    }

    Bytes bytes() {
        return bytes;
    }

    @Override
    public long length() {
        return bytes.size();
    }

    @Override
    public InputStream asInputStream() {
        return bytes.toInputStream();
    }

    @Override
    BodyReader reader(EventLoop loop) {
        AtomicInteger position = new AtomicInteger();
        return new BodyReader(this, () -> {
            Promise<@Nullable Bytes> piece = loop.newPromise();
            int from = position.getAndUpdate(at -> at + pieceSizeAt(at));
            int size = pieceSizeAt(from);
            piece.succeed(size == 0 ? null : size == bytes.size() ? bytes : bytes.slice(from, size));
            return piece;
        });
    }

    private int pieceSizeAt(int position) {
        return Math.min(bytes.size() - position, PIECE_BYTES);
    }

    @Override
    EventLoop loop() {
        return home != null ? home : super.loop();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BytesBody body && bytes.equals(body.bytes);
    }

    @Override
    public int hashCode() {
        return bytes.hashCode();
    }
}
