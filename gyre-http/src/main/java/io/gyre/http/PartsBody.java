package io.gyre.http;

import io.gyre.loop.EventLoop;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Stands in for a body that follows its head as {@link Content}. */
final class PartsBody extends Body {
    static final PartsBody NONE = new PartsBody(0);

    private final long length;

    PartsBody(long length) {
        this.length = length;
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    public InputStream asInputStream() {
        throw unreadable();
    }

    @Override
    BodyReader reader(EventLoop loop) {
        throw unreadable();
    }

    @Override
    EventLoop loop() {
        throw unreadable();
    }

    static IllegalStateException unreadable() {
        return new IllegalStateException("this body passes through a codec in parts, and cannot be read from its head");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PartsBody body && length == body.length;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(length);
    }
}
