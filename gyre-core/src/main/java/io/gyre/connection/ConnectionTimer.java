package io.gyre.connection;

import io.gyre.loop.internal.Timer;
import java.util.function.LongConsumer;

/**
 * A timer of one connection. It fires only after the driver has looked at the socket once more, so that a delay on this
 * side, such as a long collection, is not blamed on the peer. For the connection's loop.
 */
public final class ConnectionTimer extends Timer {
    private final Connection connection;
    private final LongConsumer task;
    private boolean looksFirst = true;

    /** Changes whenever the timer is started or stopped, so that the answer to an earlier look is ignored. */
    private int generation;

    private boolean running;

    /**
     * Creates a timer that is not running.
     *
     * @param task is given the time of the look: all that had reached the socket by then has been reported
     */
    public ConnectionTimer(Connection connection, LongConsumer task) {
        this.connection = connection;
        this.task = task;
    }

    /** Starts or moves the timer. */
    public void start(long deadline) {
        generation++;
        running = true;
        looksFirst = true;
        connection.arm(this, deadline);
    }

    /** Like {@link #start}, for a task that judges nobody. It still fires behind the timers that were due before it. */
    public void startWithoutLook(long deadline) {
        start(deadline);
        looksFirst = false;
    }

    public void stop() {
        generation++;
        running = false;
        connection.disarm(this);
    }

    /** Whether it has been started, and has neither fired nor been stopped since. */
    public boolean isRunning() {
        return running;
    }

    @Override
    protected void expire() {
        int expired = generation;
        long lookedAt = connection.nanoTime();
        Runnable fire = () -> {
            if (generation == expired) {
                running = false;
                task.accept(lookedAt);
            }
        };
        connection.onLoop(() -> connection.timing().timerExpired(looksFirst, fire));
    }
}
