package io.gyre.netty.reactor;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.gyre.netty.GyreDatagramChannel;
import io.gyre.netty.GyreDomainSocketChannel;
import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.GyreServerDomainSocketChannel;
import io.gyre.netty.GyreServerSocketChannel;
import io.gyre.netty.GyreSocketChannel;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.unix.DomainSocketChannel;
import io.netty.channel.unix.ServerDomainSocketChannel;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.NonBlocking;
import reactor.netty.resources.LoopResources;

/**
 * Gyre's loops for Reactor Netty: pass it to {@code runOn} of any server or client. As with Reactor's own loops, the
 * threads are daemons, {@code block()} throws on them, and a client that is called on a loop connects on that loop. Any
 * thread may call any method.
 */
@SuppressWarnings("exports") // Requiring Reactor transitively would make every user of this module compile against it.
public final class GyreLoopResources implements LoopResources, AutoCloseable {
    private record ChannelKind<C extends Channel>(Class<C> type, Supplier<C> constructor) {}

    private static final Map<Class<?>, ChannelKind<?>> KINDS = Map.of(
            SocketChannel.class,
            new ChannelKind<>(GyreSocketChannel.class, GyreSocketChannel::new),
            ServerSocketChannel.class,
            new ChannelKind<>(GyreServerSocketChannel.class, GyreServerSocketChannel::new),
            DatagramChannel.class,
            new ChannelKind<>(GyreDatagramChannel.class, GyreDatagramChannel::new),
            DomainSocketChannel.class,
            new ChannelKind<>(GyreDomainSocketChannel.class, GyreDomainSocketChannel::new),
            ServerDomainSocketChannel.class,
            new ChannelKind<>(GyreServerDomainSocketChannel.class, GyreServerDomainSocketChannel::new));

    private final GyreEventLoopGroup group;

    /** Made at its first use, because making it starts every loop. */
    private final AtomicReference<@Nullable EventLoopGroup> colocated = new AtomicReference<>();

    /** Makes a group with Gyre's default settings. */
    public GyreLoopResources() {
        this(io.gyre.loop.EventLoopGroup.builder());
    }

    /** Makes a group with these settings. It replaces the builder's thread factory or executor. */
    public GyreLoopResources(io.gyre.loop.EventLoopGroup.Builder builder) {
        group = new GyreEventLoopGroup(builder, LoopThread::new);
    }

    private static final class LoopThread extends FastThreadLocalThread implements NonBlocking {
        LoopThread(Runnable run) {
            super(run);
            setDaemon(true);
        }
    }

    /** {@return the loops, for other Netty code and, through {@link GyreEventLoopGroup#gyre()}, for Gyre's own} */
    public GyreEventLoopGroup group() {
        return group;
    }

    @Override
    public EventLoopGroup onServer(boolean useNative) {
        return group;
    }

    @Override
    public EventLoopGroup onClient(boolean useNative) {
        EventLoopGroup known = colocated.get();
        if (known != null) {
            return known;
        }
        EventLoopGroup made = LoopResources.colocate(group);
        EventLoopGroup earlier = colocated.compareAndExchange(null, made);
        return earlier != null ? earlier : made;
    }

    @Override
    @SuppressWarnings("unchecked") // For a Unix domain socket Reactor names epoll's interface, and uses only Channel.
    public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup on) {
        return (C) kindOf(type).constructor().get();
    }

    @Override
    @SuppressWarnings("unchecked") // As in onChannel.
    public <C extends Channel> Class<? extends C> onChannelClass(Class<C> type, EventLoopGroup on) {
        return (Class<? extends C>) kindOf(type).type();
    }

    private static ChannelKind<?> kindOf(Class<?> type) {
        ChannelKind<?> kind = KINDS.get(type);
        if (kind == null) {
            throw new IllegalArgumentException("Gyre has no " + type.getSimpleName());
        }
        return kind;
    }

    @Override
    public boolean daemon() {
        return true;
    }

    @Override
    public Mono<Void> disposeLater(Duration quietPeriod, Duration timeout) {
        return Mono.create(sink -> group.shutdownGracefully(
                        NANOSECONDS.convert(quietPeriod), NANOSECONDS.convert(timeout), NANOSECONDS)
                .addListener(ended -> {
                    if (ended.isSuccess()) {
                        sink.success();
                    } else {
                        sink.error(ended.cause());
                    }
                }));
    }

    @Override
    public boolean isDisposed() {
        return group.isShuttingDown();
    }

    /** Shuts the loops down gracefully with no quiet period, and waits for their end. */
    @Override
    public void close() {
        group.close();
    }

    @Override
    public String toString() {
        return group.toString();
    }
}
