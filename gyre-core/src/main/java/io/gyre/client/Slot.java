package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One of the connections that a pool may have, from the attempt to open it until it has closed and nobody uses it. It
 * belongs to the pool's own loop.
 */
final class Slot<C> {
    private enum State {
        OPENING,
        /** The pool has cancelled the attempt, which may just have succeeded. */
        CALLED_OFF,
        OPEN,
        /** The pool has no more use for it, and closes it when its work is done. */
        RETIRED,
        /** The peer, an error or a user has closed it. */
        LOST,
        /** The pool retired it, and it has closed. */
        CLOSED,
        EMPTY
    }

    private final PoolKeeper<C> keeper;
    private final SerialQueue home;
    private final PoolSettings settings;
    private final Backoff backoff;
    private final EventLoop loop;
    private final LoopFuture<Ready<C>> attempt;
    private State state = State.OPENING;
    private Future<?> timer;
    private @Nullable Pooled<C> pooled;
    private @Nullable Throwable closeCause;
    private long openedAt;
    private long expiresAt;

    Slot(PoolKeeper<C> keeper, SerialQueue home, PoolSettings settings, Backoff backoff, EventLoop loop) {
        this.keeper = keeper;
        this.home = home;
        this.settings = settings;
        this.backoff = backoff;
        this.loop = loop;
        attempt = startAttempt();
        timer = home.schedule(this::timeOut, Arguments.nanos(settings.connectTimeout()));
        attempt.addListener(_ -> home.execute(this::attemptEnded));
    }

    private LoopFuture<Ready<C>> startAttempt() {
        try {
            return keeper.open(loop);
        } catch (Throwable error) {
            Promise<Ready<C>> failed = loop.newPromise();
            failed.fail(error);
            return failed;
        }
    }

    EventLoop loop() {
        return loop;
    }

    boolean isOpening() {
        return state == State.OPENING;
    }

    /** The connection, if it may be given work. */
    @Nullable
    Pooled<C> usable() {
        return state == State.OPEN ? pooled : null;
    }

    private void timeOut() {
        if (state == State.OPENING && attempt.cancel(true)) {
            state = State.CALLED_OFF;
            keeper.attemptFailed(new SocketTimeoutException(
                    "a connection was not ready within connectTimeout = " + settings.connectTimeout()));
        }
    }

    private void attemptEnded() {
        timer.cancel(false);
        Throwable failure = attempt.cause();
        if (failure == null) {
            adopt(attempt.resultNow());
        } else {
            boolean wanted = state == State.OPENING;
            state = State.EMPTY;
            if (wanted) {
                keeper.attemptFailed(failure);
            }
        }
        keeper.update();
        if (pooled != null) {
            pooled.markWaiting();
        }
    }

    private void adopt(Ready<C> ready) {
        Channel<?> channel = ready.channel();
        pooled = new Pooled<>(ready, keeper);
        channel.closeFuture().addListener(closed -> home.execute(() -> closed(closed.cause())));
        boolean wanted = state == State.OPENING && home.loop().inEventLoop();
        state = State.OPEN;
        if (wanted) {
            long maxAge = Arguments.nanos(settings.maxAge());
            openedAt = loop.nanoTime();
            expiresAt = openedAt + maxAge - home.loop().random().nextLong(maxAge / 10 + 1);
            checkAgainIn(Arguments.nanos(settings.idleTimeout()));
        } else {
            // The pool may have stopped waiting for this slot, and would then never advance it.
            retire();
            var _ = channel.close();
        }
    }

    private void checkAgainIn(long idleNanos) {
        timer = home.schedule(this::checkLimits, Math.min(idleNanos, expiresAt - loop.nanoTime()));
    }

    /** Use only stamps the connection. This looks at the stamp, and sets its timer again if that was recent. */
    private void checkLimits() {
        Pooled<C> connection = usable();
        if (connection == null) {
            return;
        }
        long now = loop.nanoTime();
        long idleTimeout = Arguments.nanos(settings.idleTimeout());
        long idleLeft = connection.isUnused() ? connection.idleSince() + idleTimeout - now : idleTimeout;
        if (expiresAt - now <= 0 || (idleLeft <= 0 && keeper.hasMoreThanMinimum())) {
            retire();
            keeper.update();
        } else {
            checkAgainIn(idleLeft > 0 ? idleLeft : idleTimeout);
        }
    }

    /** Calls off the attempt, or gives the connection no more work. */
    void retire() {
        timer.cancel(false);
        if (state == State.OPENING) {
            state = State.CALLED_OFF;
            attempt.cancel(true);
        } else if (state == State.OPEN) {
            state = State.RETIRED;
            requireNonNull(pooled).retire();
        }
    }

    /** Aborts the connection after a delay. The timer is the channel's, which may outlive the pool's own loop. */
    void abortIn(long nanos, ClientException cause) {
        Pooled<C> connection = pooled;
        if (connection != null) {
            Runnable abort = () -> {
                if (!connection.isDetached()) {
                    connection.channel().abort(cause);
                }
            };
            if (nanos <= 0) {
                abort.run();
            } else {
                var _ = connection.channel().schedule(abort, Duration.ofNanos(nanos));
            }
        }
    }

    private void closed(@Nullable Throwable cause) {
        timer.cancel(false);
        requireNonNull(pooled).retire();
        closeCause = cause;
        state = state == State.OPEN ? State.LOST : State.CLOSED;
        keeper.update();
    }

    /**
     * Takes the next step towards the slot's end, and returns whether it has come.
     *
     * @param awaitUsers whether a closed connection keeps its slot until its users have given it back
     */
    boolean advance(boolean awaitUsers) {
        if (pooled == null) {
            return state == State.EMPTY || (state == State.CALLED_OFF && !awaitUsers);
        }
        if (pooled.isDetached()) {
            retire();
            return true;
        }
        if (state == State.LOST || state == State.CLOSED) {
            if (awaitUsers && !pooled.isUnused()) {
                return false;
            }
            if (state == State.LOST) {
                adjustBackoff(pooled);
            }
            return true;
        }
        if (pooled.isRetired() && pooled.isUnused() && pooled.channel().isOpen()) {
            retire();
            var _ = pooled.channel().close();
        }
        return false;
    }

    /**
     * A server that accepts and hangs up is as unwell as one that refuses. One that kept the connection long is not.
     */
    private void adjustBackoff(Pooled<C> lost) {
        if (lost.isProven()) {
            return;
        }
        if (loop.nanoTime() - openedAt >= Arguments.nanos(settings.maxBackoff())) {
            backoff.reset();
        } else {
            backoff.recordFailure(
                    closeCause != null ? closeCause : new EOFException("the connection closed before it did any work"));
        }
    }
}
