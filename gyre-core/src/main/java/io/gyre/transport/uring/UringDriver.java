package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.OpenFile;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.EventFd;
import io.gyre.transport.posix.PosixFile;
import io.gyre.transport.posix.PosixTransfers;
import io.gyre.transport.socket.Slots;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One loop's ring, and the turn that submits its sockets' requests and hands them their completions. */
final class UringDriver implements Driver {
    private static final long CLOSE_TIMEOUT_NANOS = 5_000_000_000L;
    private static final long WAKE_UP = Token.of(0, Token.WAKE_UP);

    final SegmentPool pool;
    final ReceiveBuffers buffers;
    final Slots<UringSocket<?>> sockets = new Slots<>();

    /**
     * Before Linux 7.0, a multishot receive that is woken for data and for the end of its stream at once may report
     * only the data, and then wait for ever. A TCP peer's orderly end is safe, but its reset is not.
     */
    final boolean multishotMissesEnds;

    /** Sockets that may need a request cancelled or started. */
    final ArrayDeque<UringSocket<?>> changed = new ArrayDeque<>();

    /** Sockets that wait for their turn to start a request. One that found no buffer goes to the back. */
    final ArrayDeque<UringSocket<?>> starting = new ArrayDeque<>();

    /** Sockets with an event that no completion will bring. */
    final ArrayDeque<UringSocket<?>> due = new ArrayDeque<>();

    private final Ring ring;
    private final EventFd wakeUps;
    private final int startsPerTurn;
    private @Nullable PosixTransfers transfers;
    private @Nullable SendBatch sends;
    private int streams;
    private boolean wakeUpsArmed;
    private int wakeUpFailure;
    private boolean closed;

    /** Whether the rings' memory is gone, which stops a dispatch during which a listener closed the driver. */
    private boolean unmapped;

    UringDriver(SegmentPool pool, RingSizes sizes, boolean multishotMissesEnds) throws IOException {
        this.pool = pool;
        this.multishotMissesEnds = multishotMissesEnds;
        ring = Ring.shrunkToFit(sizes);
        try {
            wakeUps = new EventFd();
        } catch (IOException e) {
            ring.close();
            throw e;
        }
        buffers = new ReceiveBuffers(pool, ring.providedBuffers);
        // More receives than buffers would only fail, and in a crowd each turn would then cost as much as the crowd.
        // And a multishot that completes into an overflow ends and is started again, so unless a turn starts fewer
        // requests than it takes completions, an overflow can keep itself going.
        startsPerTurn = Math.clamp(ring.completions.size() / 4, 1, buffers.most());
    }

    @Override
    public void start() throws IOException {
        checkOpen();
        ring.enable();
        transfers = new PosixTransfers(pool);
        sends = new SendBatch(ring);
    }

    /** Also keeps every later call away from the rings' memory, which is unmapped. */
    void checkOpen() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
    }

    /** Returns the socket's slot. */
    int add(UringSocket<?> socket) {
        if (socket instanceof UringStream) {
            streams++;
        }
        return sockets.add(socket);
    }

    /** The socket's requests have ended, unless the driver is closed. */
    void remove(UringSocket<?> socket, int slot) {
        sockets.remove(slot);
        // After a crowd the buffers lie scattered over the pool, and each keeps a whole slab from being freed.
        if (socket instanceof UringStream && --streams == 0 && !closed) {
            buffers.withdrawAll();
        }
    }

    PosixTransfers transfers() {
        return requireNonNull(transfers);
    }

    SendBatch sends() {
        return requireNonNull(sends);
    }

    @Override
    public boolean await(long timeoutNanos) throws IOException {
        return await(timeoutNanos, false, 1);
    }

    @Override
    public boolean hasDeferredSends() {
        return sends().isUnsubmitted();
    }

    @Override
    public boolean canGather() {
        return true;
    }

    @Override
    public boolean gather(long nanos, int enough) throws IOException {
        return await(nanos, true, enough);
    }

    private boolean await(long timeoutNanos, boolean pastSends, int events) throws IOException {
        checkOpen();
        if (wakeUpFailure != 0) {
            throw new IOException("io_uring cannot wait for wake-ups: " + Errno.text(wakeUpFailure));
        }
        boolean queuedAll = queueRequests();
        buffers.refill();
        // Each send completes as it is submitted, and is not what a gather waits for.
        int awaited = pastSends ? events + ring.submissions.pending() : events;
        ring.enter(queuedAll && due.isEmpty() ? timeoutNanos : 0, awaited);
        sends().submitted();

        // A wake-up has done its work by now, and is nothing to dispatch.
        CompletionQueue completions = ring.completions;
        while (!completions.isEmpty() && completions.token(completions.head()) == WAKE_UP) {
            complete(completions.head(), WAKE_UP);
            completions.advanceTo(completions.head() + 1);
        }
        return !completions.isEmpty() || !due.isEmpty();
    }

    /** Returns whether nothing was put off. */
    private boolean queueRequests() {
        if (!wakeUpsArmed && ring.makeRoom(1)) {
            // Each write is an edge, so the counter need never be read.
            ring.submissions.pollEdges(WAKE_UP, wakeUps.fd(), Uapi.POLLIN);
            wakeUpsArmed = true;
        }
        updateChanged();
        for (int left = startsPerTurn; left > 0 && !starting.isEmpty() && hasRoomForASocket(); left--) {
            starting.removeFirst().start(ring.submissions);
        }
        return wakeUpsArmed && changed.isEmpty() && starting.isEmpty();
    }

    private boolean hasRoomForASocket() {
        return ring.makeRoom(RingSizes.FEWEST_SUBMISSIONS);
    }

    private void updateChanged() {
        while (!changed.isEmpty() && hasRoomForASocket()) {
            changed.removeFirst().updateRequests(ring.submissions);
        }
    }

    @Override
    public void dispatch() {
        if (!closed) {
            fireEvents();
        }
    }

    private void fireEvents() {
        CompletionQueue completions = ring.completions;
        int end = completions.tail();
        // Writes first: they free memory, and let the replies to this turn's reads leave in this turn.
        for (int position = completions.head(); position != end && !unmapped; position++) {
            long token = completions.token(position);
            if (Token.kind(token) == Token.SEND || Token.kind(token) == Token.WRITABLE) {
                complete(position, token);
            }
        }
        for (int position = completions.head(); position != end && !unmapped; position++) {
            long token = completions.token(position);
            if (token != Token.NONE) {
                complete(position, token);
            }
        }
        if (!unmapped) {
            completions.advanceTo(end);
        }
        for (int budget = due.size(); budget > 0 && !unmapped; budget--) {
            due.removeFirst().fireDue();
        }
    }

    private void complete(int position, long token) {
        int result = ring.completions.result(position);
        int flags = ring.completions.flags(position);
        ring.completions.markHandled(position);
        if (token == WAKE_UP) {
            wakeUpsArmed = (flags & Uapi.CQE_F_MORE) != 0;
            wakeUpFailure = result < 0 && !UringSocket.isCancellation(result) ? result : 0;
            return;
        }
        UringSocket<?> socket = sockets.find(Token.identity(token));
        if (socket == null) {
            // A socket stays until its requests have ended, so this is a cancel that came too late.
            assert Token.kind(token) == Token.CANCEL_READ || Token.kind(token) == Token.CANCEL_WRITABLE;
            return;
        }
        try {
            deliver(socket, Token.kind(token), result, flags);
        } catch (Throwable e) {
            socket.fault(e);
        }
    }

    private void deliver(UringSocket<?> socket, int kind, int result, int flags) throws IOException {
        switch (kind) {
            case Token.READ -> {
                Segment data = buffers.claim(result, flags);
                socket.readCompleted(result, flags, data);
            }
            case Token.SEND -> ((UringStream) socket).sendCompleted(result);
            case Token.WRITABLE -> socket.writableCompleted(result, flags);
            default -> socket.cancelMissed(kind);
        }
    }

    @Override
    public void wakeUp() {
        wakeUps.signal();
    }

    @Override
    public OpenFile openFile(Path path) throws IOException {
        return PosixFile.open(path);
    }

    @Override
    public long reservedBytes() {
        return buffers.reservedBytes();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        for (UringSocket<?> socket : sockets.snapshot()) {
            socket.closeSilently();
        }
        // Closing the ring would end its requests only later. If they will not end, the buffers stay taken for good,
        // which keeps their slabs from being freed under the kernel.
        if (drain()) {
            buffers.withdrawAll();
        }
        for (UringSocket<?> socket : sockets.snapshot()) {
            socket.leave();
        }
        unmapped = true;
        ring.close();
        wakeUps.close();
        if (transfers != null) {
            transfers.close();
        }
        if (sends != null) {
            sends.close();
        }
    }

    /** Returns whether the kernel has given back all that the sockets had asked of it. */
    private boolean drain() {
        long deadline = System.nanoTime() + CLOSE_TIMEOUT_NANOS;
        try {
            for (long left = CLOSE_TIMEOUT_NANOS; !sockets.isEmpty() && left > 0; left = deadline - System.nanoTime()) {
                while (!starting.isEmpty()) {
                    starting.removeFirst().start(ring.submissions); // A closing socket starts nothing.
                }
                updateChanged();
                ring.enter(changed.isEmpty() && due.isEmpty() ? left : 0, 1);
                fireEvents();
            }
        } catch (IOException broken) {
            return false;
        }
        return sockets.isEmpty();
    }
}
