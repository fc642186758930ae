package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.connection.Addresses;
import io.gyre.connection.SocketCopies;
import io.gyre.connection.SocketSettings;
import io.gyre.driver.PacketSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sets up UDP sockets. It is for one thread at a time; each {@code bind} or {@code connect} uses it as it is then. */
public final class UdpBootstrap {
    private static final int LARGEST_DATAGRAM = 65_535;

    private @Nullable Supplier<EventLoop> loops;
    private @Nullable UdpHandler handler;
    private SocketSettings options = SocketSettings.NONE;
    private Limits limits = Limits.DEFAULT;
    private int maxDatagramBytes = LARGEST_DATAGRAM;

    /** Creates a bootstrap that still needs a group and a handler. */
    public UdpBootstrap() {}

    /** Puts each socket on the loop that a group chooses. */
    public UdpBootstrap group(EventLoopGroup group) {
        loops = requireNonNull(group, "group")::next;
        return this;
    }

    /** Puts every socket on one loop. */
    public UdpBootstrap group(EventLoop loop) {
        requireNonNull(loop, "loop");
        loops = () -> loop;
        return this;
    }

    /** Sets an option of each socket, before it is bound. */
    public <T> UdpBootstrap option(SocketOption<T> option, T value) {
        options = options.with(option, value);
        return this;
    }

    /** Sets the water marks, the limit of the send queue and the close timeout. The other limits are for streams. */
    public UdpBootstrap limits(Limits limits) {
        this.limits = requireNonNull(limits, "limits");
        return this;
    }

    /** Sets the longest payload that is received whole; longer ones arrive truncated. By default none is. */
    public UdpBootstrap maxDatagramBytes(int bytes) {
        Require.between("maxDatagramBytes", bytes, 1, LARGEST_DATAGRAM);
        maxDatagramBytes = bytes;
        return this;
    }

    /** Sets the handler. */
    public UdpBootstrap handler(UdpHandler handler) {
        this.handler = requireNonNull(handler, "handler");
        return this;
    }

    /** Binds a port of every address, as receiving multicast needs. Port 0 picks a free one. */
    public LoopFuture<UdpChannel> bind(int port) {
        LoopCore core = nextLoop();
        return start(core, SocketSettings.everyAddress(core.network(), port), false);
    }

    /** Binds a port of one address, to exchange datagrams with any peer. Port 0 picks a free one. */
    public LoopFuture<UdpChannel> bind(String host, int port) {
        return bind(InetSocketAddress.createUnresolved(host, port));
    }

    /** Like {@link #bind(String, int)}. */
    public LoopFuture<UdpChannel> bind(InetSocketAddress local) {
        return start(nextLoop(), requireNonNull(local, "local"), false);
    }

    /** Opens a socket that exchanges datagrams with one peer alone, and learns when that one's port is closed. */
    public LoopFuture<UdpChannel> connect(String host, int port) {
        return connect(InetSocketAddress.createUnresolved(host, port));
    }

    /** Like {@link #connect(String, int)}. */
    public LoopFuture<UdpChannel> connect(InetSocketAddress remote) {
        return start(nextLoop(), requireNonNull(remote, "remote"), true);
    }

    /**
     * Uses a copy of a UDP socket that is already bound, such as an {@linkplain Descriptor#inherited() inherited} one.
     * The caller still closes the descriptor, and may do so at once.
     */
    public LoopFuture<UdpChannel> adopt(Descriptor socket) {
        int number = socket.number();
        LoopCore core = nextLoop();
        Opening opening = opening(core);
        SocketCopies.adopt(core, () -> core.network().copyPacket(number), opening.opened, copy -> {
            opening.configure(copy);
            opening.run(copy);
        });
        return opening.opened;
    }

    private LoopCore nextLoop() {
        if (loops == null) {
            throw new IllegalStateException(
                    "a UDP socket needs a group or a loop: call group(...) before bind or connect");
        }
        return LoopCore.of(loops.get());
    }

    private Opening opening(LoopCore core) {
        if (handler == null) {
            throw new IllegalStateException("a UDP socket needs a handler: call handler(...) before bind or connect");
        }
        return new Opening(
                core, handler, options, limits, maxDatagramBytes, core.loop().newPromise());
    }

    private LoopFuture<UdpChannel> start(LoopCore core, InetSocketAddress address, boolean connect) {
        Opening opening = opening(core);
        Promise<UdpChannel> opened = opening.opened;
        Addresses.resolve(core.loop(), address, opened, resolved -> {
            if (!core.post(() -> opening.open((InetSocketAddress) resolved, connect))) {
                opened.fail(new RejectedExecutionException("cannot open " + address + ": the group has shut down"));
            }
        });
        return opened;
    }

    private record Opening(
            LoopCore core,
            UdpHandler handler,
            SocketSettings options,
            Limits limits,
            int maxDatagramBytes,
            Promise<UdpChannel> opened) {
        void open(InetSocketAddress address, boolean connect) {
            PacketSocket socket = null;
            try {
                socket = core.network().openPacket(SocketSettings.familyOf(address));
                configure(socket);
                if (connect) {
                    socket.connect(address);
                } else {
                    socket.bind(address);
                }
                run(socket);
            } catch (Throwable e) {
                if (socket != null) {
                    socket.close();
                }
                opened.fail(e);
            }
        }

        void configure(PacketSocket socket) throws IOException {
            options.applyTo(socket);
            socket.setReceiveLimit(maxDatagramBytes);
        }

        void run(PacketSocket socket) throws IOException {
            UdpChannel channel = new UdpRunner(core, socket, handler, limits).open();
            if (!opened.succeed(channel)) {
                channel.close();
            }
        }
    }
}
