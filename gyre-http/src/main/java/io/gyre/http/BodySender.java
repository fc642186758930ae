package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Moves a body to a channel, no faster than the channel takes it. For the channel's loop.
 *
 * @param <O> what the channel accepts
 */
final class BodySender<O> {
    private static final int SLICE_BYTES = 256 * 1024;

    private final Channel<O> channel;
    private final Body body;
    private final BodyReader reader;
    private final Function<Content, O> toMessage;
    private final Runnable whenBlocked;
    private final Promise<@Nullable Void> sent;

    /** A piece that is too large for the write queue, while it is being sent in slices. */
    private @Nullable Bytes oversized;

    private int sliced;

    /**
     * Opens the body, and sends nothing yet.
     *
     * @param whenBlocked is told each time that the channel holds the body up
     * @throws IllegalStateException if the body cannot be read
     */
    BodySender(Channel<O> channel, Body body, Function<Content, O> toMessage, Runnable whenBlocked) {
        this.channel = channel;
        this.body = body;
        this.toMessage = toMessage;
        this.whenBlocked = whenBlocked;
        reader = body.reader(channel.loop());
        sent = channel.loop().newPromise();
    }

    /** The future succeeds once the end has been written. Cancelling it discards the rest of the body. */
    LoopFuture<@Nullable Void> start() {
        proceed(next());
        if (!sent.isSuccess()) {
            sent.addListener(_ -> {
                Throwable cause = sent.cause();
                if (cause != null) {
                    body.discard(cause);
                }
            });
        }
        return sent;
    }

    /** Whether one write of this size is safe from the channel's {@code maxQueuedBytes}, behind what may be queued. */
    static boolean fitsQueue(long bytes, Channel<?> channel) {
        return bytes <= channel.limits().maxQueuedBytes() / 2;
    }

    private LoopFuture<@Nullable Bytes> next() {
        if (oversized == null) {
            return reader.read();
        }
        Promise<@Nullable Bytes> slice = channel.loop().newPromise();
        slice.succeed(nextSlice(oversized));
        return slice;
    }

    private Bytes nextSlice(Bytes piece) {
        int most = Math.clamp(channel.limits().maxQueuedBytes() / 2, 1, SLICE_BYTES);
        Bytes slice = piece.slice(sliced, Math.min(piece.size() - sliced, most));
        sliced += slice.size();
        oversized = sliced < piece.size() ? piece : null;
        return slice;
    }

    private void proceed(LoopFuture<@Nullable Bytes> read) {
        for (; read.isDone(); read = next()) {
            if (sent.isDone() || !send(read)) {
                return;
            }
            if (!channel.isWritable()) {
                whenBlocked.run();
                channel.whenWritable().addListener(this::resume);
                return;
            }
        }
        LoopFuture<@Nullable Bytes> pending = read;
        pending.addListener(_ -> OnLoop.run(channel.loop(), () -> proceed(pending)));
    }

    /** Returns whether there is more to send. */
    private boolean send(LoopFuture<@Nullable Bytes> read) {
        Throwable cause = read.cause();
        if (cause != null) {
            sent.fail(cause);
            return false;
        }
        Bytes piece = read.resultNow();
        if (piece != null && oversized == null && !fitsQueue(piece.size(), channel)) {
            sliced = 0;
            piece = nextSlice(piece);
        }
        channel.write(toMessage.apply(piece == null ? new Content.End(body.trailers()) : new Content.Data(piece)));
        if (piece == null) {
            sent.succeed(null);
        }
        return piece != null;
    }

    private void resume(LoopFuture<@Nullable Void> writable) {
        Throwable cause = writable.cause();
        if (cause != null) {
            sent.fail(cause);
        } else if (!sent.isDone()) {
            proceed(next());
        }
    }
}
