package io.gyre.connection;

import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.connection.ConnectionListener.Demand;
import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Input;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * One stream socket's life, in bytes, and the same on every transport. It turns the socket's events and its owner's
 * requests into events of its {@link ConnectionState}, and is the only class that calls the socket or holds the loop.
 *
 * <p>Methods are for the loop unless they say otherwise. Whatever an entry from the driver, a timer or a task throws
 * ends in {@link #crash}, and so costs this connection alone.
 *
 * <p>It stays on one loop. What it takes to move is in a subclass, so that the others carry no field or test for it.
 */
public sealed class Connection extends LoopMember implements StreamSocket.Listener, Runnable permits MovableConnection {
    private final StreamSocket socket;
    private final boolean unixDomain;
    private final ConnectionListener listener;
    private final ConnectionState state = new ConnectionState();
    private final Sender sender;
    private LoopCore core;
    private volatile boolean exemptFromMemoryLimit;
    private @Nullable Timing timing;
    private long lastTraffic;
    private boolean hasReceived;
    private boolean hasSent;

    /**
     * Wraps a connected socket. The caller passes the socket's events here, and then calls {@link #open()}.
     *
     * @param lease guards the buffer that {@link Sender#sink()} returns
     */
    public Connection(
            LoopCore core,
            StreamSocket socket,
            boolean unixDomain,
            SendLimits limits,
            Lease lease,
            ConnectionListener listener) {
        this.core = core;
        this.socket = socket;
        this.unixDomain = unixDomain;
        this.listener = listener;
        sender = new Sender(this, limits, lease);
        lastTraffic = core.turnNanos();
    }

    /** Joins the loop. From now on the listener's {@code closed} is sure to come. */
    public void open() {
        core.add(this);
        core.counters().channelOpened();
        MemoryGuard.current().opened(this);
        requestService();
    }

    // The entries from the driver.

    @Override
    public void received(Segment data) {
        try {
            recordReceived(data.length());
            if (state.isClosing() && discardsInput()) {
                state.apply(Event.INPUT_DISCARDED);
                data.release();
                return;
            }
            listener.received(data);
            advance();
            if (sender.heldBytes() > 0) {
                sender.chargeUnbuffered();
            }
            if (core.pool().budget().isTight()) {
                requestService();
                checkMemory();
            }
        } catch (Throwable error) {
            crash(error);
        }
    }

    void recordReceived(int bytes) {
        core.received(bytes, lastTraffic);
        hasReceived = true;
        lastTraffic = core.turnNanos();
        if (timing != null) {
            // The turn's own reading of the clock is too old if the process stood still since.
            timing.progress().inputMoved(core.nanoTime());
        }
    }

    @Override
    public @Nullable SpliceTarget spliceTarget() {
        return listener.spliceTarget();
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
            sender.sent(bytes);
            service();
        } catch (Throwable error) {
            crash(error);
        }
    }

    @Override
    public void sendFailed(IOException error) {
        guard(() -> sender.failSend(error));
    }

    @Override
    public void checked(@Nullable IOException failure) {
        guard(() -> {
            if (failure != null) {
                socketFailed(failure);
            }
            timing().checked();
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
        if (timing != null) {
            timing.stop();
        }
        guard(() -> sender.discard(state.closedError()));
        guard(listener::closed);
        // A last callback may have left output behind again.
        guard(() -> sender.discard(state.closedError()));
        MemoryGuard.current().closed(this);
    }

    // The entries from the loop.

    /** Has the loop bring everything up to date, before it next sleeps and never inside this call. Any thread. */
    public void requestService() {
        if (inLoop()) {
            core.requestFlush(this);
        } else if (state.setServicePosted(true)) {
            // If the loop is ending and refuses the task, it closes the connection anyway.
            var _ = post(this);
        }
    }

    /** The task that another thread's {@link #requestService()} posts. */
    @Override
    public void run() {
        state.setServicePosted(false);
        guard(() -> {
            listener.inputUnblocked();
            listener.service();
            checkMemory();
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

    /** Stops waiting. Output that the kernel has whole is left to it, as it may yet arrive. */
    @Override
    protected void abandon(Throwable cause) {
        guard(() -> {
            if (state.phase() == Phase.LINGERING) {
                state.recordCause(cause);
                release();
            } else {
                abort(cause);
            }
        });
    }

    @Override
    protected void forceClosed() {
        closed();
    }

    /** Runs a step now if this is the loop, or else there. Returns false if the loop has ended. Any thread. */
    public boolean onLoop(Runnable step) {
        if (inLoop()) {
            guard(step);
            return true;
        }
        return onLoopLater(step);
    }

    /** The same, but always behind the steps that are on their way, and never inside this call. Any thread. */
    public boolean onLoopLater(Runnable step) {
        return post(() -> guard(step));
    }

    /** Queues a task for the loop. Returns false if that has ended. Any thread. */
    boolean post(Runnable task) {
        return core.post(task);
    }

    void guard(Runnable step) {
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
            sender.service();
            checkMemory();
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
            case FAILED -> closer().advanceFailure();
            case CLOSING, FLUSHING, LINGERING -> closer().advanceClose(hasSent || hasReceived);
            case ABORTING, RELEASING -> closeSocket();
        }
    }

    // Input.

    private boolean wantsInput() {
        if (state.isClosing()) {
            // It goes on reading, or a peer that writes before it reads would never take the last reply.
            return discardsInput() || isInputDemanded();
        }
        // Input that waits is delivered before more is read, or each short spell of delivery would let in a whole read.
        return !(state.isPaused() || listener.hasInputDue()) || isInputDemanded();
    }

    private boolean isInputDemanded() {
        return listener.demand() == Demand.NOW && !state.isStoppedForMemory();
    }

    private boolean discardsInput() {
        return state.input() == Input.DISCARDING || state.isTerminating() || listener.demand() == Demand.NEVER;
    }

    /** Sets or clears a pause. Any thread. */
    public void setPaused(Pauser who, boolean paused) {
        boolean onLoop = inLoop();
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
        sender.setBatching(true);
    }

    public void endBatch() {
        core.working(null);
        sender.setBatching(false);
    }

    // Output.

    public Sender sender() {
        return sender;
    }

    /** Starts one send of the front of the queue, and returns what {@link StreamSocket#send} does. */
    long sendFront(SendQueue queue, boolean urgent) throws IOException {
        Region region = queue.currentRegion();
        if (region != null) {
            return socket.sendFile(region.open(core.driver()), region.position(), region.remaining());
        }
        long bytes = queue.prepareSend();
        return urgent ? socket.sendNow(queue.firstSegment(), bytes) : socket.send(queue.firstSegment(), bytes);
    }

    boolean isSendDeferred() {
        return socket.isSendDeferred();
    }

    void recordSent(long bytes) {
        hasSent = true;
        lastTraffic = core.turnNanos();
        if (timing != null) {
            timing.progress().sent(core.nanoTime());
            timing.progress().countSent(bytes);
        }
        core.counters().sent(bytes);
    }

    void shutdownOutput() throws IOException {
        socket.shutdownOutput();
        closeOutput(Event.OUTPUT_ENDED);
    }

    /** A write was lost, so nothing after it may be sent, not even an end of output. */
    public void loseOutput(Throwable cause) {
        state.recordCause(cause);
        closeOutput(Event.OUTPUT_LOST);
    }

    /** Applies an event after which the output is no longer open. */
    void closeOutput(Event event) {
        if (state.apply(event)) {
            listener.outputClosed();
            requestService();
        }
    }

    // Closing.

    /** Begins an orderly close. The listener must follow it with {@link #closePassed()}. Any thread. */
    public void close(@Nullable Throwable cause) {
        state.recordCause(cause);
        if (state.apply(Event.CLOSE) && inLoop()) {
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
        if (inLoop()) {
            closeSocket();
        }
    }

    /** Keeps a cause for a close that comes later. Any thread. */
    public void recordCause(@Nullable Throwable cause) {
        state.recordCause(cause);
    }

    void socketFailed(IOException error) {
        // A Unix domain socket is reset only by a peer that left some of the output unread.
        if (state.phase() == Phase.LINGERING && !unixDomain && closer().isAllDelivered()) {
            release();
        } else {
            state.recordCause(error);
            closeOutput(Event.SOCKET_ERROR);
        }
    }

    private Closer closer() {
        return timing().closer(unixDomain);
    }

    /** Closes the socket in the ordinary way. */
    void release() {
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

    void check() {
        socket.check();
    }

    long undeliveredBytes() {
        return socket.undeliveredBytes();
    }

    /** The first call starts the record of progress. */
    public Timing timing() {
        if (timing == null) {
            timing = new Timing(this, new Progress(lastTraffic, hasSent));
        }
        return timing;
    }

    /** Asks again for a look at the socket that a detached one never answered. */
    final void repeatLook() {
        if (timing != null && timing.isLooking()) {
            check();
        }
    }

    // Memory.

    /** Lets the loop act at once if the group is over its limit. Call it where memory may have grown. */
    public void checkMemory() {
        if (core.pool().budget().isExceeded()) {
            MemoryGuard.current().check();
        }
    }

    /** Unlike other pauses this reaches the socket at once, as the turn may be about to read it. */
    void setStoppedForMemory(boolean stopped) {
        guard(() -> {
            setPaused(Pauser.MEMORY_GUARD, stopped);
            if (!state.isTerminating()) {
                socket.setReading(wantsInput());
            }
        });
    }

    /** The memory that counts against it when the group is at its limit. */
    long weight() {
        return exemptFromMemoryLimit ? 0 : sender.weight() + listener.retainedBytes();
    }

    public SegmentPool pool() {
        return core.pool();
    }

    // Settings, and what the listener may know of the loop.

    /** Any thread. */
    public ConnectionState state() {
        return state;
    }

    /** Any thread. */
    public void setExemptFromMemoryLimit(boolean exempt) {
        exemptFromMemoryLimit = exempt;
    }

    ConnectionListener listener() {
        return listener;
    }

    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        openSocket().setOption(option, value);
    }

    public <T> T getOption(SocketOption<T> option) throws IOException {
        return openSocket().getOption(option);
    }

    boolean canSplice() {
        return socket.canSplice();
    }

    /** For a {@link Splice}, which only names it to the driver. */
    StreamSocket socket() {
        return socket;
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

    final LoopCore core() {
        return core;
    }

    final void setCore(LoopCore core) {
        this.core = core;
    }

    /** What moves it to other loops, or null if it stays on this one. Any thread. */
    public @Nullable Mover mover() {
        return null;
    }

    /** A promise whose listeners run on its loop. Any thread. */
    public <T extends @Nullable Object> Promise<T> newPromise() {
        return core.loop().<T>newPromise();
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
