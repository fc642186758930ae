package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A body that is all in memory. */
final class BytesBody extends Body {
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
        AtomicBoolean taken = new AtomicBoolean(bytes.isEmpty());
        return new BodyReader(this, () -> {
            Promise<@Nullable Bytes> piece = loop.newPromise();
            piece.succeed(taken.getAndSet(true) ? null : bytes);
            return piece;
        });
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
