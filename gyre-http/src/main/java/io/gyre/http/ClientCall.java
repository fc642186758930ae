package io.gyre.http;

import io.gyre.client.ClientException;
import io.gyre.client.ClientException.Reason;
import io.gyre.client.Lease;
import io.gyre.client.Pool;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of a client: it finds a connection for its request, and decides whether to try another. It passes from loop
 * to loop through futures, so only one thread works on it at a time.
 */
final class ClientCall {
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE");

    private final Pool<ClientConnection> pool;
    private final EventLoop loop;
    private final Request request;
    private final Duration timeout;
    private final @Nullable Consumer<? super Response> interimListener;
    private final ClientGoal<?> goal;
    private final long deadline;

    /** How the first try was lost, once this is the second. */
    private @Nullable ClientException firstLoss;

    /** When the request was last written. */
    private long sentAt;

    ClientCall(
            Pool<ClientConnection> pool,
            EventLoop loop,
            Request request,
            Duration timeout,
            @Nullable Consumer<? super Response> interimListener,
            ClientGoal<?> goal) {
        this.pool = pool;
        this.loop = loop;
        this.request = request;
        this.timeout = timeout;
        this.interimListener = interimListener;
        this.goal = goal;
        deadline = loop.nanoTime() + timeout.toNanos();
    }

    /** The loop of the user's futures. */
    EventLoop loop() {
        return loop;
    }

    Request request() {
        return request;
    }

    ClientGoal<?> goal() {
        return goal;
    }

    long nanosLeft() {
        return deadline - loop.nanoTime();
    }

    void start() {
        if (request.body() instanceof StreamBody) {
            whenFailed(request.body()::discard);
        }
        borrow();
    }

    /** Runs an action on the user's loop if the call fails, or its user cancels it. */
    void whenFailed(Consumer<Throwable> action) {
        goal.result().addListener(result -> {
            Throwable cause = result.cause();
            if (cause != null) {
                action.accept(cause);
            }
        });
    }

    private void borrow() {
        LoopFuture<Lease<ClientConnection>> borrowing = pool.borrow(Duration.ofNanos(Math.max(nanosLeft(), 1)));
        if (!borrowing.isDone()) {
            whenFailed(_ -> borrowing.cancel(false));
        }
        borrowing.addListener(_ -> {
            Throwable cause = borrowing.cause();
            if (cause == null) {
                Lease<ClientConnection> lease = borrowing.resultNow();
                OnLoop.run(lease.connection().channel().loop(), () -> begin(lease));
            } else if (firstLoss != null && cause instanceof ClientException refusal) {
                // The pool would say that nothing was sent.
                fail(new ClientException(refusal.reason(), true, "a retry got no connection", refusal));
            } else {
                fail(cause);
            }
        });
    }

    /** On the connection's loop. */
    private void begin(Lease<ClientConnection> lease) {
        ClientConnection connection = lease.connection();
        if (goal.result().isDone()) {
            lease.close();
        } else if (nanosLeft() <= 0) {
            lease.close();
            fail(timedOut(firstLoss != null));
        } else if (!connection.channel().isOpen()) {
            // Nothing has been written, so this is no retry.
            lease.close();
            borrow();
        } else if (firstLoss != null && connection.hasBeenSilentSince(sentAt)) {
            // What ended the first connection, such as a restart of the server, has probably ended this one too.
            lease.retire();
            borrow();
        } else {
            sentAt = loop.nanoTime();
            connection.begin(this, lease);
        }
    }

    /** The connection ended before any byte of a response came. */
    void unanswered(ClientException loss, boolean wasReused) {
        if (wasReused
                && firstLoss == null
                && IDEMPOTENT.contains(request.method())
                && RequestSender.isSendable(request.body())) {
            firstLoss = loss;
            borrow();
        } else {
            fail(loss);
        }
    }

    void interim(Response response) {
        Consumer<? super Response> listener = interimListener;
        if (listener != null) {
            Promise<Response> arrived = loop.newPromise();
            arrived.addListener(_ -> listener.accept(response));
            arrived.succeed(response);
        }
    }

    ClientException timedOut(boolean mayHaveBeenSent) {
        return new ClientException(
                Reason.TIMEOUT, mayHaveBeenSent, "the response did not arrive within the timeout of " + timeout, null);
    }

    void fail(Throwable cause) {
        goal.result().fail(cause);
    }
}
