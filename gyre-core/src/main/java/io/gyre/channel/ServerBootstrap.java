package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Acceptor;
import io.gyre.connection.SocketSettings;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import io.gyre.transport.Descriptor;
import io.gyre.transport.internal.Networks;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * Sets up a server for TCP or Unix domain connections. It is for one thread at a time. Each {@code bind} uses the
 * settings as they are then, so one bootstrap can start several servers.
 */
public final class ServerBootstrap {
    private @Nullable EventLoopGroup boss;
    private @Nullable EventLoopGroup workers;
    private @Nullable Initializer<Buffer, Buffer, ?> initializer;
    private SocketSettings options = SocketSettings.NONE;
    private SocketSettings childOptions = SocketSettings.NONE;
    private Limits limits = Limits.DEFAULT;
    private int backlog = ListeningSocket.MAX_BACKLOG;
    private int maxConnections = Integer.MAX_VALUE;
    private boolean listenerPerLoop;
    private boolean childMovable;

    /** Creates a bootstrap that still needs a group and a child pipeline. */
    public ServerBootstrap() {}

    /** Uses one group both to accept connections and to serve them. */
    public ServerBootstrap group(EventLoopGroup group) {
        return group(group, group);
    }

    /**
     * Accepts on a loop of {@code boss}, and serves on those of {@code workers}. No socket can move between NIO and a
     * native transport, so if only one of the groups uses NIO, a worker loop accepts instead.
     */
    public ServerBootstrap group(EventLoopGroup boss, EventLoopGroup workers) {
        boolean adoptable = Networks.of(workers.transport()).canAdoptFrom(Networks.of(boss.transport()));
        this.boss = adoptable ? boss : workers;
        this.workers = workers;
        return this;
    }

    /** Sets an option of the listening socket. */
    public <T> ServerBootstrap option(SocketOption<T> option, T value) {
        options = options.with(option, value);
        return this;
    }

    /** Sets an option of each accepted socket. {@code TCP_NODELAY} is on unless set here. */
    public <T> ServerBootstrap childOption(SocketOption<T> option, T value) {
        childOptions = childOptions.with(option, value);
        return this;
    }

    /** Sets the limits that each accepted channel starts with. */
    public ServerBootstrap childLimits(Limits limits) {
        this.limits = requireNonNull(limits, "limits");
        return this;
    }

    /**
     * Sets whether accepted channels may move between the workers' loops, by {@link Channel#moveTo} or as the group
     * {@linkplain EventLoopGroup.Builder#rebalance rebalances}. By default they may not. Their stages and handlers must
     * {@linkplain Handler#canMove agree} to each move. Codecs are not asked, and must keep nothing of one loop.
     */
    public ServerBootstrap childMovable(boolean on) {
        childMovable = on;
        return this;
    }

    /** Sets what builds each accepted connection's pipeline. */
    public <W> ServerBootstrap childPipeline(Initializer<Buffer, Buffer, W> initializer) {
        this.initializer = requireNonNull(initializer, "initializer");
        return this;
    }

    /** Sets how many connections may wait in the kernel to be accepted. By default it is the system's maximum. */
    public ServerBootstrap backlog(int connections) {
        backlog = Require.positive("backlog", connections);
        return this;
    }

    /**
     * Pauses accepting while this many connections are open; more wait in the backlog. By default there is no limit.
     */
    public ServerBootstrap maxConnections(int connections) {
        maxConnections = Require.positive("maxConnections", connections);
        return this;
    }

    /**
     * Gives each worker loop a listener of its own on the same port, through {@code SO_REUSEPORT}, in place of a boss.
     * Linux then spreads connections by hash, and each is served where it was accepted.
     */
    public ServerBootstrap listenerPerLoop(boolean on) {
        listenerPerLoop = on;
        return this;
    }

    /** Listens on a port of every address. Port 0 picks a free one. */
    public LoopFuture<Server> bind(int port) {
        Server.Settings settings = settings();
        Network network = LoopCore.of(settings.boss().iterator().next()).network();
        return Server.bind(settings, SocketSettings.everyAddress(network, port));
    }

    /** Listens on a port of one address. A name is resolved off the loop, and its first address is used. */
    public LoopFuture<Server> bind(String host, int port) {
        return bind(InetSocketAddress.createUnresolved(host, port));
    }

    /**
     * Listens on an IP or Unix domain address. The future fails with {@link java.net.BindException} if it is in use.
     */
    public LoopFuture<Server> bind(SocketAddress address) {
        return Server.bind(settings(), requireNonNull(address, "address"));
    }

    /**
     * Serves on a copy of a socket that already listens, such as an {@linkplain Descriptor#inherited() inherited} one.
     * The socket keeps its address and its backlog. The caller still closes the descriptor, and may do so at once.
     */
    public LoopFuture<Server> adopt(Descriptor listener) {
        if (listenerPerLoop) {
            throw new IllegalStateException("one adopted socket cannot be a listener for each loop");
        }
        return Server.adopt(settings(), listener);
    }

    private Server.Settings settings() {
        if (boss == null || workers == null) {
            throw new IllegalStateException("a server needs a group: call group(...) before bind");
        }
        if (initializer == null) {
            throw new IllegalStateException("a server needs a pipeline: call childPipeline(...) before bind");
        }
        var accepting = new Acceptor.Settings(workers, options, childOptions, backlog, listenerPerLoop, childMovable);
        return new Server.Settings(boss, accepting, initializer, limits, maxConnections);
    }
}
