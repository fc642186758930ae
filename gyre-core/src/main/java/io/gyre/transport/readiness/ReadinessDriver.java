package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.OpenFile;
import io.gyre.transport.socket.Slots;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a queue of the sockets that have work, and serves them in turn. A socket that has spent its budget goes to the
 * back, so an edge-triggered poller need not report it again.
 */
final class ReadinessDriver implements Driver, Poller.Sink {
    private static final int SOCKETS_PER_DISPATCH = 1024;
    private static final long RETRY_NANOS = 1_000_000;

    final Poller poller;
    final SegmentPool pool;
    final Slots<ReadySocket<?>> slots = new Slots<>();

    private final ReadinessNetwork network;
    private final ArrayDeque<ReadySocket<?>> ready = new ArrayDeque<>();

    /** Closed or detached since the last poll. A JDK selector lets go of them only in the next. */
    private final ArrayDeque<ReadySocket<?>> leaving = new ArrayDeque<>();

    /** The tokens of the sockets whose sends are tried again at {@link #retryAt}. */
    private final ArrayDeque<Long> retries = new ArrayDeque<>();

    private long retryAt;
    private @Nullable Transfers transfers;
    private boolean closed;

    ReadinessDriver(ReadinessNetwork network, Poller poller, SegmentPool pool) {
        this.network = network;
        this.poller = poller;
        this.pool = pool;
    }

    @Override
    public void start() throws IOException {
        poller.start();
        transfers = network.newTransfers(pool);
    }

    Transfers transfers() {
        return requireNonNull(transfers, "the driver is not running");
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public boolean await(long timeoutNanos) throws IOException {
        if (closed) {
            throw new IOException("the driver is closed");
        }
        long longestWait = retries.isEmpty() ? timeoutNanos : Math.min(timeoutNanos, RETRY_NANOS);
        poller.poll(ready.isEmpty() && leaving.isEmpty() ? longestWait : 0, this);
        if (!retries.isEmpty() && System.nanoTime() - retryAt >= 0) {
            retrySends();
        }
        while (!leaving.isEmpty()) {
            leaving.removeFirst().onDeregistered();
        }
        return !ready.isEmpty();
    }

    void retryLater(long token) {
        if (retries.isEmpty()) {
            retryAt = System.nanoTime() + RETRY_NANOS;
        }
        retries.addLast(token);
    }

    private void retrySends() {
        while (!retries.isEmpty()) {
            ReadySocket<?> socket = slots.find(retries.removeFirst());
            if (socket != null) {
                socket.retrySend();
            }
        }
    }

    @Override
    public void ready(long token, int events) {
        ReadySocket<?> socket = slots.find(token);
        if (socket != null) {
            socket.ready(events);
        }
    }

    @Override
    public void dispatch() {
        for (int left = Math.min(ready.size(), SOCKETS_PER_DISPATCH); left > 0 && !closed; left--) {
            ready.removeFirst().takeTurn();
        }
    }

    void enqueue(ReadySocket<?> socket) {
        ready.addLast(socket);
    }

    void leave(ReadySocket<?> socket) {
        leaving.addLast(socket);
    }

    @Override
    public void wakeUp() {
        poller.wakeUp();
    }

    @Override
    public OpenFile openFile(Path path) throws IOException {
        return transfers().openFile(path);
    }

    @Override
    public long rebuilds() {
        return poller.rebuilds();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        for (ReadySocket<?> socket : slots.snapshot()) {
            socket.closeSilently();
        }
        ready.clear();
        leaving.clear();
        poller.close();
        if (transfers != null) {
            transfers.close();
            transfers = null;
        }
    }
}
