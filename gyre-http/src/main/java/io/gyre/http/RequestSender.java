package io.gyre.http;

import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes one request to a client's connection. For the channel's loop. */
final class RequestSender {
    /** How long a body waits for 100 Continue, which an old server never sends. */
    private static final Duration CONTINUE_TIMEOUT = Duration.ofSeconds(1);

    /** The most bytes that are written in one go with the head. More are sent as the channel takes them. */
    private static final int SMALL_BODY_BYTES = 64 * 1024;

    private enum State {
        /** The body waits for 100 Continue. */
        UNINVITED,
        SENDING,
        SENT,

        /** The request was left unfinished. */
        STOPPED
    }

    private final Channel<Output> channel;
    private final ClientCodec codec;
    private final Request request;
    private final Consumer<@Nullable Throwable> whenDone;
    private State state = State.UNINVITED;

    /** The wait for an invitation, and then the sending of the body. */
    private @Nullable LoopFuture<?> work;

    /** Writes nothing yet. {@code whenDone} is told how a body that was sent apart from its head has ended. */
    RequestSender(Channel<Output> channel, ClientCodec codec, Request request, Consumer<@Nullable Throwable> whenDone) {
        this.channel = channel;
        this.codec = codec;
        this.request = request;
        this.whenDone = whenDone;
    }

    /** Whether a body can be sent from its start. */
    static boolean isSendable(Body body) {
        return !(body instanceof StreamBody stream && stream.whenOpened().isDone());
    }

    static void checkSendable(Body body) {
        if (body instanceof PartsBody && body.length() != 0) {
            throw new IllegalArgumentException("a body in parts is for the codecs, and a client cannot send it");
        }
        if (!isSendable(body)) {
            throw new IllegalStateException("a streamed body can be read or sent only once");
        }
    }

    void start() {
        Body body = request.body();
        boolean asksFirst = body.length() != 0
                && request.headers().has(Field.EXPECT)
                && request.headers().hasToken("Expect", "100-continue");
        if (!asksFirst && isSmall(body)) {
            state = State.SENT;
            channel.write(encoded(body instanceof BytesBody ? request : request.withBody(Body.EMPTY)));
            return;
        }
        channel.write(encoded(request.withBody(Body.inParts(body.length()))));
        if (asksFirst) {
            work = channel.schedule(this::invite, CONTINUE_TIMEOUT);
        } else {
            invite();
        }
    }

    private static boolean isSmall(Body body) {
        return body instanceof PartsBody || (body instanceof BytesBody && body.length() <= SMALL_BODY_BYTES);
    }

    private Output encoded(RequestPart part) {
        return out -> codec.encode(part, out);
    }

    /** Sends the body, unless that has begun. */
    void invite() {
        if (state != State.UNINVITED) {
            return;
        }
        cancelWork();
        state = State.SENDING;
        work = sendBody().addListener(sending -> {
            if (state == State.SENDING) {
                state = sending.isSuccess() ? State.SENT : State.STOPPED;
                whenDone.accept(sending.cause());
            }
        });
    }

    private LoopFuture<@Nullable Void> sendBody() {
        if (request.body() instanceof FileBody file) {
            return file.sendTo(channel);
        }
        try {
            return new BodySender<>(channel, request.body(), this::encoded, () -> {}).start();
        } catch (IllegalStateException takenMeanwhile) {
            var failed = channel.loop().<@Nullable Void>newPromise();
            failed.fail(takenMeanwhile);
            return failed;
        }
    }

    boolean isUninvited() {
        return state == State.UNINVITED;
    }

    /** Whether more of the request may yet be written. */
    boolean isUnderWay() {
        return state == State.UNINVITED || state == State.SENDING;
    }

    /** Whether all of the request has been written to the channel. */
    boolean isSent() {
        return state == State.SENT;
    }

    /** Sends no more. A stream that was never opened is left as it is, so that another connection can send it. */
    void stop(Throwable cause) {
        if (state != State.SENT) {
            if (state != State.UNINVITED) {
                request.body().discard(cause);
            }
            state = State.STOPPED;
            cancelWork();
        }
    }

    private void cancelWork() {
        if (work != null) {
            work.cancel(false);
            work = null;
        }
    }
}
