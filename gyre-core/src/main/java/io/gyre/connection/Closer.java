package io.gyre.connection;

import io.gyre.connection.ConnectionListener.Backlog;
import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.net.SocketTimeoutException;

/**
 * Takes a {@link Connection} through the phases in which it waits: for its output to be delivered after a close, or for
 * its input to be delivered after a socket error. It is made when the first of them begins.
 */
final class Closer {
    private final Connection connection;
    private final ConnectionState state;
    private final Sender sender;
    private final Timing timing;
    private final CloseTimer timer;
    private final ConnectionTimer nextLook;

    /** What the listener held at the last step after a socket error. A change is progress. */
    private long retainedBytes;

    Closer(Connection connection, boolean unixDomain) {
        this.connection = connection;
        state = connection.state();
        sender = connection.sender();
        timing = connection.timing();
        timer = new CloseTimer(timing.progress(), state.isPaused(), unixDomain, connection.nanoTime());
        nextLook = new ConnectionTimer(connection, this::look);
    }

    /** Takes the next step of an orderly close, if it is due. */
    void advanceClose(boolean hadTraffic) {
        Phase phase = state.phase();
        if (phase == Phase.CLOSING || (phase == Phase.FLUSHING && sender.hasQueuedOutput())) {
            scheduleLook();
        } else if (state.hasInputEnded()) {
            // Nothing more can arrive to cause a reset, so the kernel can finish by itself.
            connection.release();
        } else if (phase == Phase.FLUSHING) {
            timing.sampleDelivery();
            if (timer.startLinger(hadTraffic, connection.nanoTime(), sender.limits())) {
                linger();
            } else {
                connection.release();
            }
        }
    }

    private void linger() {
        if (!state.apply(Event.LINGER)) {
            return;
        }
        nextLook.stop();
        scheduleLook();
        try {
            if (!state.hasOutputEnded()) {
                connection.shutdownOutput();
            }
        } catch (IOException peerIsGone) {
            // The next read tells whether it ended cleanly first.
        }
    }

    /** Whether the peer's system is known to have all the output, so that a reset is only a rude way of ending. */
    boolean isAllDelivered() {
        timing.sampleDelivery();
        return timing.progress().undelivered() == 0;
    }

    /** After a socket error, waits until the input that came before it has been delivered. */
    void advanceFailure() {
        Backlog backlog = connection.listener().backlog();
        if (backlog == Backlog.EMPTY && state.hasInputEnded()) {
            connection.release();
        } else if (backlog != Backlog.STUCK && state.isPaused()) {
            nextLook.stop();
        } else {
            long retained = connection.listener().retainedBytes();
            if (retained != retainedBytes || !nextLook.isRunning()) {
                retainedBytes = retained;
                timer.restart(connection.nanoTime());
            }
            scheduleLook();
        }
    }

    private void scheduleLook() {
        if (!nextLook.isRunning()) {
            nextLook.start(timer.nextLook(timing.isSending(), connection.nanoTime(), sender.limits()));
        }
    }

    private void look(long lookedAt) {
        if (state.isTerminating()) {
            return;
        }
        timing.sampleDelivery();
        switch (timer.verdict(lookedAt, sender.limits())) {
            case WAIT -> scheduleLook();
            case DONE -> connection.release();
            case TIMED_OUT -> connection.abandon(timedOut());
        }
    }

    private SocketTimeoutException timedOut() {
        long atRisk = timer.bytesAtRisk();
        String what = state.phase() == Phase.LINGERING && atRisk == StreamSocket.UNKNOWN
                ? "could not confirm delivery to a peer that kept sending,"
                : "made no progress, with " + (sender.queuedBytes() + Math.max(atRisk, 0)) + " bytes undelivered,";
        return new SocketTimeoutException("closing " + connection + " " + what + " within closeTimeout = "
                + sender.limits().closeTimeout());
    }

    void stop() {
        nextLook.stop();
    }
}
