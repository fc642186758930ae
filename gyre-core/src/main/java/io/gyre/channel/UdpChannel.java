package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket.Membership;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import org.jspecify.annotations.Nullable;

/**
 * A bound UDP socket. Any thread may call any method, and none blocks. Datagrams leave in happens-before order, in
 * batches, after the current turn of the loop.
 */
public final class UdpChannel {
    final UdpEndpoint endpoint;

    UdpChannel(UdpEndpoint endpoint) {
        this.endpoint = endpoint;
    }

    /**
     * Queues a datagram for a resolved address, and returns false only if the channel is closing. If it cannot be sent,
     * {@link UdpHandler#onError} is told.
     */
    public boolean send(Bytes payload, InetSocketAddress target) {
        if (target.isUnresolved()) {
            throw new IllegalArgumentException(target + " is not resolved; use EventLoop.resolve first");
        }
        if (endpoint.remote != null && !endpoint.remote.equals(target)) {
            throw new IllegalArgumentException(this + " is connected, and cannot send to " + target);
        }
        return endpoint.outbox.add(
                new Packet(requireNonNull(payload, "payload"), endpoint.remote == null ? target : null));
    }

    /** Like {@link #send(Bytes, InetSocketAddress)}, to the peer of a connected channel. */
    public boolean send(Bytes payload) {
        if (endpoint.remote == null) {
            throw new IllegalStateException(this + " is not connected, so a datagram needs a target");
        }
        return send(payload, endpoint.remote);
    }

    /** {@return a future that completes when every datagram queued so far has been sent, or has failed} */
    public LoopFuture<@Nullable Void> flush() {
        return endpoint.outbox.flush();
    }

    /** {@return false while the queue is over the high water mark, when reading pauses too, and once closing} */
    public boolean isWritable() {
        return endpoint.outbox.isWritable();
    }

    /** Stops delivery at the next datagram. The kernel drops what its buffer then cannot hold. */
    public void pause() {
        endpoint.setPaused(true);
    }

    /** Clears {@link #pause()}. */
    public void resume() {
        endpoint.setPaused(false);
    }

    /** Joins a multicast group on an interface. */
    public LoopFuture<@Nullable Void> join(InetAddress group, NetworkInterface via) {
        return endpoint.changeMembership(Membership.JOIN, group, via);
    }

    /** Leaves a multicast group. */
    public LoopFuture<@Nullable Void> leave(InetAddress group, NetworkInterface via) {
        return endpoint.changeMembership(Membership.LEAVE, group, via);
    }

    /** Sends what was queued, then closes. No datagram arrives after this call. Returns a {@link #closeFuture()}. */
    public LoopFuture<@Nullable Void> close() {
        endpoint.close();
        return closeFuture();
    }

    /** {@return a future that completes after {@link UdpHandler#onClose}, and fails with the cause if there is one} */
    public LoopFuture<@Nullable Void> closeFuture() {
        return endpoint.whenClosed.add(loop());
    }

    /** {@return the loop that runs this channel's callbacks} */
    public EventLoop loop() {
        return endpoint.core.loop();
    }

    /** {@return the address that it is bound to} */
    public InetSocketAddress localAddress() {
        return endpoint.local;
    }

    /** {@return the peer of a connected channel, or null} */
    public @Nullable InetSocketAddress remoteAddress() {
        return endpoint.remote;
    }

    @Override
    public String toString() {
        return "UdpChannel[" + endpoint.local + (endpoint.remote == null ? "]" : " <-> " + endpoint.remote + "]");
    }
}
