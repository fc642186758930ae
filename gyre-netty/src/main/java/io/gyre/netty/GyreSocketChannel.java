package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import org.jspecify.annotations.Nullable;

/** A TCP connection for a {@link GyreEventLoopGroup}, on whichever transport that uses. Any thread may call it. */
public final class GyreSocketChannel extends StreamChannel implements SocketChannel {
    private final TcpConfig config = new TcpConfig(this);

    /** A channel that can reach IPv4 and, where the host has it, IPv6. */
    public GyreSocketChannel() {
        super(null);
    }

    /** A channel of the family {@code INET} or {@code INET6}, as the JDK or Netty names it. */
    public GyreSocketChannel(ProtocolFamily family) {
        super(Addresses.ipFamily(family));
    }

    GyreSocketChannel(GyreServerSocketChannel parent, StreamSocket accepted) throws IOException {
        super(parent, accepted);
    }

    @Override
    public @Nullable ServerSocketChannel parent() {
        return (ServerSocketChannel) super.parent();
    }

    @Override
    public SocketChannelConfig config() {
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
}
