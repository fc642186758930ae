package io.gyre.channel;

import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * Sees an orderly close through: waits for the queue to drain, then for the peer's end, each within its limit. After
 * the socket has failed, it waits for the input to be delivered.
 */
final class Closer extends Timer {
    private final Connection connection;
    private final boolean wasPaused;
    private long began;
    private long lastUnread;
    private boolean lingering;

    Closer(Connection connection) {
        this.connection = connection;
        wasPaused = connection.inbound.isPaused();
        startClock();
    }

    private void startClock() {
        began = connection.core.loop().nanoTime();
        connection.core.arm(this, began + Durations.nanos(connection.limits.closeTimeout()));
    }

    boolean isLingering() {
        return lingering;
    }

    /** Takes the next step, if it is due. */
    void proceed() {
        if (!connection.queue.isClosing() || !connection.queue.isEmpty()) {
            return;
        }
        if (connection.extras.mustReset) {
            connection.abort(connection.closedError());
        } else if (connection.hasInputEnded() || (!lingering && !mayProvokeReset())) {
            connection.release();
        } else if (!lingering) {
            linger();
        }
    }

    /** The socket has failed, and input may still be owed. A pause keeps it for as long as it likes, if it can end. */
    void awaitReader() {
        long unread = connection.wire.unreadAbove();
        if (connection.inbound.isPaused() && !connection.flow.pauseMayWaitForOutput()) {
            connection.core.disarm(this);
        } else if (!isArmed() || unread != lastUnread) {
            startClock();
        }
        lastUnread = unread;
    }

    // Input that meets a closed socket is answered with a reset, which can destroy replies that the peer has not read.
    private boolean mayProvokeReset() {
        long linger = Durations.nanos(connection.limits.closeLinger());
        boolean quiet = !connection.hadTraffic || connection.core.turnNanos() - connection.lastTraffic >= linger;
        return linger > 0 && (wasPaused || !quiet);
    }

    private void linger() {
        lingering = true;
        try {
            connection.queue.shutdown();
            long linger = Durations.nanos(connection.limits.closeLinger());
            connection.core.arm(this, connection.core.loop().nanoTime() + linger);
        } catch (IOException peerIsGone) {
            connection.release();
        }
    }

    @Override
    protected void expire() {
        if (lingering) {
            connection.release();
            return;
        }
        Duration timeout = connection.limits.closeTimeout();
        long progress = connection.extras.lastSent - began > 0 ? connection.extras.lastSent : began;
        long deadline = progress + Durations.nanos(timeout);
        if (deadline - connection.core.loop().nanoTime() > 0) {
            connection.core.arm(this, deadline);
        } else {
            connection.abort(new SocketTimeoutException("closing " + connection + " made no progress, with "
                    + connection.flow.queuedBytes() + " bytes unsent, within closeTimeout = " + timeout));
        }
    }
}
