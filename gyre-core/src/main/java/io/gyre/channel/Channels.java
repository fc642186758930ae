package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Ready-made ways to serve a channel: join it to another, or move its handler off the loop. Any thread may call them.
 */
public final class Channels {
    private Channels() {}

    /**
     * Joins two channels, so that the bytes that either receives are written to the other. It replaces their handlers
     * and every layer but the {@link ByteFilter}s, clears {@link Channel#pause()}, and forwards input that was already
     * buffered. Each side stops reading while the other is not writable, and an end of input is passed on as a
     * half-close. Timeouts that were set stay in force. Two channels of one loop copy nothing, and on Linux bulk
     * may pass between them inside the kernel. Neither moves unless both are movable. Then they move together, or each
     * within its own group if they are of two.
     *
     * <p>When one closes, the other sends what it was given and follows. If the first had a cause, such as a reset, and
     * its input had not ended, the other is then aborted, so that its peer does not take a part for the whole. For
     * the same reason, a timeout aborts its channel unless the other's input has ended.
     *
     * @return a future that completes when both have closed, and fails with the first cause if there is one
     */
    public static LoopFuture<@Nullable Void> pipe(Channel<?> a, Channel<?> b) {
        if (a.support() == b.support()) {
            throw new IllegalArgumentException("a channel cannot be piped to itself");
        }
        return new Pipe(a, b).start();
    }

    /** {@return a pipeline of raw bytes that starts paused, for a channel that waits to be piped or upgraded} */
    public static Initializer<Buffer, Buffer, Buffer> parked() {
        return pipeline -> {
            Channel<Buffer> channel = pipeline.handle((_, _) -> {});
            channel.pause();
            return channel;
        };
    }

    /**
     * Moves a handler onto virtual threads, where it may block. A connection's callbacks keep their order and never
     * overlap, and its reading is paused while one runs; so replies are queued before an end of input closes the
     * channel. Buffers arrive on the heap. A graceful shutdown waits for the callbacks. {@link
     * Handler#canMove} alone is called on the loop, and only while no other callback is owed; until then the channel
     * declines to move.
     */
    public static <I, O> Handler<I, O> offload(Handler<I, O> handler) {
        return new Offload<>(requireNonNull(handler, "handler"), null);
    }

    /** Like {@link #offload(Handler)}, onto any executor. If that rejects a callback, the channel is aborted. */
    public static <I, O> Handler<I, O> offload(Handler<I, O> handler, Executor executor) {
        return new Offload<>(requireNonNull(handler, "handler"), requireNonNull(executor, "executor"));
    }

    /**
     * {@return a handler that passes everything on, and agrees to every move} It is for a lambda, or another handler
     * that cannot override {@link Handler#canMove} though it keeps that method's rules.
     */
    public static <I, O> Handler<I, O> movable(Handler<I, O> handler) {
        if (handler instanceof Offload<I, O> offloaded) {
            return offloaded.around(movable(offloaded.handler()));
        }
        return new MovableHandler<>(requireNonNull(handler, "handler"));
    }
}
