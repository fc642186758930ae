package io.gyre.netty;

import io.gyre.transport.TransportOptions;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.NetUtil;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/** A listener's configuration. */
final class ServerConfig extends BridgedConfig<ServerSocketChannelConfig> implements ServerSocketChannelConfig {
    private volatile int backlog = NetUtil.SOMAXCONN;

    ServerConfig(ListeningChannel channel) {
        super(channel, new ServerChannelRecvByteBufAllocator());
    }

    @Override
    ServerSocketChannelConfig self() {
        return this;
    }

    @Override
    ChannelOption<?>[] listed() {
        return new ChannelOption<?>[] {ChannelOption.SO_BACKLOG, ChannelOption.SO_RCVBUF, ChannelOption.SO_REUSEADDR};
    }

    @Override
    @Nullable
    SocketOption<?> socketOption(String name) {
        if (name.equals("TCP_FASTOPEN")) {
            return TransportOptions.TCP_FASTOPEN;
        }
        return name.startsWith("TCP_") ? tcpOption(name) : super.socketOption(name);
    }

    @Override
    @SuppressWarnings("unchecked") // The option is an Integer one.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
        return option == ChannelOption.SO_BACKLOG ? (T) Integer.valueOf(backlog) : super.getOption(option);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (option != ChannelOption.SO_BACKLOG) {
            return super.setOption(option, value);
        }
        setBacklog((Integer) value);
        return true;
    }

    @Override
    public int getBacklog() {
        return backlog;
    }

    /** 0 stands for the default, as it does for Netty's NIO. */
    @Override
    public ServerSocketChannelConfig setBacklog(int connections) {
        if (connections < 0) {
            throw new IllegalArgumentException("SO_BACKLOG must not be negative: " + connections);
        }
        backlog = connections == 0 ? NetUtil.SOMAXCONN : connections;
        return this;
    }
}
