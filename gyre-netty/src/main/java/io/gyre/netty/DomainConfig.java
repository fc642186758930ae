package io.gyre.netty;

import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannelConfig;
import java.net.SocketOption;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/** A Unix domain connection's configuration. */
final class DomainConfig extends StreamConfig<DuplexChannelConfig> implements DuplexChannelConfig {
    DomainConfig(GyreDomainSocketChannel channel) {
        super(channel);
    }

    @Override
    DuplexChannelConfig self() {
        return this;
    }

    @Override
    ChannelOption<?>[] listed() {
        return new ChannelOption<?>[] {
            ChannelOption.ALLOW_HALF_CLOSURE, ChannelOption.SO_RCVBUF, ChannelOption.SO_SNDBUF
        };
    }

    @Override
    @Nullable
    SocketOption<?> socketOption(String name) {
        return switch (name) {
            case "SO_PEERCRED" -> ExtendedSocketOptions.SO_PEERCRED;
            case "SO_RCVBUF", "SO_SNDBUF" -> super.socketOption(name);
            default -> null;
        };
    }
}
