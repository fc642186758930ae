package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.loop.LoopFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes a {@link Body} a piece at a time. Any thread may use it, with one read at a time. */
public final class BodyReader implements AutoCloseable {
    private final Body body;
    private final Supplier<LoopFuture<@Nullable Bytes>> pieces;

    BodyReader(Body body, Supplier<LoopFuture<@Nullable Bytes>> pieces) {
        this.body = body;
        this.pieces = pieces;
    }

    /**
     * {@return a future of the next piece, which is never empty, or of null at the end} It fails if the body was cut
     * short. Cancelling it, or timing it out, loses no bytes.
     *
     * @throws IllegalStateException if the read before has not completed
     */
    public LoopFuture<@Nullable Bytes> read() {
        return pieces.get();
    }

    static IllegalStateException stillReading() {
        return new IllegalStateException("the read before this one has not completed");
    }

    /** {@linkplain Body#discard Discards} what has not been read. */
    @Override
    public void close() {
        body.discard();
    }
}
