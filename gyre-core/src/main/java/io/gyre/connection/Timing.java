package io.gyre.connection;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * What the timers of one {@link Connection} share: the record of its progress, and the looks at its socket. A
 * connection has this only once it has a timer or is closing.
 */
public final class Timing {
    private final Connection connection;
    private final Progress progress;

    /** The tasks of timers that have expired, and wait for a look at the socket. */
    private final ArrayDeque<Runnable> expired = new ArrayDeque<>(2);

    /** How many of them had expired when the current look began, or 0 if there is none. The rest need another. */
    private int covered;

    private @Nullable Closer closer;

    Timing(Connection connection, Progress progress) {
        this.connection = connection;
        this.progress = progress;
    }

    public Progress progress() {
        return progress;
    }

    /** Asks the kernel how far it has got with the output, which updates the {@link #progress()}. */
    public void sampleDelivery() {
        if (progress.isWorthSampling() && !connection.state().isTerminating()) {
            progress.sample(connection.undeliveredBytes(), connection.nanoTime());
        }
    }

    /** The output that the kernel holds for the peer's system, or 0 if it cannot tell. */
    public long bytesInKernel() {
        sampleDelivery();
        return Math.max(progress.undelivered(), 0);
    }

    /** The output that the peer's system has taken, counted from some earlier time. */
    public long acknowledgedBytes() {
        return progress.sentBytes() - bytesInKernel();
    }

    /** Whether output may be moving in the kernel with no event to say so. */
    public boolean isSending() {
        return connection.sender().hasQueuedOutput() || progress.isWorthSampling();
    }

    /** The first call starts the close timeout. */
    Closer closer(boolean unixDomain) {
        if (closer == null) {
            closer = new Closer(connection, unixDomain);
        }
        return closer;
    }

    /** The connection has closed. */
    void stop() {
        if (closer != null) {
            closer.stop();
        }
    }

    /** Runs the task of an expired timer behind those of earlier ones, and after a look if it asks for one. */
    void timerExpired(boolean lookFirst, Runnable task) {
        if (lookFirst || !expired.isEmpty()) {
            expired.add(task);
            lookIfNeeded();
        } else {
            task.run();
        }
    }

    /** Whether it waits for the answer to a look. */
    boolean isLooking() {
        return covered > 0;
    }

    /** The driver has looked. */
    void checked() {
        for (; covered > 0; covered--) {
            expired.remove().run();
        }
        lookIfNeeded();
    }

    private void lookIfNeeded() {
        if (covered == 0 && !expired.isEmpty() && !connection.state().isTerminating()) {
            covered = expired.size();
            connection.check();
        }
    }
}
