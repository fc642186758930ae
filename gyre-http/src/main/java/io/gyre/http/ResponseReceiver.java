package io.gyre.http;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Timeout;
import io.gyre.client.ClientException;
import io.gyre.client.ClientException.Reason;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves one response's body from its connection to the user, as fast as that reads it. For the channel's loop. */
final class ResponseReceiver {
    private enum State {
        /** The body may have come with its head, and then needs no timer or listener. */
        NEW,
        FLOWING,

        /** Reading is paused until the user has taken what waits. */
        HELD_UP,
        ENDED
    }

    private final Channel<?> channel;
    private final HttpLimits limits;
    private final StreamBody body;
    private final Consumer<Throwable> giveUp;
    private State state = State.NEW;
    private long received;

    /** Bounds how long a body that has no reader keeps its connection. */
    private @Nullable LoopFuture<?> timer;

    /** {@code giveUp} is told if the rest of the body is not worth waiting for. */
    ResponseReceiver(ClientConnection connection, EventLoop usersLoop, long length, Consumer<Throwable> giveUp) {
        this.giveUp = giveUp;
        channel = connection.channel();
        limits = connection.limits();
        body = new StreamBody(usersLoop, length, limits);
    }

    Body body() {
        return body;
    }

    boolean isHeldUp() {
        return state == State.HELD_UP;
    }

    void receive(Bytes piece) {
        received += piece.size();
        body.write(piece);
    }

    /** All the input so far has been taken, and the body has not ended. */
    void awaitMore() {
        if (state == State.NEW) {
            state = State.FLOWING;
            restartTimeout();
            body.whenConsumed().addListener(consumed -> {
                Throwable cause = consumed.cause();
                if (cause != null) {
                    OnLoop.run(channel.loop(), () -> discarded(cause));
                }
            });
        }
        channel.setRetainedBytes(body.retainedBytes());
        if (state == State.FLOWING && !body.isWritable() && body.failure() == null) {
            holdUp();
        }
    }

    void restartTimeout() {
        if (state == State.FLOWING || state == State.HELD_UP) {
            channel.setTimeout(Timeout.READ, limits.bodyTimeout());
        }
    }

    private void holdUp() {
        state = State.HELD_UP;
        channel.pause();
        if (!body.whenOpened().isDone()) {
            startTimer(() -> {
                if (!body.whenOpened().isDone()) {
                    giveUp.accept(timedOut("nobody read or discarded the response's body within"));
                }
            });
        }
        body.whenWritable().addListener(_ -> OnLoop.run(channel.loop(), this::resume));
    }

    private void resume() {
        if (state == State.HELD_UP) {
            state = State.FLOWING;
            channel.resume();
        }
    }

    /** A short rest is read and dropped, to save the connection. One of unknown length might never end. */
    private void discarded(Throwable cause) {
        if (state == State.ENDED) {
            return;
        }
        if (body.length() == Body.UNKNOWN_LENGTH || body.length() - received > limits.maxDiscardedBytes()) {
            giveUp.accept(cause);
        } else {
            startTimer(() -> giveUp.accept(cause));
        }
    }

    private void startTimer(Runnable action) {
        cancelTimer();
        timer = channel.schedule(action, limits.bodyTimeout());
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    ClientException timedOut(String what) {
        return new ClientException(
                Reason.TIMEOUT, true, what + " the limit bodyTimeout = " + limits.bodyTimeout(), null);
    }

    /** Lets go of the channel. The user hears of the end only through {@link #end} or {@link #fail}. */
    void stop() {
        if (state == State.FLOWING || state == State.HELD_UP) {
            channel.setTimeout(Timeout.READ, Duration.ZERO);
            channel.setRetainedBytes(0);
            channel.resume();
            cancelTimer();
        }
        state = State.ENDED;
    }

    void end(Headers trailers) {
        body.end(trailers);
    }

    /** What has arrived can still be read, and then comes the cause. */
    void fail(Throwable cause) {
        body.fail(cause);
    }
}
