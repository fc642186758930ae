package io.gyre.netty;

import io.gyre.buffer.Bytes;
import io.gyre.driver.Driver;
import io.gyre.driver.Network;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Membership;
import io.gyre.loop.internal.LoopCore;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramChannelConfig;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** A UDP socket for a {@link GyreEventLoopGroup}, on whichever transport that uses. Any thread may call it. */
public final class GyreDatagramChannel extends BridgedChannel implements DatagramChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(true, 16);

    private record Datagram(Bytes payload, InetSocketAddress sender) {}

    private final DatagramConfig config = new DatagramConfig(this);
    private final DatagramReader receiver = new DatagramReader();
    private final PacketWriter writer = new PacketWriter(this);
    private volatile boolean bound;

    /** A channel for IPv4 and, where the host has it, IPv6. */
    public GyreDatagramChannel() {
        super(null);
    }

    /** A channel of the family {@code INET} or {@code INET6}, as the JDK or Netty names it. */
    public GyreDatagramChannel(ProtocolFamily family) {
        super(Addresses.ipFamily(family));
    }

    @Override
    public DatagramChannelConfig config() {
        return config;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return (InetSocketAddress) local;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return (InetSocketAddress) remote;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isActive() {
        return isOpen() && (bound || (config.isActiveOnRegistration() && isRegistered()));
    }

    @Override
    public boolean isConnected() {
        return remote != null && isOpen();
    }

    @Override
    public ChannelFuture joinGroup(InetAddress group) {
        return joinGroup(group, newPromise());
    }

    @Override
    public ChannelFuture joinGroup(InetAddress group, ChannelPromise promise) {
        return change(Membership.JOIN, group, null, null, promise);
    }

    @Override
    public ChannelFuture joinGroup(InetSocketAddress group, NetworkInterface via) {
        return joinGroup(group, via, newPromise());
    }

    @Override
    public ChannelFuture joinGroup(InetSocketAddress group, NetworkInterface via, ChannelPromise promise) {
        return change(Membership.JOIN, group.getAddress(), via, null, promise);
    }

    @Override
    public ChannelFuture joinGroup(InetAddress group, NetworkInterface via, @Nullable InetAddress source) {
        return joinGroup(group, via, source, newPromise());
    }

    @Override
    public ChannelFuture joinGroup(
            InetAddress group, NetworkInterface via, @Nullable InetAddress source, ChannelPromise promise) {
        return change(Membership.JOIN, group, via, source, promise);
    }

    @Override
    public ChannelFuture leaveGroup(InetAddress group) {
        return leaveGroup(group, newPromise());
    }

    @Override
    public ChannelFuture leaveGroup(InetAddress group, ChannelPromise promise) {
        return change(Membership.LEAVE, group, null, null, promise);
    }

    @Override
    public ChannelFuture leaveGroup(InetSocketAddress group, NetworkInterface via) {
        return leaveGroup(group, via, newPromise());
    }

    @Override
    public ChannelFuture leaveGroup(InetSocketAddress group, NetworkInterface via, ChannelPromise promise) {
        return change(Membership.LEAVE, group.getAddress(), via, null, promise);
    }

    @Override
    public ChannelFuture leaveGroup(InetAddress group, NetworkInterface via, @Nullable InetAddress source) {
        return leaveGroup(group, via, source, newPromise());
    }

    @Override
    public ChannelFuture leaveGroup(
            InetAddress group, NetworkInterface via, @Nullable InetAddress source, ChannelPromise promise) {
        return change(Membership.LEAVE, group, via, source, promise);
    }

    @Override
    public ChannelFuture block(InetAddress group, InetAddress source) {
        return block(group, source, newPromise());
    }

    @Override
    public ChannelFuture block(InetAddress group, InetAddress source, ChannelPromise promise) {
        return change(Membership.BLOCK, group, null, source, promise);
    }

    @Override
    public ChannelFuture block(InetAddress group, NetworkInterface via, InetAddress source) {
        return block(group, via, source, newPromise());
    }

    @Override
    public ChannelFuture block(InetAddress group, NetworkInterface via, InetAddress source, ChannelPromise promise) {
        return change(Membership.BLOCK, group, via, source, promise);
    }

    private ChannelFuture change(
            Membership change,
            InetAddress group,
            @Nullable NetworkInterface via,
            @Nullable InetAddress source,
            ChannelPromise promise) {
        return perform(promise, () -> {
            if (!isOpen()) {
                throw new ClosedChannelException();
            }
            socket().changeMembership(change, group, via != null ? via : usualInterface(), source);
        });
    }

    private NetworkInterface usualInterface() throws SocketException {
        NetworkInterface via = config.getNetworkInterface();
        InetSocketAddress address = localAddress();
        if (via == null && address != null) {
            via = NetworkInterface.getByInetAddress(address.getAddress());
        }
        if (via == null) {
            throw new SocketException(
                    "no interface for multicast: name one, set IP_MULTICAST_IF or bind to its address");
        }
        return via;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new BridgedUnsafe() {
            @Override
            public void connect(SocketAddress target, @Nullable SocketAddress from, ChannelPromise promise) {
                if (promise.setUncancellable() && ensureOpen(promise)) {
                    connectNow(target, from, promise);
                }
            }
        };
    }

    private void connectNow(SocketAddress target, @Nullable SocketAddress from, ChannelPromise promise) {
        boolean wasActive = isActive();
        try {
            if (from != null) {
                doBind(from);
            }
            socket().connect(Addresses.resolved(target));
            remote = Addresses.peer(target, socket().remoteAddress());
            recordLocalAddress(target);
        } catch (IOException | RuntimeException e) {
            promise.tryFailure(e);
            closeNow();
            return;
        }
        bound = true;
        promise.trySuccess();
        if (!wasActive) {
            pipeline().fireChannelActive();
        }
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        super.doBind(address);
        bound = true;
    }

    @Override
    protected void doDisconnect() throws IOException {
        socket().disconnect();
        remote = null;
        recordLocalAddress(local);
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        return PacketWriter.checked(message);
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer queue) throws Exception {
        writer.write(queue, maxMessagesPerWrite());
    }

    @Override
    PacketSocket openSocket(Network network, ProtocolFamily family) throws IOException {
        return network.openPacket(family);
    }

    PacketSocket socket() {
        return (PacketSocket) holder.socket();
    }

    @Override
    void attach(Driver driver) throws IOException {
        socket().attach(driver, new PacketEvents());
    }

    @Override
    ReadLoop reader() {
        return receiver;
    }

    @Override
    boolean isSending() {
        return writer.isSending();
    }

    @Override
    void onLeft(LoopCore core) {
        writer.leaveLoop();
    }

    private final class DatagramReader extends QueueReader<Datagram> {
        DatagramReader() {
            super(GyreDatagramChannel.this);
        }

        /** As on Netty's own channels, a datagram is cut to the buffer that the receive allocator gives. */
        @Override
        @SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
        Object convert(Datagram arrival, RecvByteBufAllocator.Handle handle) {
            ByteBuf buffer = handle.allocate(config.getAllocator());
            int count = Math.min(arrival.payload.size(), buffer.writableBytes());
            // The handle takes a full buffer as the sign that more is waiting.
            handle.attemptedBytesRead(count);
            handle.lastBytesRead(count);
            buffer.writeBytes(arrival.payload.asByteBuffer().limit(count));
            return new DatagramPacket(buffer, localAddress(), arrival.sender);
        }
    }

    private final class PacketEvents extends Events implements PacketSocket.Listener {
        @Override
        public void received(PacketSocket.Arrival arrival) {
            core().received(arrival.payload().size());
            receiver.arrived(new Datagram(arrival.payload(), arrival.sender()));
        }

        @Override
        public void receiveFailed(IOException cause) {
            receiver.arrivalFailed(cause);
        }

        @Override
        public void sent(int packets) {
            writer.finished(packets, null);
        }

        @Override
        public void sendFailed(IOException cause) {
            writer.finished(0, cause);
        }
    }
}
