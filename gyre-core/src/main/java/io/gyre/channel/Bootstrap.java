package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Dialer;
import io.gyre.connection.SocketSettings;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.Require;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sets up clients for TCP or Unix domain connections. It is for one thread at a time; give it its pipeline last. */
public final class Bootstrap {
    private @Nullable EventLoopGroup group;
    private @Nullable EventLoop loop;
    private @Nullable SocketAddress local;
    private SocketSettings options = SocketSettings.NONE;
    private Limits limits = Limits.DEFAULT;
    private boolean movable;
    private Duration connectTimeout = Duration.ofSeconds(30);

    /** Creates a bootstrap that still needs a group or a loop. */
    public Bootstrap() {}

    /** Puts each connection on the loop that a group chooses. */
    public Bootstrap group(EventLoopGroup group) {
        this.group = requireNonNull(group, "group");
        loop = null;
        return this;
    }

    /** Puts every connection on one loop, as a proxy does to keep both sides together. */
    public Bootstrap group(EventLoop loop) {
        this.loop = requireNonNull(loop, "loop");
        group = null;
        return this;
    }

    /** Sets an option of each socket, before it connects. {@code TCP_NODELAY} is on unless set here. */
    public <T> Bootstrap option(SocketOption<T> option, T value) {
        options = options.with(option, value);
        return this;
    }

    /** Sets the limits that each channel starts with. */
    public Bootstrap limits(Limits limits) {
        this.limits = requireNonNull(limits, "limits");
        return this;
    }

    /** Sets whether the channels may move between their group's loops, as {@link ServerBootstrap#childMovable} does. */
    public Bootstrap movable(boolean on) {
        movable = on;
        return this;
    }

    /** Binds each socket to a resolved local address first. */
    public Bootstrap localAddress(SocketAddress address) {
        local = requireNonNull(address, "address");
        return this;
    }

    /** Sets the one deadline for resolving a name and trying all its addresses. It is 30 s by default. */
    public Bootstrap connectTimeout(Duration timeout) {
        connectTimeout = Require.positive("connectTimeout", timeout);
        return this;
    }

    /** {@return a connector with the settings so far, whose connections get this pipeline} */
    public <W> Connector<W> pipeline(Initializer<Buffer, Buffer, W> initializer) {
        if (group == null && loop == null) {
            throw new IllegalStateException("a client needs a group or a loop: call group(...) before pipeline");
        }
        requireNonNull(initializer, "initializer");
        return new Connector<>(
                group, loop, new Dialer.Settings(options, local, connectTimeout), initializer, limits, movable);
    }
}
