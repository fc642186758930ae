package io.gyre.netty;

import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannelConfig;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/** A TCP connection's configuration. */
final class TcpConfig extends StreamConfig<SocketChannelConfig> implements SocketChannelConfig {
    TcpConfig(GyreSocketChannel channel) {
        super(channel);
        setTcpNoDelay(true);
    }

    @Override
    SocketChannelConfig self() {
        return this;
    }

    @Override
    ChannelOption<?>[] listed() {
        return new ChannelOption<?>[] {
            ChannelOption.ALLOW_HALF_CLOSURE,
            ChannelOption.IP_TOS,
            ChannelOption.SO_KEEPALIVE,
            ChannelOption.SO_LINGER,
            ChannelOption.SO_RCVBUF,
            ChannelOption.SO_REUSEADDR,
            ChannelOption.SO_SNDBUF,
            ChannelOption.TCP_NODELAY
        };
    }

    @Override
    @Nullable
    SocketOption<?> socketOption(String name) {
        return switch (name) {
            case "IP_TOS" -> StandardSocketOptions.IP_TOS;
            case "SO_KEEPALIVE" -> StandardSocketOptions.SO_KEEPALIVE;
            case "SO_LINGER" -> StandardSocketOptions.SO_LINGER;
            case "TCP_NODELAY" -> StandardSocketOptions.TCP_NODELAY;
            default -> name.startsWith("TCP_") ? tcpOption(name) : super.socketOption(name);
        };
    }

    @Override
    public boolean isTcpNoDelay() {
        return get(StandardSocketOptions.TCP_NODELAY, true);
    }

    @Override
    public SocketChannelConfig setTcpNoDelay(boolean on) {
        return set(StandardSocketOptions.TCP_NODELAY, on);
    }

    @Override
    public int getSoLinger() {
        return get(StandardSocketOptions.SO_LINGER, -1);
    }

    @Override
    public SocketChannelConfig setSoLinger(int seconds) {
        return set(StandardSocketOptions.SO_LINGER, seconds);
    }

    @Override
    public boolean isKeepAlive() {
        return get(StandardSocketOptions.SO_KEEPALIVE, false);
    }

    @Override
    public SocketChannelConfig setKeepAlive(boolean on) {
        return set(StandardSocketOptions.SO_KEEPALIVE, on);
    }
}
