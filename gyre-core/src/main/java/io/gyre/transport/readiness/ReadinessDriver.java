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

    final Poller poller;
    final SegmentPool pool;
    final Slots<ReadySocket<?>> slots = new Slots<>();

    private final ReadinessNetwork network;
    private final ArrayDeque<ReadySocket<?>> ready = new ArrayDeque<>();

    /** Closed or detached since the last poll. A JDK selector lets go of them only in the next. */
    private final ArrayDeque<ReadySocket<?>> leaving = new ArrayDeque<>();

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
        poller.poll(ready.isEmpty() && leaving.isEmpty() ? timeoutNanos : 0, this);
        while (!leaving.isEmpty()) {
            leaving.removeFirst().released();
        }
        return !ready.isEmpty();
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
            socket.abandon();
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
