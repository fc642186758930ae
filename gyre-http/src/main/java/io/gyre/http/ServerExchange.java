package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.LimitExceededException;
import io.gyre.http.ResponseHead.Persistence;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsSession;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One request of HTTP/1.1 and its response. All but the methods of {@link Exchange} are for the loop. */
final class ServerExchange implements Exchange {
    private static final Response CONTINUE = Response.of(100);
    private static final Response INTERNAL_ERROR = Response.text(500, "Internal Server Error\n");

    /** How far along its causes a service's error is searched for that of the request's body. */
    private static final int MAX_CAUSES = 16;

    /** How far the response has got. */
    private enum State {
        AWAITED,
        SENDING,

        /** It has been written, and the request's body may still be arriving. */
        SENT,

        /** The exchange is complete, or the connection has been given up. */
        OVER
    }

    private final ServerConnection connection;
    private final EventLoop loop;
    private final Request head;

    /** Null if the request has no body. */
    private final @Nullable RequestReceiver receiver;

    private State state = State.AWAITED;
    private boolean keepsAlive;

    /** A reply that waits for the request's body: an echo for its start, or an upgrade for its end. */
    private @Nullable Reply held;

    /** The response's body, while it is being sent. */
    private @Nullable StreamedResponse outgoing;

    /** The last reply that was given as blocking code. */
    private @Nullable BlockingReply blocking;

    private volatile @Nullable Promise<@Nullable Void> gone;

    ServerExchange(ServerConnection connection, Request head) {
        this.connection = connection;
        this.head = head;
        loop = connection.channel().loop();
        keepsAlive = head.keepsAlive();
        long length = head.body().length();
        receiver = length == 0 ? null : new RequestReceiver(connection, length, hasExpectation());
    }

    /** RFC 9110 has a server ignore Expect in HTTP/1.0. */
    private boolean hasExpectation() {
        return head.headers().has(Field.EXPECT) && head.version() != Version.HTTP_1_0;
    }

    // The request.

    void start(HttpService service, Buffer in) {
        if (hasExpectation()
                && !head.headers().elements("Expect").stream().allMatch("100-continue"::equalsIgnoreCase)) {
            refuse(new BadMessageException(417, "no expectation but 100-continue is supported"));
            return;
        }
        if (receiver != null) {
            // A fault in what has come with the head is refused before the service hears of the request.
            receive(in);
            if (state == State.OVER) {
                return;
            }
            if (receiver.isUninvited()) {
                receiver.body().whenOpened().addListener(_ -> invite());
            }
        }
        Reply reply;
        try {
            Body body = receiver == null ? new BytesBody(Bytes.EMPTY, loop) : receiver.body();
            reply = service.serve(head.withBody(body), this);
        } catch (Throwable error) {
            serviceFailed(error);
            return;
        }
        accept(reply);
    }

    boolean isReceiving() {
        return receiver != null && !receiver.hasEnded();
    }

    void receive(Buffer in) {
        try {
            requireNonNull(receiver).receive(in);
        } catch (BadMessageException error) {
            refuse(error);
            return;
        }
        if (held != null) {
            Reply reply = held;
            held = null;
            accept(reply);
        } else if (state == State.SENT) {
            endIfDone();
        }
    }

    /** The connection has nothing more for this exchange now, or ever if the input has ended. */
    void awaitInput(boolean inputEnded) {
        if (receiver != null && !receiver.hasEnded()) {
            try {
                receiver.awaitInput(inputEnded, state == State.SENT);
            } catch (BadMessageException error) {
                refuse(error);
            }
        } else if (inputEnded) {
            gone().succeed(null);
        }
    }

    /** The memory that the request takes, as far as the server can tell. */
    long retainedBytes() {
        return head.headBytes() + (receiver == null ? 0 : receiver.body().retainedBytes());
    }

    void bodyTimedOut() {
        refuse(requireNonNull(receiver).timedOut());
    }

    private void invite() {
        if (state == State.AWAITED && receiver != null && receiver.isUninvited()) {
            connection.write(CONTINUE, head.method(), 0, Persistence.UNSAID);
            receiver.invited();
        }
    }

    /** The request cannot be completed. */
    void refuse(BadMessageException error) {
        switch (state) {
            case AWAITED -> connection.refuse(head.method(), error);
            case SENDING -> requireNonNull(outgoing).cutShort(error);
            case SENT, OVER -> connection.close(error);
        }
    }

    // The service's reply.

    private void accept(@Nullable Reply reply) {
        if (reply instanceof Response response) {
            respond(response);
            return;
        }
        switch (reply) {
            case Replies.Later later
            when later.future().isSuccess() -> accept(later.future().resultNow());
            case Replies.Later later ->
                later.future().addListener(done -> arrived(done.isSuccess() ? done.resultNow() : null, done.cause()));
            case Replies.Staged staged -> {
                var _ = staged.stage().whenComplete(this::arrived);
            }
            case Replies.Blocking code
            when state == State.AWAITED -> {
                blocking = new BlockingReply(loop, code.call());
                accept(Reply.later(blocking.result()));
            }
            case Replies.Upgrade upgrade when state == State.AWAITED -> upgrade(upgrade);
            case null -> serviceFailed(new NullPointerException("a service replied with null"));
            default -> {}
        }
    }

    /** Any thread. */
    private void arrived(@Nullable Reply reply, @Nullable Throwable error) {
        OnLoop.run(loop, () -> {
            if (error != null) {
                serviceFailed(error);
            } else {
                accept(reply);
            }
        });
    }

    private void serviceFailed(Throwable error) {
        Throwable ofBody = bodyFailureIn(error);
        if (state != State.AWAITED) {
            // A service that fails with its request's body, or stops for a client that has gone, is not at fault.
            if (ofBody == null && !(error instanceof CancellationException)) {
                loop.report("an HTTP service failed", error);
            }
        } else if (ofBody instanceof LimitExceededException) {
            refuse(new BadMessageException(413, ofBody.getMessage(), ofBody));
        } else {
            if (!(error instanceof CancellationException && isGone())) {
                loop.report("an HTTP service failed", error);
            }
            respond(INTERNAL_ERROR);
        }
    }

    /**
     * The failure of this request's body, if that is what an error comes from. Another body's is none of the client's.
     */
    private @Nullable Throwable bodyFailureIn(Throwable error) {
        Throwable failure = receiver == null ? null : receiver.body().failure();
        Throwable cause = error;
        for (int i = 0; i < MAX_CAUSES && cause != null && cause != failure; i++) {
            cause = cause.getCause();
        }
        return cause == failure ? failure : null;
    }

    private void upgrade(Replies.Upgrade upgrade) {
        boolean switches = upgrade.head().status() == 101;
        if (switches ? !head.offersUpgrade() : !head.isConnect()) {
            serviceFailed(new IllegalStateException(
                    switches
                            ? "a service answered with 101, and the request offered no upgrade"
                            : "a service opened a tunnel, and the request was not a CONNECT"));
        } else if (receiver != null && !receiver.hasEnded()) {
            // The new protocol begins behind the request's body.
            discardUnwanted();
            if (receiver.isTooLongToDiscard() && !receiver.isWanted()) {
                int limit = connection.limits().maxDiscardedBytes();
                refuse(BadMessageException.overLimit(413, "an unread body", limit + 1L, "maxDiscardedBytes", limit));
                return;
            }
            invite();
            held = upgrade;
        } else if (connection.channel().isOpen()) {
            state = State.OVER;
            connection.write(
                    upgrade.head().withBody(Body.EMPTY), head.method(), Framing.UNTIL_CLOSE, Persistence.UNSAID);
            connection.upgrade(upgrade.initializer());
        }
    }

    // The response.

    private void respond(Response response) {
        Body body = response.body();
        if (receiver != null && receiver.isWanted()) {
            // The service may have begun to read in this same call, before the listener that invites has had its turn.
            invite();
        }
        if (state != State.AWAITED) {
            body.discard();
        } else if (Status.isInformational(response.status())) {
            body.discard();
            serviceFailed(new IllegalStateException("a service answered with " + response + ", which is not final"));
        } else if (isWrittenWithHead(body) || !Framing.carriesBody(response.status(), head.method())) {
            if (body instanceof StreamBody) {
                body.discard();
            }
            writeHead(response, true);
            if (body instanceof BytesBody) {
                connection.clock().watchWritesOf(body);
            }
            sent();
        } else if (receiver != null && body == receiver.body() && !receiver.hasBegun()) {
            // An echo has nothing to say yet, and so a body that is bad from its start can still be refused.
            invite();
            held = response;
        } else {
            stream(response);
        }
    }

    private boolean isWrittenWithHead(Body body) {
        return body instanceof BytesBody && BodySender.fitsQueue(body.length(), connection.channel());
    }

    private void stream(Response response) {
        StreamedResponse streamed;
        try {
            streamed = new StreamedResponse(connection, response.body(), framingOf(response));
        } catch (IllegalStateException unreadable) {
            serviceFailed(unreadable);
            return;
        }
        if (Status.isSuccess(response.status())) {
            // The producer may yet read the request's body, and after the head it is too late to ask for it.
            invite();
        }
        writeHead(response.withBody(Body.inParts(response.body().length())), false);
        outgoing = streamed;
        LoopFuture<@Nullable Void> sending = streamed.start();
        if (sending.isDone()) {
            streamEnded(streamed, sending.cause());
        } else {
            sending.addListener(done -> streamEnded(streamed, done.cause()));
        }
    }

    private void streamEnded(StreamedResponse streamed, @Nullable Throwable cause) {
        if (cause != null && streamed.isToBlameFor(cause)) {
            loop.report("the body of an HTTP response failed", cause);
        }
        if (state == State.SENDING) {
            if (cause == null) {
                sent();
            } else {
                streamed.cutShort(cause);
            }
        }
    }

    private long framingOf(Response response) {
        return Framing.ofResponse(response, head.method(), head.version());
    }

    /** Decides whether the connection goes on, and writes the head, with the body too if that is bytes. */
    private void writeHead(Response response, boolean complete) {
        long framing = framingOf(response);
        boolean endsAtClose = framing == Framing.UNTIL_CLOSE && Framing.carriesBody(response.status(), head.method());
        // Whatever came behind a CONNECT was meant for a tunnel, so it must not be read as requests.
        keepsAlive &= !endsAtClose
                && !head.isConnect()
                && !connection.isShuttingDown()
                && !response.headers().hasConnectionOption("close");
        if (receiver != null && !receiver.hasEnded()) {
            // There is no telling whether a client that was never invited will send its body.
            keepsAlive &=
                    !receiver.isUninvited() && !(complete && !receiver.isWanted() && receiver.isTooLongToDiscard());
        }
        Persistence persistence = !keepsAlive
                ? Persistence.CLOSE
                : head.version() == Version.HTTP_1_0 ? Persistence.KEEP_ALIVE : Persistence.UNSAID;
        state = State.SENDING;
        connection.write(response, head.method(), framing, persistence);
    }

    private void sent() {
        state = State.SENT;
        outgoing = null;
        if (isReceiving()) {
            discardUnwanted();
        }
        endIfDone();
    }

    private void discardUnwanted() {
        if (receiver != null && !receiver.isWanted() && receiver.body().failure() == null) {
            receiver.body().discard(new IOException("the request was answered before anybody read its body"));
        }
    }

    private void endIfDone() {
        if (receiver != null && !receiver.hasEnded()) {
            boolean worthReading = receiver.isWanted() || (keepsAlive && !receiver.isTooLongToDiscard());
            if (receiver.isUninvited() || !worthReading) {
                connection.close(null);
            } else {
                receiver.awaitMore();
            }
        } else if (keepsAlive) {
            state = State.OVER;
            connection.exchangeEnded();
        } else {
            connection.close(null);
        }
    }

    /** The connection is closing. */
    void abandon(@Nullable Throwable cause) {
        boolean unfinished = state == State.AWAITED || state == State.SENDING;
        state = State.OVER;
        held = null;
        if (blocking != null) {
            blocking.dropUnlessBegun();
        }
        if (isReceiving() || outgoing != null) {
            Throwable why = cause != null ? cause : new IOException("the connection closed");
            if (receiver != null) {
                receiver.fail(why);
            }
            if (outgoing != null) {
                outgoing.discard(why);
            }
        }
        if (unfinished) {
            gone().succeed(null);
        }
    }

    // What the service may ask, on any thread.

    @Override
    public EventLoop loop() {
        return loop;
    }

    @Override
    public SocketAddress remoteAddress() {
        return connection.channel().remoteAddress();
    }

    @Override
    public SocketAddress localAddress() {
        return connection.channel().localAddress();
    }

    @Override
    public @Nullable TlsSession tlsSession() {
        return Tls.session(connection.channel());
    }

    @Override
    public <T> @Nullable T get(AttributeKey<T> key) {
        return connection.channel().get(key);
    }

    @Override
    public void sendInterim(Response response) {
        int status = response.status();
        if (!Status.isInformational(status) || status == 101) {
            throw new IllegalArgumentException(response + " is not an interim response");
        }
        OnLoop.run(loop, () -> {
            if (status == 100 && receiver != null && receiver.isUninvited()) {
                invite();
            } else if (state == State.AWAITED && head.version() != Version.HTTP_1_0) {
                connection.write(response, head.method(), 0, Persistence.UNSAID);
            }
        });
    }

    private boolean isGone() {
        Promise<@Nullable Void> promise = gone;
        return promise != null && promise.isDone();
    }

    @Override
    public LoopFuture<@Nullable Void> whenGone() {
        return gone();
    }

    private synchronized Promise<@Nullable Void> gone() {
        Promise<@Nullable Void> promise = gone;
        if (promise == null) {
            promise = loop.<@Nullable Void>newPromise().uncancellable();
            gone = promise;
        }
        return promise;
    }

    @Override
    public String toString() {
        return "Exchange[" + head + " from " + remoteAddress() + "]";
    }
}
