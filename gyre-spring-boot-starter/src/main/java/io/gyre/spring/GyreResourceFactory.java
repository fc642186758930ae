package io.gyre.spring;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.http.client.ReactorResourceFactory;
import reactor.netty.http.HttpResources;
import reactor.netty.resources.LoopResources;

/**
 * Hands one context's loops to Spring's server and clients. The loops outlast a stop, so that the context can start
 * again. It can also lend them to Reactor as the JVM's default, which is what {@code WebClient.create()} uses.
 */
final class GyreResourceFactory extends ReactorResourceFactory {
    /** Replacing the default closes its connections, so among several contexts, as in tests, the first one keeps it. */
    private static final AtomicReference<@Nullable GyreResourceFactory> LENDER = new AtomicReference<>();

    private final LoopResources loops;
    private final boolean global;

    GyreResourceFactory(LoopResources loops, boolean global) {
        this.loops = loops;
        this.global = global;
        setUseGlobalResources(false);
        setLoopResources(loops);
    }

    /** Beans may send requests as they are made, which is before the context starts. */
    @Override
    public void afterPropertiesSet() {
        start();
    }

    @Override
    public void start() {
        if (global && LENDER.compareAndSet(null, this)) {
            HttpResources.set(new Lent(loops));
        }
        super.start();
    }

    @Override
    public void stop() {
        super.stop();
        if (LENDER.get() == this) {
            try {
                HttpResources.disposeLoopsAndConnectionsLater().block();
            } finally {
                LENDER.set(null);
            }
        }
    }

    /** A context that fails to start is not stopped. */
    @Override
    public void destroy() {
        stop();
    }

    /** The same loops, which Reactor cannot dispose of. */
    private record Lent(LoopResources loops) implements LoopResources {
        @Override
        public EventLoopGroup onServer(boolean useNative) {
            return loops.onServer(useNative);
        }

        @Override
        public EventLoopGroup onClient(boolean useNative) {
            return loops.onClient(useNative);
        }

        @Override
        public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup group) {
            return loops.onChannel(type, group);
        }

        @Override
        public <C extends Channel> Class<? extends C> onChannelClass(Class<C> type, EventLoopGroup group) {
            return loops.onChannelClass(type, group);
        }
    }
}
