package io.gyre.http;

import io.gyre.channel.Channel;
import io.gyre.channel.Timeout;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Times what a server's connection is waiting for. For its loop.
 *
 * <p>A channel's own timeouts take several hundred bytes, which an idle connection should not hold. So this has one
 * plain timer of the loop, which traffic never moves: when it fires, it compares the times and starts again. The
 * channel's timers come in only to judge a peer, as they look at the socket first.
 */
final class ServerClock implements Runnable {
    /** What the client owes. */
    enum Wait {
        NOTHING,
        REQUEST,
        REST_OF_HEAD,
        MORE_BODY
    }

    private static final Duration AFTER_A_LOOK = Duration.ofNanos(1);

    private final ServerConnection connection;
    private Wait wait = Wait.NOTHING;
    private long deadline;
    private @Nullable Future<?> timer;
    private long firesAt;
    private boolean watchesWrites;

    ServerClock(ServerConnection connection) {
        this.connection = connection;
    }

    /** Starts a wait, unless it is running already. */
    void await(Wait next) {
        if (wait != next) {
            wait = next;
            restart();
        }
    }

    /** Starts a wait for more of a body, which may take this many nanoseconds, unless it is running already. */
    void awaitBody(long nanos) {
        if (wait != Wait.MORE_BODY) {
            wait = Wait.MORE_BODY;
            restart(nanos);
        }
    }

    /** Returns what is left of a wait for a body, or the given time if none is running. */
    long bodyNanosLeft(long otherwise) {
        return wait == Wait.MORE_BODY ? Math.max(deadline - channel().loop().nanoTime(), 0) : otherwise;
    }

    /** The client has done what it owed. This is on every request's path, so it leaves the timer alone. */
    void clear() {
        wait = Wait.NOTHING;
    }

    private void restart() {
        restart(period().toNanos());
    }

    private void restart(long nanos) {
        long now = channel().loop().nanoTime();
        deadline = now + nanos;
        if (timer == null || deadline - firesAt < 0) {
            arm(now);
        }
    }

    private Duration period() {
        HttpLimits limits = connection.limits();
        return switch (wait) {
            case NOTHING -> limits.writeTimeout();
            case REQUEST -> limits.idleTimeout();
            case REST_OF_HEAD -> limits.headTimeout();
            case MORE_BODY -> limits.bodyTimeout();
        };
    }

    private void arm(long now) {
        cancelTimer();
        if (channel().isOpen()) {
            firesAt = deadline;
            timer = channel().loop().schedule(this, deadline - now, TimeUnit.NANOSECONDS);
        }
    }

    /** The channel has changed loops. Its own timers came with it, but a plain one has stayed behind. */
    void moved() {
        if (timer instanceof ScheduledFuture) {
            arm(channel().loop().nanoTime());
        }
    }

    @Override
    public void run() {
        if (!channel().loop().inEventLoop()) {
            // The channel has just left, and will start the timer again where it arrives.
            return;
        }
        timer = null;
        if (isOverdue()) {
            timer = channel().schedule(this::judge, AFTER_A_LOOK);
        }
    }

    private void judge() {
        timer = null;
        if (isOverdue()) {
            connection.timedOut(wait);
        }
    }

    /** Returns whether the client is late, and otherwise starts the timer again. */
    private boolean isOverdue() {
        long now = channel().loop().nanoTime();
        boolean sending = channel().queuedBytes() > 0;
        if (sending) {
            watchWrites();
        }
        if (wait != Wait.NOTHING && deadline - now > 0) {
            arm(now);
            return false;
        }
        if (wait == Wait.NOTHING || sending) {
            // A client that is still taking responses may have been kept from sending by back-pressure.
            restart();
            return false;
        }
        return true;
    }

    /** Output has had to wait, so from now on the client must keep taking it. */
    void watchWrites() {
        if (!watchesWrites) {
            watchesWrites = true;
            channel().setTimeout(Timeout.WRITE, connection.limits().writeTimeout());
        }
    }

    /** Starts to watch at once if a body is too large to leave in one send. */
    void watchWritesOf(Body body) {
        if (body.length() > channel().limits().highWaterMark()) {
            watchWrites();
        }
    }

    /** The connection has closed, or is leaving HTTP. */
    void stop() {
        cancelTimer();
        if (watchesWrites) {
            channel().setTimeout(Timeout.WRITE, Duration.ZERO);
        }
    }

    private void cancelTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    private Channel<?> channel() {
        return connection.channel();
    }
}
