package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.Timeout;
import io.gyre.http.ResponseHead.Persistence;
import io.gyre.http.ServerClock.Wait;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A server's side of one connection. It runs one {@link ServerExchange} at a time, which keeps responses in order, and
 * the requests behind that one wait as bytes.
 */
final class ServerConnection implements Handler<Buffer, Output> {
    /** An exchange that keeps less than this is not worth the cost of counting in the group's memory. */
    private static final int LEAST_COUNTED_BYTES = 4 * 1024;

    private final HttpServer server;
    private final RequestParser parser = new RequestParser();
    private final ServerClock clock = new ServerClock(this);
    private @Nullable Channel<Output> channel;
    private @Nullable ServerExchange exchange;

    /** What a graceful shutdown waits for, once one has begun. */
    private @Nullable Promise<@Nullable Void> drained;

    /** Whether bytes were left unread. */
    private boolean inputWaits;

    private boolean inputEnded;

    /** Whether the connection is no longer this handler's to serve, as after an upgrade. */
    private boolean hasLeft;

    /** Whether {@link #onMessage} is running, and will see for itself what to wait for next. */
    private boolean reading;

    /**
     * Whether the group's memory counts some bytes for the exchange. If not, the channel's count is left alone, since
     * after an upgrade it is the next handler's.
     */
    private boolean retains;

    /** The responses of one such call share one reading of the time. */
    private @Nullable DateLine batchDate;

    ServerConnection(HttpServer server) {
        this.server = server;
    }

    Channel<Output> channel() {
        return requireNonNull(channel);
    }

    HttpLimits limits() {
        return server.limits();
    }

    ServerClock clock() {
        return clock;
    }

    boolean isShuttingDown() {
        return drained != null;
    }

    @Override
    public void onOpen(Channel<Output> opened) {
        channel = opened;
        clock.await(Wait.REQUEST);
    }

    @Override
    public void onMessage(Channel<Output> unused, Buffer in) {
        int before = in.size();
        reading = true;
        try {
            if (exchange == null) {
                readRequests(in);
            } else if (exchange.isReceiving()) {
                exchange.receive(in);
            } else if (before > limits().maxPipelinedBytes()) {
                // Until now reading went on, since that is how a client is seen to go.
                channel().pause();
            }
        } finally {
            reading = false;
            batchDate = null;
        }
        inputWaits = !in.isEmpty();
        countMemory();
        if (!inputWaits || in.size() == before) {
            awaitInput();
        }
    }

    /** A request that waits is on the heap, where the group's limit would not see it. */
    private void countMemory() {
        long bytes = exchange == null ? 0 : exchange.retainedBytes();
        boolean counts = bytes >= LEAST_COUNTED_BYTES;
        if (counts || retains) {
            retains = counts;
            channel().setRetainedBytes(counts ? bytes : 0);
        }
    }

    /** Serves requests for as long as each is answered at once, and the client takes the answers. */
    private void readRequests(Buffer in) {
        do {
            Request head;
            try {
                head = parser.read(in, limits());
            } catch (BadMessageException error) {
                refuse("GET", error);
                return;
            }
            if (head == null) {
                return;
            }
            clock.clear();
            exchange = new ServerExchange(this, head);
            exchange.start(server.service(), in);
        } while (exchange == null && !hasLeft && !in.isEmpty() && channel().isWritable());
    }

    /** All that can be done with the input so far has been done. */
    private void awaitInput() {
        if (hasLeft || !channel().isOpen()) {
            return;
        }
        if (exchange != null) {
            exchange.awaitInput(inputEnded);
        } else if (!inputEnded) {
            clock.await(parser.hasBegun() ? Wait.REST_OF_HEAD : Wait.REQUEST);
        } else if (parser.hasBegun()) {
            refuse("GET", BadMessageException.malformed("the input ended inside a head"));
        } else {
            close(null);
        }
    }

    @Override
    public void onEndOfInput(Channel<Output> unused) {
        inputEnded = true;
        awaitInput();
    }

    /** The exchange is ready for more of its body. */
    void resumeInput() {
        if (hasLeft) {
            return;
        }
        channel().resume();
        if (reading) {
            return;
        }
        countMemory();
        if (inputWaits) {
            channel().retryInput();
        } else {
            awaitInput();
        }
    }

    /** The request has been read to its end and the response has been written, so the next may begin. */
    void exchangeEnded() {
        exchange = null;
        countMemory();
        clock.clear();
        if (drained != null) {
            close(null);
        } else if (!reading) {
            resumeInput();
        }
    }

    /** The head that switches protocol has been written. */
    void upgrade(Initializer<Buffer, Buffer, ?> initializer) {
        exchange = null;
        countMemory();
        hasLeft = true;
        clock.stop();
        channel().resume();
        try {
            var _ = channel().upgrade(initializer);
        } catch (RuntimeException | Error error) {
            channel().loop().report("an upgrade from HTTP failed", error);
            close(error);
        }
        if (drained != null) {
            drained.succeed(null);
        }
    }

    void write(Response response, String method, long framing, Persistence persistence) {
        DateLine date =
                batchDate != null ? batchDate : DateLine.at(channel().loop().currentTimeMillis());
        batchDate = reading ? date : null;
        channel().write(new ResponseHead(response, method, framing, persistence, date));
    }

    /** Answers bad input and closes. The close goes on reading, so that no reset destroys the answer. */
    void refuse(String method, BadMessageException error) {
        Response refusal = Response.text(error.status(), error.getMessage() + "\n");
        write(refusal, method, refusal.body().length(), Persistence.CLOSE);
        close(error);
    }

    /** Closes behind what has been written. */
    void close(@Nullable Throwable cause) {
        Limits own = channel().limits();
        if (cause == null && own.closeTimeout().compareTo(limits().writeTimeout()) < 0) {
            // A slow client gets as long for its last response as for any other.
            channel().setLimits(own.withCloseTimeout(limits().writeTimeout()));
        }
        // A limit or a timeout is the cause itself, so that the loop's statistics count it as one.
        Throwable root = cause instanceof BadMessageException bad && bad.getCause() != null ? bad.getCause() : cause;
        var _ = root == null ? channel().close() : channel().close(root);
        abandon(cause);
    }

    void timedOut(Wait wait) {
        if (wait == Wait.REQUEST) {
            close(null);
        } else if (wait == Wait.REST_OF_HEAD) {
            String text = "the head did not arrive within the limit headTimeout = " + limits().headTimeout();
            refuse("GET", BadMessageException.timedOut(text));
        } else if (exchange != null) {
            exchange.bodyTimedOut();
        }
    }

    @Override
    public void onTimeout(Channel<Output> unused, Timeout timeout) throws Exception {
        if (timeout == Timeout.WRITE) {
            channel()
                    .abort(new SocketTimeoutException(
                            "the client took no bytes within the limit writeTimeout = " + limits().writeTimeout()));
        } else {
            Handler.super.onTimeout(channel(), timeout);
        }
    }

    @Override
    public void onShutdown(Channel<Output> unused) {
        if (exchange != null || parser.hasBegun()) {
            drained = channel().loop().newPromise();
            channel().keepOpenUntil(drained);
        }
    }

    /** An exchange and its bodies belong to the loop that the service was called on. */
    @Override
    public boolean canMove(Channel<Output> unused) {
        return exchange == null;
    }

    @Override
    public void onMove(Channel<Output> unused, EventLoop from) {
        clock.moved();
    }

    @Override
    public void onRemove(Channel<Output> unused) {
        if (!hasLeft) {
            // Somebody else has upgraded the channel.
            hasLeft = true;
            clock.stop();
            abandon(null);
        }
    }

    @Override
    public void onClose(Channel<Output> unused, @Nullable Throwable cause) {
        clock.stop();
        abandon(cause);
    }

    /** Aborts once the system has what was written, for when an orderly close would pass for a body's end. */
    void abortAfterWrites(Throwable cause) {
        hasLeft = true;
        abandon(cause);
        clock.clear();
        clock.watchWrites();
        channel().pause();
        channel().flush().addListener(_ -> channel().abort(cause));
    }

    private void abandon(@Nullable Throwable cause) {
        ServerExchange last = exchange;
        exchange = null;
        countMemory();
        if (last != null) {
            last.abandon(cause);
        }
    }
}
