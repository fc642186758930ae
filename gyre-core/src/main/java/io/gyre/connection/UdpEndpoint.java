package io.gyre.connection;

import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.connection.Mailbox.Request;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.SocketTimeoutException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket's life on its loop, with the states, water marks and close timeout of a connection. Its listener is
 * called only from the socket's events and the flush phase, so the calls never nest.
 */
public final class UdpEndpoint extends LoopMember implements PacketSocket.Listener {
    /** The only way up. Every call comes on the loop, except where a method says otherwise. */
    public interface Listener {
        void received(Arrival arrival);

        /** One datagram could not be sent or received. The socket stays open. */
        void failed(Throwable error);

        void writable();

        /** This many bytes wait to be sent, which is over the limit. It must abort. Any thread. */
        void overLimit(long bytes);

        void closed();
    }

    private static final int BATCHES_AT_A_TIME = 16;

    private final LoopCore core;
    private final PacketSocket socket;
    private final SendLimits limits;
    private final Listener listener;
    private final ConnectionState state = new ConnectionState();
    private final Writability writability = new Writability();
    private final Mailbox mailbox = new Mailbox();
    private final UdpSendQueue queue = new UdpSendQueue();
    private final Progress progress;
    private final AtomicBoolean servicePosted = new AtomicBoolean();

    /** What the driver delivered after reading had stopped. */
    private final ArrayDeque<Arrival> waiting = new ArrayDeque<>();

    private final Timer closeLook = new Timer() {
        @Override
        protected void expire() {
            flush();
        }
    };

    private @Nullable CloseTimer closeTimer;

    public UdpEndpoint(LoopCore core, PacketSocket socket, SendLimits limits, Listener listener) {
        this.core = core;
        this.socket = socket;
        this.limits = limits;
        this.listener = listener;
        progress = new Progress(core.turnNanos(), false);
        mailbox.admit(this);
    }

    /** Joins the loop. Reading starts after the current task. */
    public void open() throws IOException {
        socket.attach(core.driver(), this);
        core.add(this);
        core.counters().channelOpened();
        requestService();
    }

    // Requests, from any thread.

    public ConnectionState state() {
        return state;
    }

    /** Queues a datagram, and returns false if no more are taken. */
    public boolean send(Packet packet) {
        if (mailbox.hasEnded()) {
            return false;
        }
        long cost = UdpSendQueue.cost(packet);
        if (core.inLoop() && queueDirectly(packet, cost)) {
            return true;
        }
        long bytes = writability.addInTransit(cost, limits);
        if (bytes > limits.maxQueuedBytes()) {
            listener.overLimit(bytes);
            return false;
        }
        return post(new Request(packet, this, cost));
    }

    /** Spares a datagram the mailbox's atomic operations, if nothing is ahead of it and it brings no limit near. */
    private boolean queueDirectly(Packet packet, long cost) {
        long bytes = queue.bytes() + writability.inTransitBytes() + cost;
        if (!mailbox.isClearFor(this) || bytes > Math.min(limits.highWaterMark(), limits.maxQueuedBytes())) {
            return false;
        }
        queue.add(packet);
        writability.publish(queue.bytes(), 0);
        core.requestFlush(this);
        return true;
    }

    public void flush(FlushMark mark) {
        post(new Request(mark, null, 0));
    }

    private boolean post(Request request) {
        Mailbox.Posted posted = mailbox.post(request, false);
        if (state.isClosed()) {
            // The loop may already have emptied the mailbox for the last time.
            for (Request late = mailbox.take(); late != null; late = late.next()) {
                UdpSendQueue.fail(late.content(), state.closedError());
            }
        } else if (posted == Mailbox.Posted.FIRST) {
            requestService();
        }
        return posted != Mailbox.Posted.REFUSED;
    }

    /** A copy of the socket's descriptor. */
    public LoopFuture<Descriptor> descriptor() {
        return SocketCopies.share(core, () -> {
            if (state.isTerminating()) {
                throw new ClosedException();
            }
            return socket.share();
        });
    }

    public boolean isWritable() {
        return writability.isWritable() && !mailbox.hasEnded();
    }

    public void setPaused(Pauser who, boolean paused) {
        // There is only one queue of input, so a resume cannot let anything overtake and need not wait for the loop.
        if (state.setPaused(who, paused, true)) {
            requestService();
        }
    }

    public void close() {
        mailbox.end();
        state.apply(Event.CLOSE);
        state.apply(Event.CLOSE_PASSED);
        requestService();
    }

    /** Drops what is queued and closes. Returns false if that had already begun. */
    public boolean abort(Throwable cause) {
        state.recordCause(cause);
        boolean first = state.apply(Event.ABORT);
        mailbox.end();
        requestService();
        return first;
    }

    private void requestService() {
        if (core.inLoop()) {
            core.requestFlush(this);
        } else if (servicePosted.compareAndSet(false, true)) {
            var _ = core.post(() -> {
                servicePosted.set(false);
                core.requestFlush(this);
            });
        }
    }

    // The rest is for the loop.

    public void changeMembership(PacketSocket.Membership change, InetAddress group, NetworkInterface via)
            throws IOException {
        if (state.isTerminating()) {
            throw new ClosedException();
        }
        socket.changeMembership(change, group, via, null);
    }

    @Override
    public void received(Arrival arrival) {
        core.received(arrival.payload().size());
        if (waiting.isEmpty() && mayDeliver()) {
            listener.received(arrival);
        } else {
            waiting.add(arrival);
        }
        deliver();
    }

    private void deliver() {
        while (!waiting.isEmpty() && mayDeliver()) {
            listener.received(waiting.remove());
        }
        if (!state.isTerminating()) {
            socket.setReading(mayDeliver());
        }
    }

    private boolean mayDeliver() {
        return state.mayDeliver() && writability.isWritable();
    }

    @Override
    public void receiveFailed(IOException error) {
        listener.failed(error);
    }

    @Override
    public void sent(int packets) {
        recordSent(packets);
        requestService();
    }

    @Override
    public void sendFailed(IOException error) {
        recordFailure(error);
        requestService();
    }

    /** The driver guards its own calls to this class, and the loop guards the flush phase. */
    @Override
    public void failed(Throwable cause) {
        core.report("a UDP socket failed unexpectedly, and is closed", cause);
        abort(cause);
    }

    @Override
    protected void flush() {
        if (!state.isTerminating()) {
            collect();
            sendBatches();
            if (writability.update(queue.bytes(), 0, limits) && !mailbox.hasEnded()) {
                listener.writable();
            }
            deliver();
        }
        if (state.phase() == Phase.FLUSHING) {
            advanceClose();
        }
        closeSocketIfDue();
    }

    private void collect() {
        long arrived = 0;
        for (Request request = mailbox.take(); request != null; request = request.next()) {
            queue.add(request.content());
            arrived += request.estimate();
        }
        writability.publish(queue.bytes(), 0);
        writability.removeInTransit(arrived);
    }

    private void sendBatches() {
        for (int count = 0; !queue.isInFlight() && !state.isTerminating(); count++) {
            List<Packet> batch = queue.nextBatch();
            if (batch.isEmpty()) {
                return;
            }
            if (count == BATCHES_AT_A_TIME) {
                requestService();
                return;
            }
            try {
                int taken = socket.send(batch);
                if (taken == 0) {
                    queue.markInFlight();
                } else {
                    recordSent(taken);
                }
            } catch (IOException | RuntimeException e) {
                recordFailure(e);
            }
        }
    }

    private void recordSent(int packets) {
        progress.sent(core.turnNanos());
        queue.remove(packets, packet -> core.counters().sent(packet.payload().size()));
    }

    private void recordFailure(Exception error) {
        // A closed port is news of an earlier datagram, which the kernel gives once in place of sending this one.
        queue.remove(error instanceof PortUnreachableException ? 0 : 1, _ -> {});
        listener.failed(error);
    }

    private void advanceClose() {
        long now = core.nanoTime();
        if (closeTimer == null) {
            closeTimer = new CloseTimer(progress, false, true, now);
        }
        if (queue.isEmpty() && mailbox.isEmpty()) {
            state.apply(Event.RELEASE);
        } else if (closeTimer.verdict(now, limits) == CloseTimer.Verdict.WAIT) {
            core.arm(closeLook, closeTimer.nextLook(false, now, limits));
        } else {
            abort(new SocketTimeoutException(
                    listener + " did not drain within closeTimeout = " + limits.closeTimeout()));
        }
    }

    private void closeSocketIfDue() {
        if (state.isTerminating()) {
            state.apply(Event.SOCKET_RESET);
            socket.close();
        }
    }

    @Override
    protected void shutdown() {
        close();
    }

    @Override
    protected void abandon(Throwable cause) {
        abort(cause);
        closeSocketIfDue();
    }

    @Override
    protected void forceClosed() {
        closed();
    }

    @Override
    public void closed() {
        mailbox.end();
        if (state.apply(Event.SOCKET_CLOSED)) {
            core.disarm(closeLook);
            core.remove(this);
            waiting.clear();
            collect();
            queue.discard(state.closedError());
            listener.closed();
        }
    }
}
