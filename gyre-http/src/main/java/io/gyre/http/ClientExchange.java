package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Timeout;
import io.gyre.client.ClientException;
import io.gyre.client.ClientException.Reason;
import io.gyre.client.Lease;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One request and its response on a borrowed connection, whose lease it ends. For the channel's loop. */
final class ClientExchange {
    /** A proxy queues each interim response for its own client, so their number needs a bound. */
    private static final int MAX_INTERIM_RESPONSES = 100;

    /** If the JVM stood still past a deadline, the connection reads for this long before it blames the server. */
    private static final Duration CATCH_UP_TIME = Duration.ofMillis(100);

    /** How far the response has got. */
    private enum State {
        /** No byte has come, so the server may never have seen the request. */
        UNANSWERED,
        IN_HEAD,
        IN_BODY,

        /** It is complete, and the request's body is still being sent. */
        RECEIVED,

        /** The lease has ended. */
        OVER
    }

    private final ClientConnection connection;
    private final Channel<Output> channel;
    private final ClientCall call;
    private final Lease<ClientConnection> lease;
    private final ClientCodec codec;
    private final RequestSender sender;
    private State state = State.UNANSWERED;
    private int interimResponses;
    private @Nullable Response head;

    /** Null until the head has come, and if the response has no body. */
    private @Nullable ResponseReceiver receiver;

    private @Nullable LoopFuture<?> deadline;

    /** What was left of the call's timeout when the exchange began. */
    private final Duration timeLeft;

    ClientExchange(ClientConnection connection, ClientCall call, Lease<ClientConnection> lease) {
        this.connection = connection;
        this.call = call;
        this.lease = lease;
        channel = connection.channel();
        codec = new ClientCodec(connection.limits());
        sender = new RequestSender(channel, codec, call.request(), this::requestEnded);
        timeLeft = Duration.ofNanos(call.nanosLeft());
    }

    static BadMessageException unasked() {
        return new BadMessageException(502, "the server sent bytes when no request was waiting for a response");
    }

    // The request.

    void start() {
        call.whenFailed(cause -> OnLoop.run(channel.loop(), () -> abort(cause)));
        sender.start();
        if (sender.isSent() || timesEverything()) {
            startDeadline();
        }
    }

    /** Whether the call's timeout covers the bodies too. */
    private boolean timesEverything() {
        return call.goal() instanceof ClientGoal.Whole;
    }

    private void startDeadline() {
        long due = channel.loop().nanoTime() + timeLeft.toNanos();
        Runnable timeOut = () -> abort(call.timedOut(true));
        Runnable judge = () -> {
            if (channel.loop().nanoTime() - due > CATCH_UP_TIME.toNanos()) {
                deadline = channel.schedule(timeOut, CATCH_UP_TIME);
            } else {
                timeOut.run();
            }
        };
        deadline = channel.schedule(judge, timeLeft);
    }

    private void cancelDeadline() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    private void requestEnded(@Nullable Throwable failure) {
        if (failure != null) {
            // A connection that has failed stays open until its input has been read. That may hold an early response,
            // such as a 413, and otherwise the close is about to tell why.
            boolean connectionFailed =
                    !channel.isOpen() || channel.whenWritable().cause() != null;
            if (!connectionFailed || failure instanceof FileSystemException) {
                abort(failure);
            }
        } else if (state == State.RECEIVED) {
            release();
        } else if (receiver != null) {
            receiver.restartTimeout();
        } else if (deadline == null) {
            startDeadline();
        }
    }

    // The response.

    /**
     * Takes all that it can before it pauses, so that a response that has arrived whole survives whatever follows it.
     */
    void receive(Buffer in) {
        if (state == State.RECEIVED) {
            abort(unasked());
            return;
        }
        if (state == State.UNANSWERED) {
            state = State.IN_HEAD;
        }
        try {
            for (ResponsePart part; isReceiving() && (part = codec.decode(in, channel.limits())) != null; ) {
                switch (part) {
                    case Response response -> headArrived(response);
                    case Content.Data(Bytes piece) -> requireNonNull(receiver).receive(piece);
                    case Content.End(Headers trailers) -> responseEnded(trailers, in.isEmpty() ? null : unasked());
                }
            }
        } catch (BadMessageException error) {
            abort(error);
        }
        if (state == State.IN_BODY) {
            requireNonNull(receiver).awaitMore();
        }
    }

    private boolean isReceiving() {
        return state == State.IN_HEAD || state == State.IN_BODY;
    }

    private void headArrived(Response response) throws BadMessageException {
        if (Status.endsHttp(response.status(), call.request().method())) {
            switchProtocol(response);
        } else if (Status.isInformational(response.status())) {
            interimArrived(response);
        } else {
            finalHeadArrived(response);
        }
    }

    private void interimArrived(Response response) throws BadMessageException {
        if (++interimResponses > MAX_INTERIM_RESPONSES) {
            throw new BadMessageException(
                    502, "the server sent more than the limit of " + MAX_INTERIM_RESPONSES + " interim responses");
        }
        call.interim(response);
        if (response.status() == 100) {
            sender.invite();
        }
    }

    private void finalHeadArrived(Response response) {
        state = State.IN_BODY;
        head = response;
        if (!timesEverything()) {
            cancelDeadline();
        }
        if (Status.isSuccess(response.status())) {
            // A server may begin its answer without an invitation, and still need the body.
            sender.invite();
        } else if (sender.isUninvited()) {
            sender.stop(refusedEarly());
        }
        long length = response.body().length();
        if (length != 0) {
            receiver = new ResponseReceiver(connection, call.loop(), length, this::abort);
            call.goal().answered(response.withBody(receiver.body()));
        }
    }

    private static IOException refusedEarly() {
        return new IOException("the server answered without taking all of the request's body");
    }

    /**
     * The user is told last, so that a next request finds the connection free.
     *
     * @param spoiled why the connection cannot go on, if it cannot
     */
    private void responseEnded(Headers trailers, @Nullable Throwable spoiled) {
        Response response = requireNonNull(head);
        state = State.RECEIVED;
        cancelDeadline();
        if (receiver != null) {
            receiver.stop();
        }
        boolean isSending = !sender.isSent() || (call.request().body().length() != 0 && channel.queuedBytes() > 0);
        if (spoiled != null) {
            abort(spoiled);
        } else if (isSending && !Status.isSuccess(response.status())) {
            abort(refusedEarly());
        } else if (sender.isSent()) {
            release();
        }
        if (receiver != null) {
            receiver.end(trailers);
        } else {
            call.goal().answered(response.withBody(new BytesBody(Bytes.EMPTY, call.loop())));
        }
    }

    private void switchProtocol(Response response) throws BadMessageException {
        if (response.status() == 101 && !response.headers().has(Field.UPGRADE)) {
            throw new BadMessageException(502, "the server switched protocols, and named none in Upgrade");
        }
        Throwable calledOff = call.goal().result().cause();
        if (calledOff != null) {
            abort(calledOff);
            return;
        }
        end();
        connection.leaveHttp();
        lease.detach();
        try {
            call.goal().switched(response, channel);
        } catch (RuntimeException | Error error) {
            channel.abort(error);
            call.fail(error);
        }
    }

    void inputEnded() {
        if (state == State.IN_BODY && codec.readsUntilClose()) {
            if (sender.isSent()) {
                // The channel is closing before its lease ends, so that nobody borrows it.
                var _ = channel.close();
            }
            responseEnded(Headers.EMPTY, sender.isSent() ? null : refusedEarly());
        } else if (state == State.RECEIVED) {
            abort(refusedEarly());
        } else {
            lost(null);
        }
    }

    void stoodStill(Timeout timeout) {
        if (timeout == Timeout.READ) {
            // The server may be waiting for more of the request.
            if (receiver != null && !sender.isUnderWay()) {
                abort(receiver.timedOut("the response's body stood still for"));
            }
        } else if (receiver == null || !receiver.isHeldUp()) {
            // A server that cannot send its response may stop reading, and that is the fault of the user who holds it
            // up.
            Duration limit = connection.limits().writeTimeout();
            abort(new ClientException(
                    Reason.TIMEOUT, true, "the server took no bytes within the limit writeTimeout = " + limit, null));
        }
    }

    // The ways to end.

    /** Both messages are complete. */
    private void release() {
        if (end() && channel.isOpen() && requireNonNull(head).keepsAlive() && asksToKeepAlive()) {
            lease.close();
        } else {
            lease.retire();
        }
    }

    /** The request's own version does not count, since it was sent as HTTP/1.1. */
    private boolean asksToKeepAlive() {
        return !call.request().headers().hasConnectionOption("close");
    }

    /** The connection has ended under the exchange. */
    void lost(@Nullable Throwable cause) {
        boolean closedHere = channel.loop().isShuttingDown()
                || (cause instanceof ClientException closing && closing.reason() == Reason.CLOSED);
        String when = switch (state) {
            case UNANSWERED -> "before the response began";
            case IN_HEAD -> "before the end of the response's head";
            case IN_BODY -> "before the end of the response's body";
            case RECEIVED, OVER -> "before the end of the request's body";
        };
        var loss = new ClientException(
                closedHere ? Reason.CLOSED : Reason.CONNECTION_LOST, true, "the connection ended " + when, cause);
        if (state != State.UNANSWERED || closedHere) {
            abort(loss);
            return;
        }
        end();
        sender.stop(loss);
        lease.abort(loss);
        call.unanswered(loss, lease.isReused());
    }

    /** Gives up the connection, and whichever message is unfinished. */
    private void abort(Throwable cause) {
        if (state == State.OVER) {
            return;
        }
        boolean responseIsWhole = state == State.RECEIVED;
        // A server may answer before it has read a body. Until it speaks again, a reset could destroy the rest of that.
        boolean mayHoldEarlierBody = state == State.UNANSWERED && connection.lastRequestHadBody();
        end();
        sender.stop(cause);
        call.request().body().discard(cause);
        if (mayHoldEarlierBody) {
            var _ = channel.close(cause);
        } else {
            channel.abort(cause);
        }
        // One request's fate says little about the server, so the pool is not made to back off.
        lease.retire();
        if (responseIsWhole) {
            return;
        }
        if (receiver != null) {
            receiver.stop();
            receiver.fail(cause);
        } else {
            call.fail(cause);
        }
    }

    /** Returns whether the connection may carry another request. */
    private boolean end() {
        state = State.OVER;
        cancelDeadline();
        return connection.exchangeEnded(call.request());
    }
}
