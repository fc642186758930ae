package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.Segment;
import io.gyre.connection.Addresses;
import io.gyre.connection.Connection;
import io.gyre.connection.ConnectionListener;
import io.gyre.connection.ConnectionState;
import io.gyre.connection.MovableConnection;
import io.gyre.connection.Mover;
import io.gyre.connection.Sender;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.BlockingCaller;
import io.gyre.loop.internal.LoopCore;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Runs one pipeline on one {@link Connection}. It passes the connection's news to the parts that it owns: the {@link
 * NodeList}, the {@link InputDispatcher} and the {@link OutputDispatcher}.
 */
final class PipelineRunner implements ConnectionListener, ChannelSupport, BlockingCaller, InputSource {
    /** Our end's address, and what to run at the close. The connections that a server accepts there share one. */
    record Origin(SocketAddress local, Runnable whenClosed) {}

    /** What most channels never need, so that an idle one does not pay for it. */
    private static final class Rare {
        // Any thread may make and use these.
        private volatile @Nullable SocketAddress remote;
        private volatile @Nullable Attributes attributes;
        private volatile @Nullable ChannelFutures futures;
        private volatile @Nullable DeferredClose deferredClose;

        // These are for the loop.
        private @Nullable ChannelTimers timers;
        private boolean closedByShutdown;
    }

    private final Connection connection;
    private final NodeList nodes = new NodeList();
    private final InputDispatcher input;
    private final OutputDispatcher output;
    private final Origin origin;

    /** An InetSocketAddress is four objects, so an IPv4 peer's is kept as a number. */
    private final long packedRemote;

    private volatile Limits limits;
    private volatile @Nullable Rare rare;

    PipelineRunner(
            LoopCore core, StreamSocket socket, Origin origin, SocketAddress remote, Limits limits, boolean movable) {
        this.origin = origin;
        this.limits = limits;
        packedRemote = Addresses.pack(remote);
        if (packedRemote == Addresses.NOT_PACKED) {
            rare().remote = remote;
        }
        Lease lease = new Lease();
        boolean unixDomain = !(origin.local instanceof InetSocketAddress);
        connection = movable
                ? MovableConnection.create(
                        core, socket, unixDomain, limits.forSending(), lease, this, PipelineMoves.of(this))
                : new Connection(core, socket, unixDomain, limits.forSending(), lease, this);
        input = new InputDispatcher(this);
        output = new OutputDispatcher(this, connection.sender(), lease);
    }

    /** Builds the pipeline over the attached socket and opens it. If that throws, the connection has been aborted. */
    <W> Channel<W> open(Initializer<Buffer, Buffer, W> initializer) throws Exception {
        try {
            connection.open();
            ChannelEvents.opened(this);
            connection.beginBatch();
            Channel<W> channel = Assembly.build(this, null, initializer);
            input.dispatch();
            return channel;
        } catch (Throwable error) {
            connection.abort(error);
            connection.endBatch();
            throw error;
        }
    }

    // The connection's news.

    @Override
    public void received(Segment data) {
        input.received(data);
    }

    @Override
    public @Nullable SpliceTarget spliceTarget() {
        return nodes.first() instanceof HandlerNode only && only.handler() instanceof Bypass.Forwarder forwarder
                ? forwarder.spliceTarget()
                : null;
    }

    @Override
    public void inputEnded() {
        nodes.first().addEnd();
        input.dispatch();
    }

    @Override
    public void inputUnblocked() {
        input.requestDispatch();
    }

    @Override
    public boolean hasInputDue() {
        return input.hasInputDue();
    }

    @Override
    public Demand demand() {
        return input.demand();
    }

    @Override
    public Backlog backlog() {
        return input.backlog();
    }

    @Override
    public long retainedBytes() {
        return nodes.retainedBytes();
    }

    @Override
    public boolean isRunning() {
        return lease().isHeld();
    }

    @Override
    public boolean isHoldingUpWrites() {
        return output.hasFile();
    }

    @Override
    public void defragment() {
        nodes.forEach(Node::defragment);
    }

    @Override
    public void dropInput() {
        nodes.forEach(Node::discardInput);
    }

    @Override
    public void service() {
        if (state().hasSocketFailed()) {
            nodes.forEachStage(stage -> {
                stage.failSignals();
                stage.out().drop();
            });
        }
        output.drain();
        input.dispatchIfDue();
    }

    @Override
    public void beforeSend() {
        output.flushStages();
    }

    @Override
    public void writable() {
        if (!output.refusesWrites()) {
            input.defer(null, () -> nodes.handler().writable());
            ChannelFutures waiting = existingFutures();
            if (waiting != null) {
                waiting.writable().succeedAll();
            }
        }
    }

    @Override
    public void outputClosed() {
        output.refuseWrites();
        ChannelFutures waiting = existingFutures();
        if (waiting != null) {
            waiting.outputClosed(state());
        }
    }

    @Override
    public void overLimit(String what, long size, String limit, long value) {
        abortAndReport(new LimitExceededException(what, size, limit, value));
    }

    @Override
    public void advanced() {
        Rare more = rare;
        if (more != null && more.timers != null) {
            more.timers.update();
        }
        if (more != null && more.deferredClose != null) {
            more.deferredClose.update();
        }
        ConnectionState state = state();
        if (state.hasOutputEnded()
                && state.phase() == ConnectionState.Phase.OPEN
                && nodes.handler().hasHandledEnd()) {
            close(null);
        }
    }

    @Override
    public void shutdown() {
        if (state().isClosing()) {
            return;
        }
        rare().closedByShutdown = true;
        nodes.forEachStage(stage -> input.defer(stage, stage::shutdown));
        input.defer(null, () -> {
            nodes.handler().shutdown();
            deferredClose().shuttingDown();
            closeWhenDone(null);
        });
    }

    @Override
    public void closed() {
        Throwable cause = state().cause();
        Rare more = rare;
        lease().enter();
        try {
            connection.beginBatch();
            output.refuseWrites();
            if (more != null && more.timers != null) {
                more.timers.cancelAll();
            }
            nodes.close(output, cause);
        } finally {
            lease().exit();
            connection.endBatch();
            origin.whenClosed.run();
            ChannelEvents.closed(this, more != null && more.closedByShutdown);
            futures().connectionClosed(state());
        }
    }

    // The ways to close.

    @Override
    public void close(@Nullable Throwable cause) {
        connection.close(cause);
        output.signal(Signal.CLOSE);
    }

    @Override
    public void closeWhenDone(@Nullable Throwable cause) {
        onLoop(() -> {
            Rare more = rare;
            if (more == null || more.deferredClose == null) {
                close(cause);
            } else {
                connection.recordCause(cause);
                more.deferredClose.request();
            }
        });
    }

    @Override
    public void closeAndReport(Throwable error) {
        report(error);
        close(error);
    }

    @Override
    public void unhandled(Throwable error) {
        report(error);
        if (input.isBadInput(error)) {
            closeWhenDone(error);
        } else {
            close(error);
        }
    }

    @Override
    public void abortAndReport(Throwable error) {
        if (!state().isTerminating()) {
            report(error);
            connection.abort(error);
        }
    }

    /** An encoder or a stage has thrown, so the channel closes behind the earlier writes. */
    void failOutput(Throwable error) {
        connection.loseOutput(error);
        closeAndReport(error);
    }

    private void report(Throwable error) {
        // The peer is left out, so that the same error from many peers merges into one line.
        onLoop(() -> LoopCore.of(loop()).report("closing a channel of " + origin.local, error));
    }

    @Override
    public void callLast(String name, Callback callback) {
        try {
            callback.run();
        } catch (Throwable error) {
            LoopCore.of(loop()).report(name + " threw", error);
        }
    }

    @Override
    public void blockingCallStarted(LoopFuture<?> call) {
        deferredClose().blockingCallStarted();
        // The call's listeners will run on this loop, and may well touch the handler's state.
        Mover mover = mover();
        if (mover != null) {
            mover.stayUntil(call);
        }
    }

    // What the pipeline's parts ask for.

    /** Any thread. */
    void pause(ConnectionState.Pauser who) {
        input.paused();
        connection.setPaused(who, true);
    }

    /** An upgrade has replaced the handler. */
    void upgraded() {
        ChannelFutures waiting = existingFutures();
        if (waiting != null) {
            waiting.upgradedOrClosed().succeedAll();
        }
    }

    void cancelTasksOf(Node node) {
        Rare more = rare;
        if (more != null && more.timers != null) {
            more.timers.cancelTasksOf(node);
        }
    }

    @Override
    public @Nullable BorrowedInput borrowInput(Buffer message) {
        return nodes.handler().isStream(message) ? input.lendInput(nodes.handler()) : null;
    }

    @Override
    public LoopFuture<@Nullable Void> whenGone(Channel<?> channel) {
        var gone = futures().upgradedOrClosed().add(connection.<@Nullable Void>newPromise());
        // It looks only after joining, so that an upgrade in between is seen by one side or the other.
        if (wasUpgraded(channel)) {
            gone.succeed(null);
        }
        return gone;
    }

    @Override
    public boolean takesWritesOf(Channel<?> channel) {
        return output.takesWritesOf(channel);
    }

    @Override
    public boolean wasUpgraded(Channel<?> channel) {
        return nodes.handler().channel() != channel;
    }

    @Override
    public boolean isStalled() {
        if (!output.isInStage()) {
            output.drain();
            sender().sendEarly();
        }
        return !output.refusesWrites() && sender().isStalled();
    }

    @Override
    public boolean writeEncoded(Channel<?> channel, Encoded message) {
        return output.mayWriteNow(channel)
                && channel.node().output() instanceof CodecNode codec
                && codec.encodesWith(message.encoder())
                && output.write(channel, channel.node(), message);
    }

    @Override
    public @Nullable Bypass bypassTo(Channel<?> target) {
        return Bypass.between(this, target.node().runner);
    }

    @Override
    public Runnable pauseInput() {
        Pause pause = new Pause(this);
        pause.pause();
        return pause::resume;
    }

    @Override
    public boolean onLoop(Runnable step) {
        return connection.onLoop(step);
    }

    @Override
    public @Nullable Mover mover() {
        return connection.mover();
    }

    @Override
    public boolean post(Runnable step) {
        return connection.onLoopLater(step);
    }

    void requireLoop(String what) {
        if (!connection.inLoop()) {
            String remedy = mover() == null ? "loop().execute(...)" : "schedule(..., Duration.ZERO), as it can move";
            throw new IllegalStateException(what + " may only be used on the channel's loop; use " + remedy);
        }
    }

    @Override
    public Throwable closedError() {
        return state().closedError();
    }

    @Override
    public boolean hasSocketFailed() {
        return state().hasSocketFailed();
    }

    Connection connection() {
        return connection;
    }

    Sender sender() {
        return connection.sender();
    }

    ConnectionState state() {
        return connection.state();
    }

    EventLoop loop() {
        return connection.loop();
    }

    Lease lease() {
        return output.lease();
    }

    NodeList nodes() {
        return nodes;
    }

    InputDispatcher input() {
        return input;
    }

    OutputDispatcher output() {
        return output;
    }

    Limits limits() {
        return limits;
    }

    /** It is synchronized so that two threads cannot leave the two layers with different limits. */
    synchronized void setLimits(Limits limits) {
        this.limits = limits;
        sender().setLimits(limits.forSending());
    }

    SocketAddress localAddress() {
        return origin.local;
    }

    SocketAddress remoteAddress() {
        return packedRemote == Addresses.NOT_PACKED ? requireNonNull(rare().remote) : Addresses.unpack(packedRemote);
    }

    // State that is made on demand.

    private Rare rare() {
        Rare more = rare;
        return more != null ? more : newRare();
    }

    private synchronized Rare newRare() {
        if (rare == null) {
            rare = new Rare();
        }
        return rare;
    }

    @Nullable
    Object attribute(AttributeKey<?> key) {
        Rare more = rare;
        return more == null ? null : Attributes.find(more.attributes, key);
    }

    synchronized void setAttribute(AttributeKey<?> key, @Nullable Object value) {
        Rare more = rare();
        more.attributes = Attributes.with(more.attributes, key, value);
    }

    synchronized ChannelFutures futures() {
        Rare more = rare();
        if (more.futures == null) {
            more.futures = new ChannelFutures();
        }
        return more.futures;
    }

    private @Nullable ChannelFutures existingFutures() {
        Rare more = rare;
        return more == null ? null : more.futures;
    }

    ChannelTimers timers() {
        Rare more = rare();
        if (more.timers == null) {
            more.timers = new ChannelTimers(this);
        }
        return more.timers;
    }

    synchronized DeferredClose deferredClose() {
        Rare more = rare();
        if (more.deferredClose == null) {
            more.deferredClose = new DeferredClose(this);
        }
        return more.deferredClose;
    }

    @Override
    public String toString() {
        return "Channel[" + origin.local + " <-> " + remoteAddress() + "]";
    }
}
