package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A queue of pieces between one producer and one consumer, each of which may be on any thread. */
final class StreamBody extends Body {
    private static final int HIGH_WATER_MARK = 64 * 1024;

    /** What a queued piece costs beyond its bytes, so that tiny ones are bounded too. */
    private static final int PIECE_OVERHEAD = 48;

    private enum State {
        FLOWING,

        /** The producer has finished, and pieces may still wait. */
        ENDED,

        /** The consumer has been given the end. */
        CONSUMED,

        /** Either side has given up. Pieces that the producer wrote before it did are still read first. */
        FAILED
    }

    private final EventLoop loop;
    private final long length;
    private final HttpLimits limits;
    private final ArrayDeque<Bytes> pieces = new ArrayDeque<>(4);
    private final Promise<@Nullable Void> opened;
    private final Promise<@Nullable Void> consumed;

    private State state = State.FLOWING;
    private long weight;
    private long written;
    private boolean isReadWhole;
    private Headers trailers = Headers.EMPTY;
    private @Nullable Throwable failure;
    private @Nullable Promise<@Nullable Bytes> reading;
    private @Nullable Promise<@Nullable Void> writable;

    StreamBody(EventLoop loop, long length, HttpLimits limits) {
        this.loop = loop;
        this.length = length;
        this.limits = limits;
        opened = loop.newPromise();
        consumed = loop.<@Nullable Void>newPromise().uncancellable();
    }

    @Override
    public long length() {
        return length;
    }

    @Override
    EventLoop loop() {
        return loop;
    }

    @Override
    HttpLimits limits() {
        return limits;
    }

    @Override
    public synchronized Headers trailers() {
        return trailers;
    }

    // The consumer's side.

    @Override
    BodyReader reader(EventLoop unused) {
        if (!opened.succeed(null)) {
            throw new IllegalStateException("a streamed body can be read or sent only once");
        }
        return new BodyReader(this, this::read);
    }

    @Override
    public InputStream asInputStream() {
        BodyReader reader = reader();
        return new BodyInput(this, () -> reader.read().sync());
    }

    @Override
    synchronized void keepsAllThatIsRead() {
        isReadWhole = true;
    }

    private synchronized LoopFuture<@Nullable Bytes> read() {
        if (reading != null && !reading.isDone()) {
            throw BodyReader.stillReading();
        }
        Promise<@Nullable Bytes> piece = loop.newPromise();
        reading = piece;
        handOver();
        return piece;
    }

    /** Completes the waiting read, if there is something to tell it. One that was cancelled takes nothing. */
    private void handOver() {
        Promise<@Nullable Bytes> read = reading;
        if (read == null || (pieces.isEmpty() && state == State.FLOWING)) {
            return;
        }
        reading = null;
        if (!pieces.isEmpty()) {
            // Once the loop has ended, the listener runs in place and reads again, so the piece must be gone by then.
            Bytes piece = pieces.remove();
            weight -= piece.size() + PIECE_OVERHEAD;
            if (read.succeed(piece)) {
                wakeProducer();
            } else {
                pieces.addFirst(piece);
                weight += piece.size() + PIECE_OVERHEAD;
            }
        } else if (state == State.FAILED) {
            read.fail(requireNonNull(failure));
        } else if (read.succeed(null)) {
            state = State.CONSUMED;
            consumed.succeed(null);
        }
    }

    @Override
    synchronized void discard(Throwable cause) {
        pieces.clear();
        weight = 0;
        if (state == State.FLOWING || state == State.ENDED) {
            stop(cause);
        }
    }

    // The producer's side.

    synchronized boolean write(Bytes piece) {
        if (state == State.FAILED) {
            return false;
        }
        requireFlowing();
        if (length != UNKNOWN_LENGTH && piece.size() > length - written) {
            throw stopped(new IllegalStateException("more was written than the body's length of " + length));
        }
        long limit = Limits.DEFAULT.maxQueuedBytes();
        if (weight > limit) {
            discard(new LimitExceededException("the unread part of a body", weight, "maxQueuedBytes", limit));
            return false;
        }
        if (!piece.isEmpty()) {
            written += piece.size();
            weight += piece.size() + PIECE_OVERHEAD;
            pieces.add(piece);
            handOver();
        }
        return true;
    }

    synchronized void end(Headers last) {
        if (state != State.FLOWING) {
            return;
        }
        if (length != UNKNOWN_LENGTH && written < length) {
            throw stopped(new IllegalStateException("a body of " + length + " bytes was ended after " + written));
        }
        trailers = last;
        state = State.ENDED;
        handOver();
        wakeProducer();
    }

    synchronized void fail(Throwable cause) {
        if (state == State.FLOWING) {
            stop(cause);
        }
    }

    synchronized boolean isWritable() {
        return state == State.FLOWING && weight < HIGH_WATER_MARK;
    }

    synchronized LoopFuture<@Nullable Void> whenWritable() {
        if (writable == null) {
            writable = loop.<@Nullable Void>newPromise().uncancellable();
        }
        LoopFuture<@Nullable Void> result = writable;
        wakeProducer();
        return result;
    }

    private void wakeProducer() {
        Promise<@Nullable Void> waiting = writable;
        if (waiting == null || (state == State.FLOWING && !isWritable())) {
            return;
        }
        writable = null;
        if (state == State.FLOWING) {
            waiting.succeed(null);
        } else {
            waiting.fail(failure != null ? failure : new IOException("the body has ended"));
        }
    }

    /** Succeeds when the body gets its consumer. */
    LoopFuture<@Nullable Void> whenOpened() {
        return opened;
    }

    LoopFuture<@Nullable Void> whenConsumed() {
        return consumed;
    }

    /** The memory of the pieces that wait, or of all that were written if the consumer is gathering them. */
    synchronized long retainedBytes() {
        return isReadWhole && state != State.FAILED ? Math.max(written, weight) : weight;
    }

    /** Why either side gave up, or null. */
    synchronized @Nullable Throwable failure() {
        return failure;
    }

    private void requireFlowing() {
        if (state != State.FLOWING) {
            throw new IllegalStateException("the body has ended");
        }
    }

    private IllegalStateException stopped(IllegalStateException misuse) {
        stop(misuse);
        return misuse;
    }

    private void stop(Throwable cause) {
        state = State.FAILED;
        failure = cause;
        handOver();
        wakeProducer();
        consumed.fail(cause);
    }
}
