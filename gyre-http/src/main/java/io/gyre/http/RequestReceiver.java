package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.http.ServerClock.Wait;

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

    RequestReceiver(ServerConnection connection, long length, boolean expectsContinue) {
        this.connection = connection;
        HttpLimits limits = connection.limits();
        decoder = new ContentDecoder(length == Body.UNKNOWN_LENGTH ? Framing.CHUNKED : length, limits);
        body = new StreamBody(connection.channel().loop(), length, limits);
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
        connection.clock().await(Wait.MORE_BODY);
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
        connection.clock().clear();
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
            connection.clock().await(Wait.MORE_BODY);
        }
    }

    /** No more will be read. What had arrived in full can still be. */
    void fail(Throwable cause) {
        state = State.ENDED;
        body.fail(cause);
    }
}
