package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.net.StandardProtocolFamily;

/**
 * A Unix domain listener for a {@link GyreEventLoopGroup}, which removes its file when it closes. Its children are
 * {@link GyreDomainSocketChannel}s, and it takes the same addresses as they do. Any thread may call it.
 */
public final class GyreServerDomainSocketChannel extends ListeningChannel implements ServerChannel {
    /** A channel that is not yet bound. */
    public GyreServerDomainSocketChannel() {
        super(StandardProtocolFamily.UNIX);
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    StreamChannel newChild(StreamSocket accepted) throws IOException {
        return new GyreDomainSocketChannel(this, accepted);
    }
}
