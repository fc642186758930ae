package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.UdpEndpoint;
import io.gyre.connection.Waiters;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Destination;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Runs a {@link UdpHandler} on a {@link UdpEndpoint}. */
final class UdpRunner implements UdpEndpoint.Listener, InputSource {
    private final LoopCore core;
    private final UdpHandler handler;
    private final Limits limits;
    private final UdpEndpoint endpoint;
    private final UdpChannel channel;
    private final Waiters whenClosed = new Waiters();

    // The datagram that the handler is being given. Its destination is kept here, as Datagram's components are fixed.
    private @Nullable Datagram delivering;
    private @Nullable Destination destination;

    UdpRunner(LoopCore core, PacketSocket socket, UdpHandler handler, Limits limits) throws IOException {
        this.core = core;
        this.handler = handler;
        this.limits = limits;
        endpoint = new UdpEndpoint(core, socket, limits.forSending(), this);
        channel = new UdpChannel(this, endpoint, core, socket);
    }

    UdpChannel open() throws IOException {
        endpoint.open();
        call(() -> handler.onOpen(channel));
        return channel;
    }

    @Override
    public void received(Arrival arrival) {
        Datagram datagram = new Datagram(arrival.payload(), arrival.sender(), arrival.truncated());
        delivering = datagram;
        destination = arrival.destination();
        call(() -> handler.onMessage(channel, datagram));
        delivering = null;
    }

    /** Where the datagram that is being delivered was sent to, or null if the socket does not report that. */
    @SuppressWarnings("ReferenceEquality") // An equal datagram may have gone to another address.
    @Nullable
    Destination destinationOf(Datagram datagram) {
        if (!core.inLoop() || requireNonNull(datagram, "datagram") != delivering) {
            throw new IllegalStateException(
                    "a datagram's destination is known only during its onMessage; to answer later,"
                            + " keep destinationOf(datagram) and call send with that source");
        }
        return destination;
    }

    @Override
    public void writable() {
        call(() -> handler.onWritable(channel));
    }

    @Override
    public Runnable pauseInput() {
        endpoint.setPaused(Pauser.OTHER, true);
        return () -> endpoint.setPaused(Pauser.OTHER, false);
    }

    private void call(Callback callback) {
        core.working(this);
        try {
            callback.run();
        } catch (Throwable error) {
            core.handlerFailed(error);
            failed(error);
        }
    }

    @Override
    public void failed(Throwable error) {
        try {
            handler.onError(channel, error);
        } catch (Throwable second) {
            report(second);
        }
    }

    void report(Throwable error) {
        core.report("an error on " + channel + ", which stays open", error);
    }

    @Override
    public void overLimit(long bytes) {
        var error = new LimitExceededException("the send queue", bytes, "maxQueuedBytes", limits.maxQueuedBytes());
        if (endpoint.abort(error)) {
            core.report("closing " + channel, error);
        }
    }

    @Override
    public void closed() {
        Throwable cause = endpoint.state().cause();
        core.counters().channelClosed(ChannelEvents.classify(endpoint.state(), core.isShuttingDown()));
        try {
            handler.onClose(channel, cause);
        } catch (Throwable error) {
            core.report("a handler's onClose threw", error);
        }
        whenClosed.finish(cause);
    }

    LoopFuture<@Nullable Void> closeFuture() {
        return whenClosed.add(core.loop());
    }

    @Override
    public String toString() {
        return channel.toString();
    }
}
