package io.gyre.netty;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannelConfig;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/** A connection's configuration. */
final class StreamConfig extends BridgedConfig<SocketChannelConfig> implements SocketChannelConfig {
    private volatile boolean allowHalfClosure;

    StreamConfig(GyreSocketChannel channel) {
        super(channel, new AdaptiveRecvByteBufAllocator());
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
            case "SO_SNDBUF" -> StandardSocketOptions.SO_SNDBUF;
            case "TCP_NODELAY" -> StandardSocketOptions.TCP_NODELAY;
            default -> name.startsWith("TCP_") ? tcpOption(name) : super.socketOption(name);
        };
    }

    @Override
    @SuppressWarnings("unchecked") // The option is a Boolean one.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
        return option == ChannelOption.ALLOW_HALF_CLOSURE
                ? (T) Boolean.valueOf(allowHalfClosure)
                : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (option != ChannelOption.ALLOW_HALF_CLOSURE) {
            return super.setOption(option, value);
        }
        setAllowHalfClosure((Boolean) value);
        return true;
    }

    @Override
    public boolean isAllowHalfClosure() {
        return allowHalfClosure;
    }

    @Override
    public SocketChannelConfig setAllowHalfClosure(boolean on) {
        allowHalfClosure = on;
        return this;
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
