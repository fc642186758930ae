package io.gyre.http.websocket;

import io.gyre.channel.StageContext;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * Pings a peer that has been silent for a period, and aborts the channel if it stays silent for another. Any byte is an
 * answer. The peer is not blamed while the ping is behind output that it is still taking, while this end is not
 * reading, or for a time in which this process stood still.
 */
final class Heartbeat {
    private enum State {
        /** Bytes have arrived in this period. */
        HEARD,
        SILENT,

        /** At the last look, the peer's system had yet to take what was written before the ping. */
        PING_BEHIND_OUTPUT,

        /** The peer has had this period to answer. */
        PINGED,
        STOPPED
    }

    private final StageContext<?, ?> context;
    private final Duration period;
    private final Runnable ping;
    private State state = State.SILENT;
    private long periodStart;

    // These two are readings of the context's acknowledgedBytes().
    private long pingPosition;
    private long lastAcknowledged;

    Heartbeat(StageContext<?, ?> context, Duration period, Runnable ping) {
        this.context = context;
        this.period = period;
        this.ping = ping;
    }

    void start() {
        if (!period.isZero()) {
            startPeriod();
        }
    }

    void heard() {
        if (state != State.STOPPED) {
            state = State.HEARD;
        }
    }

    void stop() {
        state = State.STOPPED;
    }

    private void startPeriod() {
        periodStart = context.channel().loop().nanoTime();
        var _ = context.schedule(this::endPeriod, period);
    }

    private void endPeriod() {
        if (state == State.STOPPED || !context.channel().isOpen()) {
            return;
        }
        switch (state) {
            case HEARD -> state = State.SILENT;
            case PING_BEHIND_OUTPUT -> checkProgress();
            case PINGED -> checkAnswer();
            default -> sendPing();
        }
        startPeriod();
    }

    private void sendPing() {
        long ahead = context.unacknowledgedBytes();
        lastAcknowledged = context.acknowledgedBytes();
        pingPosition = lastAcknowledged + ahead;
        state = ahead > 0 ? State.PING_BEHIND_OUTPUT : State.PINGED;
        ping.run();
    }

    private void checkProgress() {
        long acknowledged = context.acknowledgedBytes();
        if (acknowledged >= pingPosition) {
            state = State.PINGED;
        } else if (acknowledged == lastAcknowledged && !stoodStill()) {
            abort("took no output");
        }
        lastAcknowledged = acknowledged;
    }

    private void checkAnswer() {
        if (context.isPaused()) {
            // The answer cannot be seen. Another ping shows the peer that this end lives, though it sends no pongs.
            sendPing();
        } else if (!stoodStill()) {
            abort("did not answer a ping");
        }
    }

    /** A period that ends very late may have begun with a stall, in which the ping never left. */
    private boolean stoodStill() {
        Duration elapsed = Duration.ofNanos(context.channel().loop().nanoTime() - periodStart);
        return elapsed.minus(period).compareTo(period.dividedBy(2)) > 0;
    }

    private void abort(String what) {
        state = State.STOPPED;
        context.channel()
                .abort(new SocketTimeoutException("the peer was silent and " + what + " within heartbeat = " + period));
    }
}
