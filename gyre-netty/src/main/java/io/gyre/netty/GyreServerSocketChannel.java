package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import org.jspecify.annotations.Nullable;

/**
 * A TCP listener for a {@link GyreEventLoopGroup}. Its children are {@link GyreSocketChannel}s, and stay in this
 * channel's group if only one of the two groups uses NIO. Any thread may call it.
 */
public final class GyreServerSocketChannel extends ListeningChannel implements ServerSocketChannel {
    /** A channel that can listen on IPv4 and, where the host has it, IPv6. */
    public GyreServerSocketChannel() {
        super(null);
    }

    /** A channel of the family {@code INET} or {@code INET6}, as the JDK or Netty names it. */
    public GyreServerSocketChannel(ProtocolFamily family) {
        super(Addresses.ipFamily(family));
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    public @Nullable InetSocketAddress localAddress() {
        return (InetSocketAddress) local;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return null;
    }

    @Override
    StreamChannel newChild(StreamSocket accepted) throws IOException {
        return new GyreSocketChannel(this, accepted);
    }
}
