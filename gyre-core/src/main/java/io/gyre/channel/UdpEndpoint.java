package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** A UDP socket's life on its loop. Callbacks start only from the socket's events and the flush phase, so never nest. */
final class UdpEndpoint extends LoopMember implements PacketSocket.Listener {
    final LoopCore core;
    final InetSocketAddress local;
    final @Nullable InetSocketAddress remote;
    final UdpChannel channel = new UdpChannel(this);
    final UdpOutbox outbox;
    final Waiters whenClosed = new Waiters();

    private final PacketSocket socket;
    private final UdpHandler handler;
    private final Limits limits;

    /** What the driver delivered after reading had stopped. */
    private final ArrayDeque<Datagram> waiting = new ArrayDeque<>();

    private final Timer closeDeadline = new Timer() {
        @Override
        protected void expire() {
            abort(new SocketTimeoutException(
                    channel + " did not drain within closeTimeout = " + limits.closeTimeout()));
        }
    };

    private volatile boolean paused;
    private volatile @Nullable Throwable cause;
    private boolean released;
    private boolean closed;

    UdpEndpoint(LoopCore core, PacketSocket socket, UdpHandler handler, Limits limits) throws IOException {
        this.core = core;
        this.socket = socket;
        this.handler = handler;
        this.limits = limits;
        local = (InetSocketAddress) requireNonNull(socket.localAddress());
        remote = socket.remoteAddress();
        outbox = new UdpOutbox(this, limits);
    }

    void open() throws IOException {
        socket.attach(core.driver(), this);
        core.add(this);
        core.counters().channelOpened();
        call(() -> handler.onOpen(channel));
        core.requestFlush(this);
    }

    @Override
    public void received(Bytes payload, InetSocketAddress sender, boolean truncated) {
        core.received(payload.size());
        waiting.add(new Datagram(payload, sender, truncated));
        deliver();
    }

    private void deliver() {
        while (!waiting.isEmpty() && mayRead()) {
            Datagram datagram = waiting.remove();
            call(() -> handler.onMessage(channel, datagram));
        }
        if (!released) {
            socket.setReading(mayRead());
        }
    }

    private boolean mayRead() {
        return !paused && outbox.isWritable();
    }

    @Override
    public void receiveFailed(IOException error) {
        tell(error);
    }

    @Override
    public void sent(int packets) {
        outbox.sent(packets);
        core.requestFlush(this);
    }

    @Override
    public void sendFailed(IOException error) {
        outbox.failed(error);
        core.requestFlush(this);
    }

    void tell(Throwable error) {
        try {
            handler.onError(channel, error);
        } catch (Throwable second) {
            report(second);
        }
    }

    void report(Throwable error) {
        core.report("an error on " + channel + ", which stays open", error);
    }

    private void call(Node.Action callback) {
        core.working(channel);
        try {
            callback.run();
        } catch (Throwable error) {
            tell(error);
        }
    }

    /** Has the loop look at this socket, and returns false if it never will. Any thread. */
    boolean wake() {
        if (core.inLoop() && !closed) {
            core.requestFlush(this);
            return true;
        }
        return core.post(this::flush);
    }

    @Override
    protected void flush() {
        if (closed) {
            outbox.discard(closedError());
        }
        if (released) {
            return;
        }
        outbox.send(socket);
        if (outbox.becameWritable()) {
            call(() -> handler.onWritable(channel));
        }
        deliver();
        if (outbox.hasEnded() && outbox.isEmpty()) {
            release();
        } else if (outbox.hasEnded() && !closeDeadline.isArmed()) {
            core.arm(closeDeadline, core.turnNanos() + Durations.nanos(limits.closeTimeout()));
        }
    }

    void setPaused(boolean on) {
        paused = on;
        wake();
    }

    LoopFuture<@Nullable Void> changeMembership(
            PacketSocket.Membership change, InetAddress group, NetworkInterface via) {
        Promise<@Nullable Void> done = core.loop().newPromise();
        Runnable task = () -> {
            try {
                if (released) {
                    throw new ClosedException();
                }
                socket.changeMembership(change, group, via, null);
                done.succeed(null);
            } catch (IOException | RuntimeException e) {
                done.fail(e);
            }
        };
        if (!core.post(task)) {
            done.fail(new ClosedException());
        }
        return done;
    }

    void close() {
        outbox.end();
        wake();
    }

    /** Any thread. */
    void fail(LimitExceededException error) {
        // Noted first, or the loop might take the end of the outbox for an orderly close.
        if (note(error)) {
            outbox.end();
            core.post(() -> {
                core.report("closing " + channel, error);
                release();
            });
        }
    }

    private synchronized boolean note(Throwable error) {
        boolean first = cause == null;
        if (first) {
            cause = error;
        }
        return first;
    }

    @Override
    protected void shutdown() {
        close();
    }

    @Override
    protected void abort(Throwable error) {
        if (!closed) {
            note(error);
        }
        release();
    }

    private void release() {
        outbox.end();
        if (!released) {
            released = true;
            socket.close();
        }
    }

    @Override
    protected void forceClosed() {
        closed();
    }

    @Override
    public void closed() {
        if (closed) {
            return;
        }
        closed = true;
        released = true;
        core.disarm(closeDeadline);
        core.remove(this);
        core.counters().channelClosed(ChannelEvents.classify(cause, false, core.isShuttingDown()));
        waiting.clear();
        outbox.discard(closedError());
        try {
            handler.onClose(channel, cause);
        } catch (Throwable error) {
            core.report("a handler's onClose threw", error);
        }
        whenClosed.finish(cause);
    }

    private Throwable closedError() {
        Throwable first = cause;
        return first != null ? first : new ClosedException();
    }
}
