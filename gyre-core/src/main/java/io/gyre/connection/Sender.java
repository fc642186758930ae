package io.gyre.connection;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.PoolChange;
import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Output;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import jdk.jfr.FlightRecorder;

/**
 * The output side of a {@link Connection}. It decides when the {@link SendQueue} is sent, and what its length means:
 * writability, back-pressure and the limit. Methods are for the loop unless they say otherwise.
 */
public final class Sender {
    private static final int SENDS_AT_A_TIME = 16;

    /** A producer that the socket keeps up with is still told to wait after this many, so that others get a turn. */
    private static final int EARLY_SENDS_IN_A_TURN = 4;

    /** Writes that pile up in transit have the loop look at them after every so many bytes. */
    private static final int TRANSIT_STEP_BYTES = 16 * 1024;

    private final Connection connection;
    private final SendQueue queue;
    private final Writability writability = new Writability();
    private volatile SendLimits limits;
    private volatile boolean backPressure;
    private byte earlySends;
    private boolean batching;

    /** Whether the kernel is using the front of the queue, which must then stay as it is. */
    private boolean inFlight;

    Sender(Connection connection, SendLimits limits, Lease lease) {
        this.connection = connection;
        this.limits = limits;
        queue = new SendQueue(lease);
    }

    /** The end of the send queue. After adding to it, call {@link #written()}, or first ask {@link #needsRecheck()}. */
    public Buffer sink() {
        SendQueue queue = this.queue;
        if (queue.isResting()) {
            queue.borrowChains(connection.pool(), batching);
        }
        return queue.sink();
    }

    /** Moves bytes to the end of the send queue, unless they are already there. */
    public void write(Buffer bytes) {
        if (bytes != queue.sink()) {
            sink().write(bytes);
        }
    }

    public void write(Region region) {
        queue.add(region);
    }

    /** Whether {@link #written()} has anything to do. Most writes of a batch are spared it. */
    public boolean needsRecheck() {
        return queue.needsRecheck();
    }

    public void forceRecheck() {
        queue.forceRecheck();
    }

    /** Whether anything was written since the last send. */
    public boolean hasNewBytes() {
        return queue.hasNewBytes();
    }

    /** Output was added. It leaves at the next service, or at once if it has passed the high water mark. */
    public void written() {
        connection.requestService();
        SendLimits limits = this.limits;
        long bytes = outputInMemory();
        long mark = Math.min(limits.highWaterMark(), limits.maxQueuedBytes());
        if (bytes <= mark) {
            queue.setRecheckThreshold(mark - writability.heldBytes());
            return;
        }
        if (earlySends < EARLY_SENDS_IN_A_TURN || bytes > limits.maxQueuedBytes()) {
            earlySends = (byte) Math.min(earlySends + 1, EARLY_SENDS_IN_A_TURN);
            connection.listener().beforeSend();
            send(false);
        }
        updateWritability();
        connection.checkMemory();
    }

    /** Sends now, however many early sends the turn has had, and applies the water marks. */
    public void sendEarly() {
        connection.listener().beforeSend();
        send(true);
        updateWritability();
    }

    /**
     * Whether more than the high water mark waits for a socket that has refused it, or is held by a layer above; from
     * then until the output is writable again. Output that only waits for its turn to be sent does not count.
     */
    public boolean isStalled() {
        long mark = limits.highWaterMark();
        boolean refused = inFlight && !connection.isSendDeferred();
        if ((refused && queuedBytes() > mark) || heldBytes() > mark) {
            writability.markStalled();
        }
        return writability.isStalled();
    }

    /** Sends now, and tells the mark when the kernel has everything written so far. */
    public void flush(FlushMark mark) {
        if (connection.state().isTerminating() || connection.state().hasSocketFailed()) {
            mark.failed(connection.state().closedError());
        } else {
            queue.add(mark);
            send(true);
            connection.requestService();
        }
    }

    /** Ends the output once the queue has drained. */
    public void endOutput() {
        connection.closeOutput(Event.END_OUTPUT);
        send(false);
    }

    /**
     * Sends until the queue is empty, a send stays in flight, or other connections are due a turn.
     *
     * @param urgent whether a driver that gathers the turn's sends into one system call must make an exception
     */
    private void send(boolean urgent) {
        // Bytes behind a send in flight must stop counting as new too, or each service would ask for another.
        queue.seal();
        try {
            for (int count = 0; !inFlight && !queue.isEmpty(); count++) {
                if (!connection.state().canSend()) {
                    queue.discard(connection.state().closedError());
                } else if (count == SENDS_AT_A_TIME) {
                    connection.requestService();
                    return;
                } else {
                    // So large a send gains nothing from a batch, and the water marks need its outcome.
                    sendOnce(urgent || queue.memoryBytes() > limits.highWaterMark());
                }
            }
            if (queue.isEmpty()) {
                queue.returnChains();
                if (connection.state().output() == Output.ENDING
                        && connection.state().canSend()) {
                    connection.shutdownOutput();
                }
            }
        } catch (IOException error) {
            failSend(error);
        }
    }

    private void sendOnce(boolean urgent) throws IOException {
        long taken = connection.sendFront(queue, urgent);
        if (taken == StreamSocket.IN_FLIGHT) {
            inFlight = true;
        } else {
            sent(taken);
        }
    }

    /** The connection's service: sends what has gathered, and applies the water marks. */
    void service() {
        earlySends = 0;
        connection.listener().beforeSend();
        send(false);
        updateWritability();
    }

    /** The kernel has taken bytes, at once or at the end of a send in flight. */
    void sent(long bytes) {
        inFlight = false;
        connection.recordSent(bytes);
        queue.advance(bytes);
    }

    /** A send has failed, at once or in flight. */
    void failSend(IOException error) {
        inFlight = false;
        if (queue.currentRegion() != null && !(error instanceof ConnectionResetException)) {
            // The socket may be sound, and its peer must not take the bytes so far for the whole.
            connection.abort(error);
        } else {
            connection.socketFailed(error);
        }
        queue.discard(error);
    }

    private void updateWritability() {
        if (connection.state().isTerminating()) {
            return;
        }
        SendLimits limits = this.limits;
        long inMemory = outputInMemory();
        boolean wasCongested = writability.isCongested();
        boolean becameWritable = writability.update(queue.memoryBytes(), queue.regionBytes(), limits);
        if (inMemory > limits.maxQueuedBytes()) {
            overLimit(inMemory);
            return;
        }
        if (wasCongested != writability.isCongested() && FlightRecorder.isInitialized()) {
            BackPressureEvent.record(connection, !wasCongested, writability.publishedBytes());
        }
        if (becameWritable) {
            connection.listener().writable();
        }
        // After a socket error no output can drain, so input must not wait for that.
        boolean pushesBack =
                writability.isCongested() && backPressure && !connection.state().hasSocketFailed();
        chargeUnbuffered();
        boolean shortOfMemory = inMemory > 0 && connection.pool().budget().isTight();
        if (shortOfMemory) {
            MemoryGuard.current().reviewLater();
        }
        connection.setPaused(Pauser.CONNECTION, shortOfMemory || pushesBack);
        if (writability.heldFileBytes() > 0 && writability.heldBytes() == 0 && inMemory <= limits.lowWaterMark()) {
            // There is room for the next chunks of a file that the listener is reading.
            connection.requestService();
        }
    }

    /** What the handler has declared that it keeps on the heap. */
    public long declaredBytes() {
        return writability.declaredBytes();
    }

    /** Replaces what the handler has declared that it keeps on the heap. */
    public void setRetainedBytes(long bytes) {
        if (!connection.state().isTerminating()) {
            writability.setDeclaredBytes(bytes);
            chargeUnbuffered();
            connection.requestService();
        }
    }

    /** Counts against the group's limit what the handler has declared, and an estimate of the output in no buffer. */
    void chargeUnbuffered() {
        ConnectionListener listener = connection.listener();
        long held = writability.heldBytes();
        long inTransit = writability.inTransitBytes();
        // What a stage holds is usually in its own buffers, and must not count twice.
        charge((held > 0 ? Math.max(0, held - listener.retainedBytes()) : 0)
                + (inTransit > 0 && listener.isHoldingUpWrites() ? inTransit : 0)
                + writability.declaredBytes());
    }

    private void charge(long bytes) {
        long change = bytes - writability.chargedBytes();
        if (change != 0) {
            writability.setChargedBytes(bytes);
            connection.pool().chargeOther(change);
        }
    }

    private void overLimit(long bytes) {
        connection.listener().overLimit("the write queue", bytes, "maxQueuedBytes", limits.maxQueuedBytes());
    }

    /** Counts bytes in memory and in files that the listener has begun to hold back, or no longer does if negative. */
    public void hold(long bytes, long fileBytes) {
        writability.hold(bytes, fileBytes);
        queue.lowerRecheckThreshold(Math.max(bytes, 0));
        connection.requestService();
    }

    /** Counts a write that is about to leave for the loop, and returns false if that broke the limit. Any thread. */
    public boolean addInTransit(long estimate) {
        SendLimits limits = this.limits;
        long inMemory = writability.addInTransit(estimate, limits);
        // The newest write is judged only when it has been encoded, and a send was tried.
        if (inMemory - estimate > limits.maxQueuedBytes()) {
            overLimit(inMemory);
            return false;
        }
        if ((inMemory - estimate) / TRANSIT_STEP_BYTES != inMemory / TRANSIT_STEP_BYTES) {
            connection.requestService();
        }
        return true;
    }

    /** Writes that were in transit have been queued or dropped. Any thread. */
    public void removeInTransit(long estimate) {
        if (connection.inLoop()) {
            writability.publish(queue.memoryBytes(), queue.regionBytes());
        }
        writability.removeInTransit(estimate);
        connection.requestService();
    }

    /** Whether the output is within the water marks. Any thread. */
    public boolean isWritable() {
        return writability.isWritable();
    }

    /** All the output that waits, wherever it is. Any thread. */
    public long queuedBytes() {
        // This count is read first, as a write joins the others before it leaves this one.
        long inTransit = writability.inTransitBytes();
        return inTransit
                + (connection.inLoop()
                        ? writability.publish(queue.memoryBytes(), queue.regionBytes())
                        : writability.publishedBytes());
    }

    /** The output that is queued or held, files aside. */
    public long outputInMemory() {
        return queue.memoryBytes() + writability.heldBytes();
    }

    public long heldBytes() {
        return writability.heldBytes();
    }

    /** Whether output waits for the socket to take it. */
    public boolean hasQueuedOutput() {
        return !queue.isEmpty();
    }

    /** The output's part of the group's memory, apart from what is in the listener's buffers. */
    long weight() {
        return queue.weight() + writability.chargedBytes();
    }

    void defragment() {
        queue.defragment(inFlight);
    }

    /** The connection has been aborted. Frees what the kernel is not using, without waiting for the socket to close. */
    void dropUnsent() {
        queue.dropUnsent(inFlight);
    }

    /** The socket has left its loop, so a send that was still in flight has sent nothing. */
    void forgetSendInFlight() {
        inFlight = false;
    }

    /** Gives back all that it has of the loop's pool. The socket has left the loop. */
    void leavePool(PoolChange change) {
        queue.leavePool(change);
        charge(0);
    }

    void setBatching(boolean on) {
        batching = on;
        queue.setBatching(on);
    }

    /** The socket has closed, so the kernel has none of the queue any more. Drops all the output. */
    void discard(Throwable cause) {
        inFlight = false;
        queue.discard(cause);
        writability.hold(-writability.heldBytes(), -writability.heldFileBytes());
        writability.publish(0, 0);
        writability.setDeclaredBytes(0);
        charge(0);
    }

    SendLimits limits() {
        return limits;
    }

    /** Any thread. */
    public void setLimits(SendLimits limits) {
        this.limits = limits;
        if (connection.inLoop()) {
            queue.forceRecheck();
        }
        connection.requestService();
    }

    /** Sets whether reading stops while the output is over the high water mark. Any thread. */
    public void setBackPressure(boolean on) {
        backPressure = on;
        connection.requestService();
    }
}
