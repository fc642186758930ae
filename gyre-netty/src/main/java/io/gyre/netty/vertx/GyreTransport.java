package io.gyre.netty.vertx;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoopGroup;
import io.vertx.core.transport.Transport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gyre's loops for Vert.x: {@code Vertx.builder().withTransport(new GyreTransport()).build()}. Each Vert.x instance
 * gets groups of its own, and closes them. Any thread may call any method.
 */
@SuppressWarnings("exports") // Requiring Vert.x transitively would make every user of this module compile against it.
public final class GyreTransport implements Transport {
    private final VertxTransport implementation;

    /** A transport whose groups have Gyre's default settings. */
    public GyreTransport() {
        this(_ -> {});
    }

    /**
     * A transport that passes the builder of each group to a function: one group accepts, and one serves. The threads
     * and their number are Vert.x's to choose.
     */
    public GyreTransport(Consumer<? super EventLoopGroup.Builder> settings) {
        implementation = new VertxTransport(requireNonNull(settings, "settings"));
    }

    @Override
    public String name() {
        return "gyre";
    }

    /** Always true. A Gyre transport that was named and does not work fails the build of Vert.x, with its reason. */
    @Override
    public boolean available() {
        return true;
    }

    @Override
    public @Nullable Throwable unavailabilityCause() {
        return null;
    }

    @Override
    public io.vertx.core.spi.transport.Transport implementation() {
        return implementation;
    }
}
