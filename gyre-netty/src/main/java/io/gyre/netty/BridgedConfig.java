package io.gyre.netty;

import static java.util.Objects.requireNonNullElse;

import io.gyre.transport.TransportOptions;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.util.Map;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * What the channels' configurations share. Any thread may use one.
 *
 * @param <C> the interface that the fluent setters return
 */
abstract class BridgedConfig<C extends ChannelConfig> extends DefaultChannelConfig {
    private final BridgedChannel owner;

    BridgedConfig(BridgedChannel owner, RecvByteBufAllocator allocator) {
        super(owner, allocator);
        this.owner = owner;
    }

    abstract C self();

    /** The options of this kind of channel that {@link #getOptions()} lists. */
    abstract ChannelOption<?>[] listed();

    /** The socket option of this name that this kind of channel has, or null. */
    @Nullable
    SocketOption<?> socketOption(String name) {
        return switch (name) {
            case "SO_RCVBUF" -> StandardSocketOptions.SO_RCVBUF;
            case "SO_REUSEADDR" -> StandardSocketOptions.SO_REUSEADDR;
            case "SO_REUSEPORT" -> StandardSocketOptions.SO_REUSEPORT;
            default -> null;
        };
    }

    /** The options that both ends of TCP have. Netty's native transports and the JDK spell two of them differently. */
    static @Nullable SocketOption<?> tcpOption(String name) {
        return switch (name) {
            case "TCP_KEEPIDLE" -> ExtendedSocketOptions.TCP_KEEPIDLE;
            case "TCP_KEEPINTVL", "TCP_KEEPINTERVAL" -> ExtendedSocketOptions.TCP_KEEPINTERVAL;
            case "TCP_KEEPCNT", "TCP_KEEPCOUNT" -> ExtendedSocketOptions.TCP_KEEPCOUNT;
            case "TCP_QUICKACK" -> ExtendedSocketOptions.TCP_QUICKACK;
            case "TCP_USER_TIMEOUT" -> TransportOptions.TCP_USER_TIMEOUT;
            default -> null;
        };
    }

    /** Each of Netty's transports has constants of its own, named {@code class#OPTION}, so options go by name. */
    private @Nullable SocketOption<?> socketOption(ChannelOption<?> option) {
        return socketOption(option.name().substring(option.name().indexOf('#') + 1));
    }

    @Override
    @SuppressWarnings("unchecked") // Options of one name have one type.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
        SocketOption<?> known = socketOption(option);
        return known == null ? super.getOption(option) : (T) owner.holder.get(known);
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        SocketOption<?> known = socketOption(option);
        return known == null ? super.setOption(option, value) : owner.holder.set(known, value);
    }

    @Override
    public final Map<ChannelOption<?>, Object> getOptions() {
        Map<ChannelOption<?>, Object> options = getOptions(super.getOptions(), listed());
        options.values().removeIf(value -> value == null);
        return options;
    }

    final <T> T get(SocketOption<T> option, T unknown) {
        return requireNonNullElse(owner.holder.get(option), unknown);
    }

    final <T> C set(SocketOption<T> option, T value) {
        owner.holder.set(option, value);
        return self();
    }

    @Override
    protected final void autoReadCleared() {
        if (owner.isRegistered()) {
            // It may be on again by the time that this runs.
            owner.onLoop(owner.newPromise(), () -> {
                if (!isAutoRead()) {
                    owner.reader().withdraw();
                }
            });
        }
    }

    public int getReceiveBufferSize() {
        return get(StandardSocketOptions.SO_RCVBUF, 0);
    }

    public C setReceiveBufferSize(int bytes) {
        return set(StandardSocketOptions.SO_RCVBUF, bytes);
    }

    public boolean isReuseAddress() {
        return get(StandardSocketOptions.SO_REUSEADDR, false);
    }

    public C setReuseAddress(boolean on) {
        return set(StandardSocketOptions.SO_REUSEADDR, on);
    }

    public int getSendBufferSize() {
        return get(StandardSocketOptions.SO_SNDBUF, 0);
    }

    public C setSendBufferSize(int bytes) {
        return set(StandardSocketOptions.SO_SNDBUF, bytes);
    }

    public int getTrafficClass() {
        return get(StandardSocketOptions.IP_TOS, 0);
    }

    public C setTrafficClass(int trafficClass) {
        return set(StandardSocketOptions.IP_TOS, trafficClass);
    }

    /** Does nothing, as in the JDK. */
    public C setPerformancePreferences(int connectionTime, int latency, int bandwidth) {
        return self();
    }

    @Override
    public C setConnectTimeoutMillis(int millis) {
        super.setConnectTimeoutMillis(millis);
        return self();
    }

    @Deprecated
    @Override
    public C setMaxMessagesPerRead(int messages) {
        super.setMaxMessagesPerRead(messages);
        return self();
    }

    @Override
    public C setWriteSpinCount(int sends) {
        super.setWriteSpinCount(sends);
        return self();
    }

    @Override
    public C setAllocator(ByteBufAllocator allocator) {
        super.setAllocator(allocator);
        return self();
    }

    @Override
    public C setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
        super.setRecvByteBufAllocator(allocator);
        return self();
    }

    @Override
    public C setAutoRead(boolean on) {
        super.setAutoRead(on);
        return self();
    }

    @Override
    public C setAutoClose(boolean on) {
        super.setAutoClose(on);
        return self();
    }

    @Override
    public C setWriteBufferHighWaterMark(int bytes) {
        super.setWriteBufferHighWaterMark(bytes);
        return self();
    }

    @Override
    public C setWriteBufferLowWaterMark(int bytes) {
        super.setWriteBufferLowWaterMark(bytes);
        return self();
    }

    @Override
    public C setWriteBufferWaterMark(WriteBufferWaterMark marks) {
        super.setWriteBufferWaterMark(marks);
        return self();
    }

    @Override
    public C setMessageSizeEstimator(MessageSizeEstimator estimator) {
        super.setMessageSizeEstimator(estimator);
        return self();
    }
}
