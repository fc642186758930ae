package io.gyre.client;

import io.gyre.client.ClientException.Reason;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/**
 * One try at getting a reply to a request. It has one owner at a time: its caller, then perhaps the pool's queue, then
 * a session. A retry is a new call with the same promise.
 */
final class Call<Q, R> implements Waiter<Session<Q, R>> {
    /** A call that has ended may still be in its session's {@link Matcher}, to catch its late reply. */
    private enum State {
        UNSENT,
        SENT,
        ENDED
    }

    /** What a call needs in order to be tried again. */
    record Retries<Q, R>(PoolKeeper<Session<Q, R>> keeper, int left, boolean sentBefore) {}

    private final Promise<R> promise;
    private final @Nullable EventLoop caller;
    private final long start;
    private final long deadline;
    private final @Nullable Retries<Q, R> retries;
    private @Nullable Q request;
    private @Nullable Pooled<Session<Q, R>> reserved;
    private State state = State.UNSENT;
    private long repliesBefore;
    private long waitedNanos;

    /** The request is null for a call that only waits for a message. */
    Call(
            @Nullable Q request,
            Promise<R> promise,
            @Nullable EventLoop caller,
            long start,
            long deadline,
            @Nullable Retries<Q, R> retries) {
        this.request = request;
        this.promise = promise;
        this.caller = caller;
        this.start = start;
        this.deadline = deadline;
        this.retries = retries;
    }

    @Nullable
    Q request() {
        return request;
    }

    @Override
    public int weight() {
        return 1;
    }

    @Override
    public @Nullable EventLoop caller() {
        return caller;
    }

    /**
     * When this call, if it has no reply, shows its connection to be stuck. A call that spent its time waiting to be
     * sent says nothing about the server, so the connection always gets half of the timeout.
     */
    long stuckAt(long timeoutNanos) {
        return start + Math.max(timeoutNanos, waitedNanos + timeoutNanos / 2);
    }

    @Override
    public void leaveQueue(long now) {
        waitedNanos = now - start;
    }

    @Override
    public long deadline() {
        return deadline;
    }

    @Override
    public LoopFuture<R> future() {
        return promise;
    }

    @Override
    public void serve(Pooled<Session<Q, R>> connection) {
        reserved = connection;
        connection.connection().submit(this);
    }

    void markSent(long replyCount) {
        state = State.SENT;
        repliesBefore = replyCount;
        if (retries == null) {
            request = null;
        }
    }

    /** How many replies its connection had received when it was sent. */
    long repliesBefore() {
        return repliesBefore;
    }

    boolean hasEnded() {
        return state == State.ENDED;
    }

    void succeed(R reply) {
        if (reserved != null) {
            reserved.prove();
        }
        end();
        promise.succeed(reply);
    }

    @Override
    public void fail(Reason reason, String message, @Nullable Throwable cause) {
        boolean sent = state == State.SENT || (retries != null && retries.sentBefore);
        Q again = request;
        end();
        if (promise.isDone()) {
            return;
        }
        if (reason == Reason.CONNECTION_LOST && retries != null && retries.left > 0) {
            var fewer = new Retries<>(retries.keeper, retries.left - 1, sent);
            retries.keeper.serveOrQueue(new Call<>(again, promise, caller, start, deadline, fewer), null);
        } else {
            promise.fail(new ClientException(reason, sent, message, cause));
        }
    }

    /** Ends a call whose own request could not be prepared, and which was never sent. */
    void reject(Throwable error) {
        end();
        promise.fail(error);
    }

    /**
     * Gives back the call's share of its connection. That comes before the promise, whose owner may call again at once.
     */
    void end() {
        state = State.ENDED;
        request = null;
        if (reserved != null) {
            reserved.release(1);
            reserved = null;
        }
    }
}
