package io.gyre.client;

import static io.gyre.client.ClientException.Reason.CLOSED;
import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.OVERLOADED;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one connection's calls, matches their replies and watches their deadlines, on the channel's loop. It is a stage
 * so that it can put off a close, whoever asks for it, until its calls have ended. It delivers nothing.
 */
final class CallStage<Q, R> implements Stage<R, R, Q, Q> {
    /** A check of the deadlines visits every call, so those that fall this close together share one. */
    private static final long DEADLINE_SLACK_NANOS = 1_000_000;

    /** A timer that is this late shows that the loop stood still, and the loop then gets as long again to read. */
    private static final Duration STALL = Duration.ofMillis(100);

    private enum State {
        OPEN,
        /** A close is waiting here for the calls to end. */
        DRAINING,
        CLOSED
    }

    private final Protocol<Q, R> protocol;
    private final long timeoutNanos;
    private final Consumer<R> pushes;
    private final Matcher<Q, R> sent;
    private final ArrayDeque<Call<Q, R>> unsent = new ArrayDeque<>();
    private @Nullable StageContext<R, Q> context;
    private State state = State.OPEN;
    private @Nullable Throwable closeCause;

    /** How many of the sent calls have timed out. Only the loop writes it. */
    private final AtomicInteger overdue = new AtomicInteger();

    private long replies;
    private @Nullable LoopFuture<?> timer;
    private long timerDeadline;

    CallStage(Protocol<Q, R> protocol, Consumer<R> pushes) {
        this.protocol = protocol;
        this.pushes = pushes;
        timeoutNanos = Arguments.nanos(protocol.timeout());
        sent = protocol.matchers().get();
    }

    @Override
    public void onOpen(StageContext<R, Q> opened) {
        context = opened;
    }

    /** Whether a new call's reply would have to wait for one that is overdue. Any thread may ask. */
    boolean isHeldUp() {
        return overdue.get() > 0 && sent.isOrdered();
    }

    void accept(Call<Q, R> call) {
        if (state == State.CLOSED) {
            failAsClosed(call);
        } else if (unsent.isEmpty() && hasRoom()) {
            checkBy(call.deadline());
            send(call);
        } else if (unsent.size() - protocol.maxInFlight() < protocol.pool().maxWaiters()) {
            checkBy(call.deadline());
            unsent.add(call);
        } else {
            // The pool gives a connection at most maxInFlight calls, so only a session's own user can get here.
            call.fail(OVERLOADED, "too many calls wait on " + channel() + ", for maxInFlight and maxWaiters", null);
        }
    }

    /** A call that waits here and not in the write queue can still time out unsent, and its bytes are not yet made. */
    private boolean hasRoom() {
        if (sent.calls().size() >= protocol.maxInFlight()) {
            return false;
        }
        Channel<?> channel = channel();
        // A channel that is closing is never writable, but this stage may still write.
        return state == State.OPEN
                ? channel.isWritable()
                : channel.queuedBytes() <= channel.limits().highWaterMark();
    }

    void sendWhatWaits() {
        while (!unsent.isEmpty() && hasRoom()) {
            Call<Q, R> call = unsent.remove();
            call.leaveQueue(channel().loop().nanoTime());
            send(call);
        }
    }

    private void send(Call<Q, R> call) {
        if (call.future().isDone()) {
            call.end();
            return;
        }
        Q request;
        try {
            request = sent.add(call);
        } catch (Throwable error) {
            call.reject(error);
            return;
        }
        call.markSent(replies);
        if (request != null) {
            context().write(request);
        }
    }

    @Override
    public void onWrite(StageContext<R, Q> context, Q message) {
        context.write(message);
    }

    @Override
    public void onMessage(StageContext<R, Q> context, R message) throws ProtocolException {
        if (protocol.isPush().test(message)) {
            pushes.accept(message);
            return;
        }
        Call<Q, R> call = sent.match(message);
        if (call == null) {
            if (state == State.CLOSED) {
                return;
            }
            throw new ProtocolException("the server sent a reply that no call was waiting for");
        }
        replies++;
        if (call.hasEnded()) {
            overdue.decrementAndGet();
        } else {
            call.succeed(message);
        }
        proceed();
    }

    private void proceed() {
        sendWhatWaits();
        if (state != State.DRAINING || !unsent.isEmpty() || sent.calls().size() > overdue.get()) {
            return;
        }
        state = State.CLOSED;
        context().demandInput(false);
        if (overdue.get() > 0) {
            // An orderly close would wait for a server that is not answering.
            channel().abort(new SocketTimeoutException("the server left " + overdue + " calls unanswered"));
        } else {
            context().close();
        }
    }

    /** Sees to it that the deadlines are checked at this time, or sooner. A reply leaves the timer as it is. */
    private void checkBy(long deadline) {
        if (timer != null && deadline - timerDeadline >= 0) {
            return;
        }
        if (timer != null) {
            timer.cancel(false);
        }
        timerDeadline = deadline;
        long delay = Math.max(deadline - channel().loop().nanoTime(), DEADLINE_SLACK_NANOS);
        timer = context().schedule(this::timerFired, Duration.ofNanos(delay));
    }

    /** The channel reads once before a timer, but a stall can leave more replies in the kernel than one read takes. */
    private void timerFired() {
        if (channel().loop().nanoTime() - timerDeadline > STALL.toNanos()) {
            timer = context().schedule(this::checkDeadlines, STALL);
        } else {
            checkDeadlines();
        }
    }

    private void checkDeadlines() {
        timer = null;
        long now = channel().loop().nanoTime();
        long nextCheck = Long.MAX_VALUE;
        boolean stuck = false;
        for (Call<Q, R> call : sent.calls()) {
            long left = call.deadline() - now;
            if (left <= 0 && !call.hasEnded()) {
                overdue.incrementAndGet();
                call.fail(TIMEOUT, "no reply came in time on " + channel(), null);
            }
            if (left <= 0) {
                // One caller's short deadline says nothing about the server, which gets the client's own timeout.
                left = call.stuckAt(timeoutNanos) - now;
                stuck |= left <= 0 && (sent.isOrdered() || call.repliesBefore() == replies);
            }
            nextCheck = left > 0 ? Math.min(nextCheck, left) : nextCheck;
        }
        nextCheck = Math.min(nextCheck, expireUnsent(now));
        if (nextCheck != Long.MAX_VALUE) {
            checkBy(now + nextCheck);
        }
        if (stuck || 2 * overdue.get() >= protocol.maxInFlight()) {
            var _ = channel().close();
        }
        proceed();
    }

    /** Fails the unsent calls whose time is up, and returns how long the first of the others has left. */
    private long expireUnsent(long now) {
        long least = Long.MAX_VALUE;
        for (int count = unsent.size(); count > 0; count--) {
            Call<Q, R> call = unsent.remove();
            long left = call.deadline() - now;
            if (left <= 0 || call.future().isDone()) {
                call.fail(TIMEOUT, channel() + " had no room for the request in time", null);
            } else {
                unsent.add(call);
                least = Math.min(least, left);
            }
        }
        return least;
    }

    @Override
    public void onEndOfInput(StageContext<R, Q> context) {
        if (sent.calls().isEmpty() && unsent.isEmpty()) {
            state = State.CLOSED;
            context.close();
        } else {
            channel().abort(new EOFException("the server closed the connection"));
        }
    }

    @Override
    public void onCloseRequest(StageContext<R, Q> context) {
        Throwable cause = context.closeCause();
        if (cause != null) {
            channel().abort(cause);
        } else if (state == State.CLOSED) {
            context.close();
        } else {
            state = State.DRAINING;
            context.demandInput(true);
            proceed();
        }
    }

    @Override
    public void onClose(StageContext<R, Q> context, @Nullable Throwable cause) {
        state = State.CLOSED;
        closeCause = cause;
        for (Call<Q, R> call : sent.calls()) {
            if (!call.hasEnded()) {
                failAsClosed(call);
            }
        }
        sent.calls().clear();
        while (!unsent.isEmpty()) {
            failAsClosed(unsent.remove());
        }
    }

    private void failAsClosed(Call<Q, R> call) {
        boolean ours = closeCause instanceof ClientException e && e.reason() == CLOSED;
        if (ours || channel().loop().isShuttingDown()) {
            call.fail(CLOSED, "the client or its group was closed before the reply came", ours ? null : closeCause);
        } else {
            call.fail(
                    CONNECTION_LOST,
                    channel() + " closed" + (closeCause == null ? "" : " with " + closeCause),
                    closeCause);
        }
    }

    private StageContext<R, Q> context() {
        return requireNonNull(context, "the stage has not joined its connection");
    }

    private Channel<?> channel() {
        return context().channel();
    }
}
