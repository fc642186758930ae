package io.gyre.channel;

import io.gyre.buffer.Bytes;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.UdpEndpoint;
import io.gyre.connection.Waiters;
import io.gyre.driver.PacketSocket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Runs a {@link UdpHandler} on a {@link UdpEndpoint}. */
final class UdpRunner implements UdpEndpoint.Listener, InputSource {
    private final LoopCore core;
    private final UdpHandler handler;
    private final Limits limits;
    private final UdpEndpoint endpoint;
    private final UdpChannel channel;
    private final Waiters whenClosed = new Waiters();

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
    public void received(Bytes payload, InetSocketAddress sender, boolean truncated) {
        call(() -> handler.onMessage(channel, new Datagram(payload, sender, truncated)));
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
