package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import io.netty.channel.socket.DuplexChannel;
import io.netty.channel.socket.DuplexChannelConfig;
import java.io.IOException;
import java.net.StandardProtocolFamily;

/**
 * A Unix domain connection for a {@link GyreEventLoopGroup}. It takes the JDK's
 * {@link java.net.UnixDomainSocketAddress} or Netty's {@code DomainSocketAddress}, and reports addresses in the class
 * that it, or its listener, was given. Any thread may call it.
 */
public final class GyreDomainSocketChannel extends StreamChannel implements DuplexChannel {
    private final DomainConfig config = new DomainConfig(this);

    /** A channel that is not yet connected. */
    public GyreDomainSocketChannel() {
        super(StandardProtocolFamily.UNIX);
    }

    GyreDomainSocketChannel(GyreServerDomainSocketChannel parent, StreamSocket accepted) throws IOException {
        super(parent, accepted);
    }

    @Override
    public DuplexChannelConfig config() {
        return config;
    }
}
