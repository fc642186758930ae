package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.concurrent.TimeUnit;

/** Moves one request's body from its connection to the service, as fast as that reads it, or else drops it. */
final class RequestReceiver {
    private enum State {
        /** The client sends nothing until it gets 100 Continue. */
        UNINVITED,
        FLOWING,

        /** Reading is paused until the service has taken what waits. */
        HELD_UP,
        ENDED
    }

    private final ServerConnection connection;
    private final ContentDecoder decoder;
    private final StreamBody body;
    private State state;
    private boolean hasData;
    private long discarded;

    /** How long the client may yet keep the server waiting. Waits use it up, and bytes earn it back. */
    private long nanosLeft;

    /** What the last call left in the input, which has earned its time already. */
    private int unread;

    RequestReceiver(ServerConnection connection, long length, boolean expectsContinue) {
        this.connection = connection;
        HttpLimits limits = connection.limits();
        decoder = new ContentDecoder(length == Body.UNKNOWN_LENGTH ? Framing.CHUNKED : length, limits);
        body = new StreamBody(connection.channel().loop(), length, limits);
        nanosLeft = limits.bodyTimeout().toNanos();
        state = expectsContinue ? State.UNINVITED : State.FLOWING;
    }

    StreamBody body() {
        return body;
    }

    boolean hasEnded() {
        return state == State.ENDED;
    }

    /** Whether any of the body has arrived, or its end. */
    boolean hasBegun() {
        return hasData || hasEnded();
    }

    boolean isUninvited() {
        return state == State.UNINVITED;
    }

    /** 100 Continue has been sent. */
    void invited() {
        state = State.FLOWING;
        awaitMore();
    }

    /** Starts to time the client, unless that has begun. */
    void awaitMore() {
        connection.clock().awaitBody(nanosLeft);
    }

    /** Names the limit that a wait has run into. */
    BadMessageException timedOut() {
        HttpLimits limits = connection.limits();
        String timeout = "bodyTimeout = " + limits.bodyTimeout();
        return BadMessageException.timedOut(
                nanosLeft == limits.bodyTimeout().toNanos()
                        ? "the body stood still for the limit " + timeout
                        : "the body fell behind the limit minBodyRate = " + limits.minBodyRate() + " by " + timeout);
    }

    /** Whether the service is reading the body, and has not given up. */
    boolean isWanted() {
        return body.whenOpened().isDone() && body.failure() == null;
    }

    /** Whether dropping the rest would take too long, as far as is known. */
    boolean isTooLongToDiscard() {
        return !hasEnded() && decoder.remaining() > connection.limits().maxDiscardedBytes() - discarded;
    }

    void receive(Buffer in) throws BadMessageException {
        if (in.isEmpty()) {
            return;
        }
        // A client may tire of waiting for its invitation.
        state = State.FLOWING;
        earnTime(Math.max(in.size() - unread, 0));
        decode(in);
        unread = in.size();
    }

    private void earnTime(int arrivedBytes) {
        long most = connection.limits().bodyTimeout().toNanos();
        int rate = connection.limits().minBodyRate();
        long earned = rate == 0 ? most : TimeUnit.SECONDS.toNanos(arrivedBytes) / rate;
        long left = connection.clock().bodyNanosLeft(nanosLeft);
        nanosLeft = left + Math.min(earned, most - left);
        connection.clock().clear();
    }

    private void decode(Buffer in) throws BadMessageException {
        for (Content content; (content = decoder.decode(in)) != null; ) {
            switch (content) {
                case Content.End(Headers trailers) -> {
                    state = State.ENDED;
                    body.end(trailers);
                    return;
                }
                case Content.Data(Bytes bytes) -> {
                    hasData = true;
                    if (!body.write(bytes)) {
                        discarded += bytes.size();
                    } else if (!body.isWritable() && !decoder.isAtEnd()) {
                        holdUp();
                        return;
                    }
                }
            }
        }
    }

    private void holdUp() {
        state = State.HELD_UP;
        connection.channel().pause();
        body.whenWritable().addListener(_ -> {
            if (state == State.HELD_UP) {
                state = State.FLOWING;
                // A wait that ran meanwhile was for the service, so the client does not pay for it.
                connection.clock().clear();
                connection.resumeInput();
            }
        });
    }

    /**
     * No more of the body is here.
     *
     * @param answered whether the response is complete, after which a service that stops reading is timed out too
     */
    void awaitInput(boolean inputEnded, boolean answered) throws BadMessageException {
        if (inputEnded && state != State.HELD_UP) {
            var _ = decoder.atEndOfInput();
        }
        if (state == State.FLOWING || answered) {
            awaitMore();
        }
    }

    /** No more will be read. What had arrived in full can still be. */
    void fail(Throwable cause) {
        state = State.ENDED;
        body.fail(cause);
    }
}
