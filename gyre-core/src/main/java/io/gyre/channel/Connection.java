package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.Segment;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * One connection's life, the same on every transport. It joins the socket's events to {@link Inbound} and {@link
 * Outbound}, and takes the connection through its states:
 *
 * <pre>
 * open ──close()──▶ closing ──drained, lingered──▶ released ──the driver's closed()──▶ closed
 *   └──────────────────┴───────abort()───────────────▲
 * </pre>
 */
final class Connection extends LoopMember implements StreamSocket.Listener, Runnable {
    final LoopCore core;
    final StreamSocket socket;
    final SocketAddress local;
    final Lease lease = new Lease();
    final Wire wire;
    final Inbound inbound;
    final Outbound outbound;
    final WriteQueue queue;
    final Flow flow;
    volatile Limits limits;
    volatile Extras extras = Extras.NONE;
    long lastTraffic;
    boolean hadTraffic;

    private @Nullable Runnable whenClosed;
    private @Nullable HandlerNode top;

    /** An InetSocketAddress is four objects, so an IPv4 peer's is kept as a number. Any other is an extra. */
    private final long packedRemote;

    private volatile boolean closed;
    private boolean woken;
    private boolean inputEnded;
    private boolean socketFailed;
    private boolean shutDown;
    private boolean released;

    /** A connected socket's addresses, which are kept so that any thread can ask, also after close. */
    record Ends(SocketAddress local, SocketAddress remote) {}

    Connection(LoopCore core, StreamSocket socket, Ends ends, Limits limits, boolean backPressure) {
        this.core = core;
        this.socket = socket;
        this.limits = limits;
        local = ends.local;
        packedRemote = Addresses.pack(ends.remote);
        queue = new WriteQueue(this);
        wire = new Wire(this);
        inbound = new Inbound(this);
        outbound = new Outbound(this);
        flow = new Flow(this, backPressure);
        lastTraffic = core.turnNanos();
        if (packedRemote == Addresses.NOT_PACKED) {
            ownExtras().remote = ends.remote;
        }
        ChannelEvents.opened(this);
    }

    /** Builds the pipeline over the attached socket and opens it. If that throws, the connection has been aborted. */
    <W> Channel<W> open(Initializer<Buffer, Buffer, W> initializer, @Nullable Runnable whenClosed) throws Exception {
        this.whenClosed = whenClosed;
        core.add(this);
        core.counters().channelOpened();
        MemoryGuard.install();
        core.working(this);
        try {
            Channel<W> channel = Assembly.build(wire, initializer);
            inbound.pump();
            return channel;
        } catch (Throwable error) {
            abort(error);
            throw error;
        } finally {
            core.working(null);
        }
    }

    void install(HandlerNode handler) {
        top = handler;
        outbound.admit(handler.channel);
    }

    HandlerNode top() {
        return requireNonNull(top);
    }

    Channel<?> channel() {
        return top().channel;
    }

    // The socket's events.

    @Override
    public void received(Segment data) {
        core.received(data.length(), lastTraffic);
        if (stamp()) {
            extras.lastReceived = lastTraffic;
        }
        inbound.received(data);
        if (core.pool().budget().isTight()) {
            core.requestFlush(this);
        }
    }

    @Override
    public void endOfInput() {
        inputEnded = true;
        // After a failed send the kernel reports a reset as a plain end, which must not pass for a clean one.
        if (!socketFailed && !inbound.isDead()) {
            wire.above().inputEnded = true;
        }
        inbound.pump();
    }

    @Override
    public void receiveFailed(IOException error) {
        inputEnded = true;
        Closer closer = extras.closer;
        if (closer == null || !closer.isLingering()) {
            socketFailed(error);
        }
        inbound.pump();
    }

    @Override
    public void sent(long bytes) {
        queue.sent(bytes);
        flush();
    }

    @Override
    public void sendFailed(IOException error) {
        queue.sendFailed(error);
    }

    @Override
    public void connected() {
        throw new AssertionError("a connection starts connected");
    }

    @Override
    public void connectFailed(IOException error) {
        throw new AssertionError("a connection starts connected", error);
    }

    void noteSent(long bytes) {
        if (stamp()) {
            extras.lastSent = lastTraffic;
        }
        core.counters().sent(bytes);
    }

    /** Notes traffic, and returns whether a timer may want to know its direction. */
    private boolean stamp() {
        hadTraffic = true;
        lastTraffic = core.turnNanos();
        return extras != Extras.NONE;
    }

    // The loop's calls.

    /** Has the loop look at everything that may have changed. Any thread. */
    void wake() {
        if (!core.inLoop()) {
            core.post(this);
        } else if (!woken) {
            woken = core.post(this);
        }
    }

    @Override
    public void run() {
        woken = false;
        outbound.drain();
        if (!inbound.isDead()) {
            inbound.pump();
            core.requestFlush(this);
        }
    }

    @Override
    protected void flush() {
        if (!inbound.isDead()) {
            flow.flush();
            settle();
        }
    }

    @Override
    protected void shutdown() {
        shutDown = !inbound.isClosing();
        if (shutDown) {
            inbound.notice(null, () -> top().shutdown());
        }
    }

    @Override
    protected void forceClosed() {
        closed();
    }

    /** Brings the socket and the timers in line with the state, and takes any step towards closed that is due. */
    void settle() {
        if (inbound.isDead()) {
            return;
        }
        inbound.updateReading();
        Timers timers = extras.timers;
        if (timers != null) {
            timers.update();
        }
        if (!inbound.isClosing() && !socketFailed) {
            if (top().endHandled && queue.isShut()) {
                close(null);
            }
            return;
        }
        Closer closer = extras.closer;
        if (closer == null) {
            closer = new Closer(this);
            ownExtras().closer = closer;
        }
        if (!socketFailed) {
            closer.proceed();
        } else if (inbound.isClosing() || (inputEnded && !inbound.hasNotices() && !wire.hasInputAbove())) {
            release();
        } else {
            closer.awaitReader();
        }
    }

    // The ways to close.

    void close(@Nullable Throwable error) {
        note(error);
        inbound.beginClosing();
        outbound.close();
    }

    @Override
    protected void abort(Throwable error) {
        note(error);
        inbound.die();
        outbound.end();
        onLoop(() -> {
            if (!released) {
                released = true;
                outbound.refuseWrites();
                socket.abort();
            }
        });
    }

    void failAndReport(Throwable error) {
        report(error);
        close(error);
    }

    void abortAndReport(Throwable error) {
        if (!inbound.isDead()) {
            report(error);
            abort(error);
        }
    }

    private void report(Throwable error) {
        // The peer is left out, so that the same error from many peers merges into one line.
        onLoop(() -> core.report("closing a channel of " + local, error));
    }

    void badOutput(Throwable error) {
        loseOutput(error);
        failAndReport(error);
    }

    /** A write is lost, so nothing after it may be sent, not even an end of output. */
    void loseOutput(Throwable error) {
        note(error);
        outbound.refuseWrites();
        flow.outputLost();
    }

    /** Nothing more can be sent. What was received, and what the kernel still yields, is delivered before the close. */
    void socketFailed(IOException error) {
        socketFailed = true;
        loseOutput(error);
        flow.outputEnded();
        wake();
    }

    /** Closes the socket in the ordinary way. */
    void release() {
        if (!released) {
            released = true;
            inbound.die();
            outbound.refuseWrites();
            socket.close();
        }
    }

    synchronized void note(@Nullable Throwable error) {
        if (error != null && extras.cause == null && !closed) {
            ownExtras().cause = error;
        }
    }

    @Override
    public void closed() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        released = true;
        inbound.die();
        Throwable cause = extras.cause;
        Teardown.release(this, cause);
        core.remove(this);
        core.counters().channelClosed(ChannelEvents.classify(cause, socketFailed, shutDown));
        ChannelEvents.closed(this, cause);
        if (whenClosed != null) {
            whenClosed.run();
        }
        Teardown.finishFutures(this, cause);
    }

    // What a channel asks for.

    LoopFuture<@Nullable Void> closeFuture() {
        return futures().closed.add(core.loop());
    }

    /** Why output is refused: the first cause if there is one. */
    Throwable closedError() {
        Throwable first = extras.cause;
        return first != null ? first : new ClosedException();
    }

    Extras ownExtras() {
        Extras own = extras;
        return own != Extras.NONE ? own : newExtras();
    }

    private synchronized Extras newExtras() {
        if (extras == Extras.NONE) {
            extras = new Extras(lastTraffic);
        }
        return extras;
    }

    Futures futures() {
        return ownExtras().futures();
    }

    Timers timers() {
        return ownExtras().timers(this);
    }

    SocketAddress remote() {
        return packedRemote == Addresses.NOT_PACKED ? requireNonNull(extras.remote) : Addresses.unpack(packedRemote);
    }

    Buffer newBuffer() {
        return Node.BUFFERS.wrap(new Chain(core.pool()), lease);
    }

    boolean hasInputEnded() {
        return inputEnded;
    }

    boolean isClosed() {
        return closed;
    }

    StreamSocket openSocket() throws ClosedChannelException {
        requireLoop("a socket option");
        if (released) {
            throw new ClosedException();
        }
        return socket;
    }

    /** Runs a step of Gyre's own now if this is the loop, or else there. Returns false if the loop has ended. */
    boolean onLoop(Runnable step) {
        if (core.inLoop()) {
            step.run();
            return true;
        }
        return core.post(step);
    }

    void requireLoop(String what) {
        if (!core.inLoop()) {
            throw new IllegalStateException(what + " may only be used on the channel's loop; use loop().execute(...)");
        }
    }

    @Override
    public String toString() {
        return "Channel[" + local + " <-> " + remote() + "]";
    }
}
