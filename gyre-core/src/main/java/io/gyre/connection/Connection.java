package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Input;
import io.gyre.connection.ConnectionState.Output;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * One stream socket's life, in bytes, and the same on every transport. It turns the socket's events and its owner's
 * requests into events of its {@link ConnectionState}, and is the only class that calls the socket or holds the loop.
 *
 * <p>Methods are for the loop unless they say otherwise. Whatever an entry from the driver, a timer or a task throws
 * ends in {@link #crash}, and so costs this connection alone.
 */
public final class Connection extends LoopMember implements StreamSocket.Listener, Runnable {
    /** The only way up. Every call comes on the loop, except where a method says otherwise. */
    public interface Listener {
        /** Takes over a segment of input, even if it throws. */
        void received(Segment data);

        /** The peer has ended its output cleanly. */
        void inputEnded();

        /** A pause may have ended, or a close begun, so waiting input is worth another look at the next service. */
        void inputUnblocked();

        /** What to do with input while the connection is paused or closing. */
        Demand demand();

        /** What is left of the input that came before the socket failed. */
        Backlog backlog();

        /** The memory that it holds for this connection. */
        long retainedBytes();

        /** Does the work that {@link #requestService()} was called for. No call of its own is running. */
        void service();

        /** The last chance to write what it has gathered. */
        void beforeSend();

        /** The output had passed the high water mark, and has now drained to the low one. */
        void writable();

        /** The output is no longer open: it is ending, has ended or is lost. It may be told again. Any thread. */
        void outputClosed();

        /** Something has grown to a size that is over the named limit. It must abort. Any thread. */
        void overLimit(String what, long size, String limit, long value);

        /** The state may have changed. */
        void advanced();

        /** The loop has begun a graceful shutdown. */
        void shutdown();

        /** The last call. */
        void closed();
    }

    /** What the listener wants of input that it cannot deliver now. */
    public enum Demand {
        /** Read on, as a handshake must. */
        NOW,

        /** Leave it in the kernel, as it may be wanted. */
        LATER,

        /** Nobody will take it once a close has begun. */
        NEVER
    }

    /** The state of the input that the listener has yet to deliver. */
    public enum Backlog {
        EMPTY,

        /** It will be delivered once the pauses have ended, however long that takes. */
        WAITING,

        /** It is behind a pause that may be waiting for the output to drain, which it now never will. */
        STUCK
    }

    private static final int SENDS_AT_A_TIME = 16;

    /** A producer that the socket keeps up with is still told to wait after this many, so that others get a turn. */
    private static final int EARLY_SENDS_IN_A_TURN = 4;

    private static final AtomicIntegerFieldUpdater<Connection> SERVICE_POSTED =
            AtomicIntegerFieldUpdater.newUpdater(Connection.class, "servicePosted");

    /** What a connection needs only once it has a timer or is closing. */
    private static final class Timing {
        private final Progress progress;

        /** The tasks of expired timers. The first {@link #covered} expired before the socket's current check began. */
        private final ArrayDeque<Runnable> expired = new ArrayDeque<>(2);

        private int covered;
        private @Nullable CloseTimer close;
        private @Nullable ConnectionTimer closeLook;
        private long retainedAtLastLook;

        Timing(Progress progress) {
            this.progress = progress;
        }
    }

    private final LoopCore core;
    private final StreamSocket socket;
    private final boolean unixDomain;
    private final Listener listener;
    private final ConnectionState state = new ConnectionState();
    private final Writability writability = new Writability();
    private final SendQueue queue;
    private volatile SendLimits limits;
    private volatile boolean backPressure;
    private volatile boolean exemptFromMemoryLimit;
    private volatile int servicePosted;
    private @Nullable Timing timing;
    private long lastTraffic;
    private boolean hasReceived;
    private boolean hasSent;
    private byte earlySends;

    /**
     * Wraps a connected socket. The caller passes the socket's events here, and then calls {@link #open()}.
     *
     * @param lease guards the buffer that {@link #sink()} returns
     */
    public Connection(
            LoopCore core, StreamSocket socket, boolean unixDomain, SendLimits limits, Lease lease, Listener listener) {
        this.core = core;
        this.socket = socket;
        this.unixDomain = unixDomain;
        this.limits = limits;
        this.listener = listener;
        queue = new SendQueue(lease);
        lastTraffic = core.turnNanos();
    }

    /** Joins the loop. From now on the listener's {@code closed} is sure to come. */
    public void open() {
        core.add(this);
        core.counters().channelOpened();
        MemoryGuard.install();
        requestService();
    }

    // The entries from the driver.

    @Override
    public void received(Segment data) {
        try {
            core.received(data.length(), lastTraffic);
            hasReceived = true;
            lastTraffic = core.turnNanos();
            if (timing != null) {
                // The turn's own reading of the clock is too old if the process stood still since.
                timing.progress.inputMoved(core.nanoTime());
            }
            if (state.isClosing() && discardsInput()) {
                state.apply(Event.INPUT_DISCARDED);
                data.release();
                return;
            }
            listener.received(data);
            advance();
            if (core.pool().budget().isTight()) {
                requestService();
            }
        } catch (Throwable error) {
            crash(error);
        }
    }

    @Override
    public void endOfInput() {
        guard(() -> {
            state.apply(Event.INPUT_ENDED);
            // Once a send has met a reset, the kernel reports it as a plain end, which must not pass for a clean one.
            if (!state.hasSocketFailed() && !state.isTerminating()) {
                listener.inputEnded();
            }
        });
    }

    @Override
    public void receiveFailed(IOException error) {
        guard(() -> {
            state.apply(Event.INPUT_ENDED);
            socketFailed(error);
        });
    }

    @Override
    public void sent(long bytes) {
        try {
            queue.setInFlight(false);
            recordSent(bytes);
            service();
        } catch (Throwable error) {
            crash(error);
        }
    }

    @Override
    public void sendFailed(IOException error) {
        queue.setInFlight(false);
        guard(() -> failSend(error));
    }

    @Override
    public void checked(@Nullable IOException failure) {
        guard(() -> {
            if (failure != null) {
                socketFailed(failure);
            }
            Timing waits = timing();
            for (; waits.covered > 0; waits.covered--) {
                waits.expired.remove().run();
            }
            checkForExpiredTimers();
        });
    }

    @Override
    public void failed(Throwable error) {
        crash(error);
    }

    @Override
    public void connected() {
        throw new AssertionError("a connection starts connected");
    }

    @Override
    public void connectFailed(IOException error) {
        throw new AssertionError("a connection starts connected", error);
    }

    @Override
    public void closed() {
        if (!state.apply(Event.SOCKET_CLOSED)) {
            return;
        }
        core.remove(this);
        guard(() -> {
            stopCloseTimer();
            queue.setInFlight(false);
            queue.discard(state.closedError());
        });
        guard(listener::closed);
        guard(() -> {
            // A last callback may have written to the sink again.
            queue.discard(state.closedError());
            writability.hold(-writability.heldBytes(), -writability.heldFileBytes());
            writability.publish(0, 0);
        });
    }

    // The entries from the loop.

    /** Has the loop bring everything up to date, before it next sleeps and never inside this call. Any thread. */
    public void requestService() {
        if (core.inLoop()) {
            core.requestFlush(this);
        } else if (SERVICE_POSTED.compareAndSet(this, 0, 1)) {
            // If the loop is ending and refuses the task, it closes the connection anyway.
            var _ = core.post(this);
        }
    }

    /** The task that another thread's {@link #requestService()} posts. */
    @Override
    public void run() {
        servicePosted = 0;
        guard(() -> {
            listener.inputUnblocked();
            listener.service();
        });
    }

    @Override
    protected void flush() {
        try {
            service();
        } catch (Throwable error) {
            crash(error);
        }
    }

    @Override
    protected void shutdown() {
        guard(listener::shutdown);
    }

    @Override
    protected void abandon(Throwable cause) {
        guard(() -> giveUp(cause));
    }

    @Override
    protected void forceClosed() {
        closed();
    }

    /** Runs a step now if this is the loop, or else there. Returns false if the loop has ended. Any thread. */
    public boolean onLoop(Runnable step) {
        if (core.inLoop()) {
            guard(step);
            return true;
        }
        return core.post(() -> guard(step));
    }

    private void guard(Runnable step) {
        try {
            step.run();
            requestService();
        } catch (Throwable error) {
            crash(error);
        }
    }

    /** Something that nobody expected was thrown, so nothing about this connection can be trusted any more. */
    public void crash(Throwable error) {
        try {
            abort(error);
        } finally {
            core.report("a connection failed unexpectedly, and is aborted", error);
        }
    }

    // The order of steps.

    private void service() {
        if (!state.isTerminating()) {
            listener.service();
            earlySends = 0;
            listener.beforeSend();
            send(false);
            updateWritability();
        }
        advance();
    }

    /** Brings the socket and the timers in line with the state, and takes any step towards closed that is due. */
    private void advance() {
        if (!state.isTerminating()) {
            socket.setReading(wantsInput());
            listener.advanced();
        }
        switch (state.phase()) {
            case OPEN, CLOSED -> {}
            case FAILED -> awaitDelivery();
            case CLOSING, FLUSHING, LINGERING -> advanceClose();
            case ABORTING, RELEASING -> closeSocket();
        }
    }

    // Input.

    private boolean wantsInput() {
        if (state.isClosing()) {
            // It goes on reading, or a peer that writes before it reads would never take the last reply.
            return discardsInput() || listener.demand() == Demand.NOW;
        }
        return !state.isPaused() || listener.demand() == Demand.NOW;
    }

    private boolean discardsInput() {
        return state.input() == Input.DISCARDING || state.isTerminating() || listener.demand() == Demand.NEVER;
    }

    /** Sets or clears a pause. Any thread. */
    public void setPaused(Pauser who, boolean paused) {
        boolean onLoop = core.inLoop();
        if (state.setPaused(who, paused, onLoop)) {
            if (onLoop) {
                listener.inputUnblocked();
            }
            requestService();
        }
    }

    /** Starts a pass through the waiting input, in which resumes from other threads take effect. */
    public void confirmResume() {
        state.confirmResume();
    }

    /** The listener's callbacks begin, and may write many small messages. */
    public void beginBatch() {
        core.working(listener);
        queue.setBatching(true);
    }

    public void endBatch() {
        core.working(null);
        queue.setBatching(false);
    }

    // Output.

    /** The end of the send queue. After adding to it, call {@link #written()}, or first ask {@link #needsRecheck()}. */
    public Buffer sink() {
        SendQueue queue = this.queue;
        if (queue.isResting()) {
            queue.borrowChains(core.pool());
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
        requestService();
        SendLimits limits = this.limits;
        long bytes = outputInMemory();
        long mark = Math.min(limits.highWaterMark(), limits.maxQueuedBytes());
        if (bytes <= mark) {
            queue.setRecheckThreshold(mark - writability.heldBytes());
            return;
        }
        if (earlySends < EARLY_SENDS_IN_A_TURN || bytes > limits.maxQueuedBytes()) {
            earlySends = (byte) Math.min(earlySends + 1, EARLY_SENDS_IN_A_TURN);
            listener.beforeSend();
            send(false);
        }
        updateWritability();
    }

    /** Sends now, and tells the mark when the kernel has everything written so far. */
    public void flush(FlushMark mark) {
        if (state.isTerminating() || state.hasSocketFailed()) {
            mark.failed(state.closedError());
        } else {
            queue.add(mark);
            send(true);
            requestService();
        }
    }

    /** Ends the output once the queue has drained. */
    public void endOutput() {
        closeOutput(Event.END_OUTPUT);
        send(false);
    }

    /** A write was lost, so nothing after it may be sent, not even an end of output. */
    public void loseOutput(Throwable cause) {
        state.recordCause(cause);
        closeOutput(Event.OUTPUT_LOST);
    }

    private void closeOutput(Event event) {
        if (state.apply(event)) {
            listener.outputClosed();
            requestService();
        }
    }

    /**
     * Sends until the queue is empty, a send stays in flight, or other connections are due a turn.
     *
     * @param urgent whether a driver that gathers the turn's sends into one system call must make an exception
     */
    private void send(boolean urgent) {
        queue.forceRecheck();
        try {
            for (int count = 0; !queue.isInFlight() && !queue.isEmpty(); count++) {
                if (!state.canSend()) {
                    queue.discard(state.closedError());
                } else if (count == SENDS_AT_A_TIME) {
                    requestService();
                    return;
                } else {
                    sendOnce(urgent);
                }
            }
            if (queue.isEmpty()) {
                queue.returnChains();
                if (state.output() == Output.ENDING && state.canSend()) {
                    socket.shutdownOutput();
                    closeOutput(Event.OUTPUT_ENDED);
                }
            }
        } catch (IOException error) {
            failSend(error);
        }
    }

    private void sendOnce(boolean urgent) throws IOException {
        Region region = queue.currentRegion();
        long taken;
        if (region != null) {
            taken = socket.sendFile(region.open(core.driver()), region.position(), region.remaining());
        } else {
            long bytes = queue.prepareSend();
            taken = urgent ? socket.sendNow(queue.firstSegment(), bytes) : socket.send(queue.firstSegment(), bytes);
        }
        if (taken == StreamSocket.IN_FLIGHT) {
            queue.setInFlight(true);
        } else {
            recordSent(taken);
        }
    }

    private void recordSent(long bytes) {
        hasSent = true;
        lastTraffic = core.turnNanos();
        if (timing != null) {
            timing.progress.sent(core.nanoTime());
        }
        core.counters().sent(bytes);
        queue.advance(bytes);
    }

    private void failSend(IOException error) {
        if (queue.currentRegion() != null && !(error instanceof ConnectionResetException)) {
            // The socket may be sound, and its peer must not take the bytes so far for the whole.
            abort(error);
        } else {
            socketFailed(error);
        }
        queue.discard(error);
    }

    private void updateWritability() {
        if (state.isTerminating()) {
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
            BackPressureEvent.record(this, !wasCongested, writability.publishedBytes());
        }
        if (becameWritable) {
            listener.writable();
        }
        // After a socket error no output can drain, so input must not wait for that.
        boolean pushesBack = writability.isCongested() && backPressure && !state.hasSocketFailed();
        boolean shortOfMemory = isShortOfMemory(inMemory);
        if (shortOfMemory) {
            MemoryGuard.reviewLater();
        }
        setPaused(Pauser.CONNECTION, shortOfMemory || pushesBack);
        if (writability.heldFileBytes() > 0 && writability.heldBytes() == 0 && inMemory <= limits.lowWaterMark()) {
            // There is room for the next chunks of a file that the listener is reading.
            requestService();
        }
    }

    private void overLimit(long bytes) {
        listener.overLimit("the write queue", bytes, "maxQueuedBytes", limits.maxQueuedBytes());
    }

    private boolean isShortOfMemory(long output) {
        MemoryBudget budget = core.pool().budget();
        if (!budget.isTight()) {
            return false;
        }
        return output > 0 || (budget.isExceeded() && !exemptFromMemoryLimit && listener.retainedBytes() > 0);
    }

    /** Counts bytes in memory and in files that the listener has begun to hold back, or no longer does if negative. */
    public void hold(long bytes, long fileBytes) {
        writability.hold(bytes, fileBytes);
        requestService();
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
        return true;
    }

    /** Writes that were in transit have been queued or dropped. Any thread. */
    public void removeInTransit(long estimate) {
        if (core.inLoop()) {
            writability.publish(queue.memoryBytes(), queue.regionBytes());
        }
        writability.removeInTransit(estimate);
        requestService();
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
                + (core.inLoop()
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

    // Closing.

    /** Begins an orderly close. The listener must follow it with {@link #closePassed()}. Any thread. */
    public void close(@Nullable Throwable cause) {
        state.recordCause(cause);
        if (state.apply(Event.CLOSE) && core.inLoop()) {
            listener.inputUnblocked();
        }
        requestService();
    }

    /** The listener has written all that it ever will. */
    public void closePassed() {
        state.apply(Event.CLOSE_PASSED);
        requestService();
    }

    /** Drops the output and resets the socket. Any thread. */
    public void abort(Throwable cause) {
        state.recordCause(cause);
        closeOutput(Event.ABORT);
        if (core.inLoop()) {
            closeSocket();
        }
    }

    /** Keeps a cause for a close that comes later. Any thread. */
    public void recordCause(@Nullable Throwable cause) {
        state.recordCause(cause);
    }

    private void socketFailed(IOException error) {
        if (state.phase() == Phase.LINGERING) {
            sampleDelivery();
            if (closeTimer().bytesAtRisk() == 0) {
                // The peer's system has everything, so this is only a rude way of ending.
                release();
                return;
            }
        }
        state.recordCause(error);
        closeOutput(Event.SOCKET_ERROR);
    }

    /** After a socket error, waits until the input that came before it has been delivered. */
    private void awaitDelivery() {
        Backlog backlog = listener.backlog();
        if (backlog == Backlog.EMPTY && state.hasInputEnded()) {
            release();
        } else if (backlog != Backlog.STUCK && state.isPaused()) {
            stopCloseTimer();
        } else {
            long retained = listener.retainedBytes();
            if (retained != timing().retainedAtLastLook) {
                timing().retainedAtLastLook = retained;
                closeTimer().restart(core.nanoTime());
            }
            scheduleCloseLook();
        }
    }

    private void advanceClose() {
        CloseTimer timer = closeTimer();
        if (state.phase() == Phase.CLOSING || (state.phase() == Phase.FLUSHING && !queue.isEmpty())) {
            scheduleCloseLook();
        } else if (state.hasInputEnded()) {
            // Nothing more can arrive to cause a reset, so the kernel can finish by itself.
            release();
        } else if (state.phase() == Phase.FLUSHING) {
            sampleDelivery();
            if (timer.startLinger(hasSent || hasReceived, core.nanoTime(), limits)) {
                linger();
            } else {
                release();
            }
        }
    }

    private void linger() {
        if (!state.apply(Event.LINGER)) {
            return;
        }
        try {
            if (!state.hasOutputEnded()) {
                socket.shutdownOutput();
                closeOutput(Event.OUTPUT_ENDED);
            }
        } catch (IOException peerIsGone) {
            // The next read tells whether it ended cleanly first.
        }
        closeLook().stop();
        scheduleCloseLook();
    }

    private CloseTimer closeTimer() {
        Timing waits = timing();
        if (waits.close == null) {
            waits.close = new CloseTimer(waits.progress, state.isPaused(), unixDomain, core.nanoTime());
        }
        return waits.close;
    }

    private ConnectionTimer closeLook() {
        Timing waits = timing();
        if (waits.closeLook == null) {
            waits.closeLook = new ConnectionTimer(this, this::judgeClose);
        }
        return waits.closeLook;
    }

    private void scheduleCloseLook() {
        if (!closeLook().isRunning()) {
            closeLook().start(closeTimer().nextLook(isSending(), core.nanoTime(), limits));
        }
    }

    private void stopCloseTimer() {
        if (timing != null && timing.closeLook != null) {
            timing.closeLook.stop();
            timing.close = null;
        }
    }

    private void judgeClose(long lookedAt) {
        if (state.isTerminating()) {
            return;
        }
        sampleDelivery();
        switch (closeTimer().verdict(lookedAt, limits)) {
            case WAIT -> scheduleCloseLook();
            case DONE -> release();
            case TIMED_OUT -> giveUp(closeTimedOut());
        }
    }

    private SocketTimeoutException closeTimedOut() {
        long atRisk = closeTimer().bytesAtRisk();
        String what = state.phase() == Phase.LINGERING && atRisk == StreamSocket.UNKNOWN
                ? "could not confirm delivery to a peer that kept sending,"
                : "made no progress, with " + (queuedBytes() + Math.max(atRisk, 0)) + " bytes undelivered,";
        return new SocketTimeoutException(
                "closing " + this + " " + what + " within closeTimeout = " + limits.closeTimeout());
    }

    /** Stops waiting. Output that the kernel has whole is left to it, as it may yet arrive. */
    private void giveUp(Throwable cause) {
        if (state.phase() == Phase.LINGERING) {
            state.recordCause(cause);
            release();
        } else {
            abort(cause);
        }
    }

    private void release() {
        state.apply(Event.RELEASE);
        closeSocket();
    }

    private void closeSocket() {
        if (state.phase() == Phase.ABORTING) {
            // The phase changes first, so that if the reset throws, the next attempt is a plain close.
            state.apply(Event.SOCKET_RESET);
            socket.abort();
        } else if (state.phase() == Phase.RELEASING) {
            socket.close();
        }
    }

    // Timers.

    void arm(Timer timer, long deadline) {
        core.arm(timer, deadline);
    }

    void disarm(Timer timer) {
        core.disarm(timer);
    }

    void timerExpired(boolean lookFirst, Runnable task) {
        guard(() -> {
            if (lookFirst || (timing != null && !timing.expired.isEmpty())) {
                timing().expired.add(task);
                checkForExpiredTimers();
            } else {
                task.run();
            }
        });
    }

    private void checkForExpiredTimers() {
        Timing waits = requireNonNull(timing);
        if (waits.covered == 0 && !waits.expired.isEmpty() && !state.isTerminating()) {
            waits.covered = waits.expired.size();
            socket.check();
        }
    }

    private Timing timing() {
        if (timing == null) {
            timing = new Timing(new Progress(lastTraffic, hasSent));
        }
        return timing;
    }

    /** When each direction last moved. The first call starts the record. */
    public Progress progress() {
        return timing().progress;
    }

    /** Asks the kernel how far it has got with the output, which updates {@link #progress()}. */
    public void sampleDelivery() {
        if (progress().isWorthSampling() && !state.isTerminating()) {
            progress().sample(socket.undeliveredBytes(), core.nanoTime());
        }
    }

    /** Whether output may be moving in the kernel with no event to say so. */
    public boolean isSending() {
        return !queue.isEmpty() || progress().isWorthSampling();
    }

    // Settings, and what the listener may know of the loop.

    /** Any thread. */
    public ConnectionState state() {
        return state;
    }

    /** Any thread. */
    public void setLimits(SendLimits limits) {
        this.limits = limits;
        if (core.inLoop()) {
            queue.forceRecheck();
        }
        requestService();
    }

    /** Sets whether reading stops while the output is over the high water mark. Any thread. */
    public void setBackPressure(boolean on) {
        backPressure = on;
        requestService();
    }

    /** Any thread. */
    public void setExemptFromMemoryLimit(boolean exempt) {
        exemptFromMemoryLimit = exempt;
    }

    /** The memory that counts against it when the group is at its limit. */
    long weight() {
        // What a stage holds is usually in its own buffers, and must not count twice.
        long above = Math.max(listener.retainedBytes(), writability.heldBytes());
        return exemptFromMemoryLimit ? 0 : queue.pinnedBytes() + above;
    }

    Listener listener() {
        return listener;
    }

    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        openSocket().setOption(option, value);
    }

    public <T> T getOption(SocketOption<T> option) throws IOException {
        return openSocket().getOption(option);
    }

    private StreamSocket openSocket() throws ClosedException {
        if (state.isTerminating()) {
            throw new ClosedException();
        }
        return socket;
    }

    /** An empty chain of the loop's pool. */
    public Chain takeChain() {
        return core.pool().takeChain();
    }

    /** Any thread. */
    public EventLoop loop() {
        return core.loop();
    }

    /** Any thread. */
    public boolean inLoop() {
        return core.inLoop();
    }

    /** Any thread. */
    public long nanoTime() {
        return core.nanoTime();
    }

    @Override
    public String toString() {
        return listener.toString();
    }
}
