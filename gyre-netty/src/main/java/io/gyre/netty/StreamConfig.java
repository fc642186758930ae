package io.gyre.netty;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DuplexChannelConfig;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * What the configurations of connections share.
 *
 * @param <C> the interface that the fluent setters return
 */
abstract class StreamConfig<C extends DuplexChannelConfig> extends BridgedConfig<C> {
    private volatile boolean allowHalfClosure;

    StreamConfig(StreamChannel channel) {
        super(channel, new AdaptiveRecvByteBufAllocator());
    }

    @Override
    @Nullable
    SocketOption<?> socketOption(String name) {
        return name.equals("SO_SNDBUF") ? StandardSocketOptions.SO_SNDBUF : super.socketOption(name);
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

    public boolean isAllowHalfClosure() {
        return allowHalfClosure;
    }

    public C setAllowHalfClosure(boolean on) {
        allowHalfClosure = on;
        return self();
    }
}
