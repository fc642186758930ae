package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.connection.ClosedException;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.FlushMark;
import io.gyre.connection.UdpEndpoint;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Destination;
import io.gyre.driver.PacketSocket.Membership;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import org.jspecify.annotations.Nullable;

/**
 * A bound UDP socket. Any thread may call any method, and none blocks. Datagrams leave in happens-before order, in
 * batches, after the current turn of the loop.
 */
public final class UdpChannel {
    private final UdpRunner runner;
    private final UdpEndpoint endpoint;
    private final LoopCore core;
    private final InetSocketAddress local;
    private final @Nullable InetSocketAddress remote;

    /** Whether it is bound to every address, and its transport tells them apart. */
    private final boolean choosesSource;

    UdpChannel(UdpRunner runner, UdpEndpoint endpoint, LoopCore core, PacketSocket socket) throws IOException {
        this.runner = runner;
        this.endpoint = endpoint;
        this.core = core;
        local = (InetSocketAddress) requireNonNull(socket.localAddress());
        remote = socket.remoteAddress();
        choosesSource = local.getAddress().isAnyLocalAddress() && socket.reportDestinations();
    }

    UdpRunner runner() {
        return runner;
    }

    /**
     * Queues a datagram for a resolved address, and returns false only if the channel is closing. If it cannot be sent,
     * {@link UdpHandler#onError} is told.
     */
    public boolean send(Bytes payload, InetSocketAddress target) {
        return queue(payload, target, null);
    }

    /**
     * Like {@link #send(Bytes, InetSocketAddress)}, from one of this host's addresses.
     *
     * @throws IllegalArgumentException if the source is not of the target's family, or the channel is bound to another
     * @throws UnsupportedOperationException on NIO, if the channel is bound to every address
     */
    public boolean send(Bytes payload, InetSocketAddress target, InetAddress source) {
        if (source.equals(local.getAddress())) {
            return send(payload, target);
        }
        if (!local.getAddress().isAnyLocalAddress()) {
            throw new IllegalArgumentException(this + " cannot send from " + source.getHostAddress());
        }
        if (!choosesSource) {
            throw cannotTellAddressesApart();
        }
        if (!target.isUnresolved() && source.getClass() != target.getAddress().getClass()) {
            throw new IllegalArgumentException(
                    "cannot send from " + source.getHostAddress() + " to " + target + ", which is of another family");
        }
        return queue(payload, target, source);
    }

    /**
     * Queues a datagram for the sender of another, from the address that it was sent to; a sender that is connected, or
     * behind a firewall, takes it from no other. A broadcast or a multicast is answered from an address of this host.
     * Call it during that datagram's {@link UdpHandler#onMessage}.
     *
     * @return false only if the channel is closing
     * @throws UnsupportedOperationException on NIO, if the channel is bound to every address
     */
    public boolean reply(Datagram request, Bytes payload) {
        Destination destination = reportedDestination(request);
        return queue(payload, request.sender(), destination == null ? null : destination.replySource());
    }

    /**
     * {@return the address that a datagram was sent to} Call it during that datagram's {@link UdpHandler#onMessage}.
     *
     * @throws UnsupportedOperationException on NIO, if the channel is bound to every address
     */
    public InetAddress destinationOf(Datagram datagram) {
        Destination destination = reportedDestination(datagram);
        return destination == null ? local.getAddress() : destination.address();
    }

    /** Null if the channel has only one address. */
    private @Nullable Destination reportedDestination(Datagram datagram) {
        Destination destination = runner.destinationOf(datagram);
        if (!choosesSource && local.getAddress().isAnyLocalAddress()) {
            throw cannotTellAddressesApart();
        }
        return choosesSource ? destination : null;
    }

    private UnsupportedOperationException cannotTellAddressesApart() {
        return new UnsupportedOperationException(
                "the " + core.network().name() + " transport cannot tell the addresses of " + this
                        + " apart; bind a channel to each, or use a native transport");
    }

    private boolean queue(Bytes payload, InetSocketAddress target, @Nullable InetAddress source) {
        if (target.isUnresolved()) {
            throw new IllegalArgumentException(target + " is not resolved; use EventLoop.resolve first");
        }
        if (remote != null && !remote.equals(target)) {
            throw new IllegalArgumentException(this + " is connected, and cannot send to " + target);
        }
        return endpoint.send(new Packet(requireNonNull(payload, "payload"), remote == null ? target : null, source));
    }

    /** Like {@link #send(Bytes, InetSocketAddress)}, to the peer of a connected channel. */
    public boolean send(Bytes payload) {
        if (remote == null) {
            throw new IllegalStateException(this + " is not connected, so a datagram needs a target");
        }
        return send(payload, remote);
    }

    /** {@return a future that completes when every datagram queued so far has been sent, or has failed} */
    public LoopFuture<@Nullable Void> flush() {
        Promise<@Nullable Void> sent = loop().newPromise();
        endpoint.flush(FlushMark.of(sent));
        return sent;
    }

    /** {@return false while the queue is over the high water mark, when reading pauses too, and once closing} */
    public boolean isWritable() {
        return endpoint.isWritable();
    }

    /** Stops delivery at the next datagram. The kernel drops what its buffer then cannot hold. */
    public void pause() {
        endpoint.setPaused(Pauser.HANDLER, true);
    }

    /** Clears {@link #pause()}. */
    public void resume() {
        endpoint.setPaused(Pauser.HANDLER, false);
    }

    /** Joins a multicast group on an interface. */
    public LoopFuture<@Nullable Void> join(InetAddress group, NetworkInterface via) {
        return changeMembership(Membership.JOIN, group, via);
    }

    /** Leaves a multicast group. */
    public LoopFuture<@Nullable Void> leave(InetAddress group, NetworkInterface via) {
        return changeMembership(Membership.LEAVE, group, via);
    }

    private LoopFuture<@Nullable Void> changeMembership(Membership change, InetAddress group, NetworkInterface via) {
        Promise<@Nullable Void> done = loop().newPromise();
        Runnable task = () -> {
            try {
                endpoint.changeMembership(change, group, via);
                done.succeed(null);
            } catch (Throwable e) {
                done.fail(e);
            }
        };
        if (!core.post(task)) {
            done.fail(new ClosedException());
        }
        return done;
    }

    /**
     * {@return a copy of the socket, for another channel to adopt} It fails with {@link UnsupportedOperationException}
     * on NIO.
     */
    public LoopFuture<Descriptor> descriptor() {
        return endpoint.descriptor();
    }

    /** Sends what was queued, then closes. No datagram arrives after this call. Returns a {@link #closeFuture()}. */
    public LoopFuture<@Nullable Void> close() {
        endpoint.close();
        return closeFuture();
    }

    /** {@return a future that completes after {@link UdpHandler#onClose}, and fails with the cause if there is one} */
    public LoopFuture<@Nullable Void> closeFuture() {
        return runner.closeFuture();
    }

    /** {@return the loop that runs this channel's callbacks} */
    public EventLoop loop() {
        return core.loop();
    }

    /** {@return the address that it is bound to} */
    public InetSocketAddress localAddress() {
        return local;
    }

    /** {@return the peer of a connected channel, or null} */
    public @Nullable InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public String toString() {
        return "UdpChannel[" + local + (remote == null ? "]" : " <-> " + remote + "]");
    }
}
