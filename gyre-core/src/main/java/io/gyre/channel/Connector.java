package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.PipelineRunner.Origin;
import io.gyre.connection.Connection;
import io.gyre.connection.Dialer;
import io.gyre.connection.SocketCopies;
import io.gyre.connection.SocketSettings;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Descriptor;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Makes connections as a {@link Bootstrap} set them up. It is immutable, and any thread may use it.
 *
 * <p>A future completes after the handler's {@code onOpen}. It fails with {@link java.net.ConnectException}, {@link
 * java.net.UnknownHostException}, or {@link java.net.SocketTimeoutException} at the deadline. Cancelling it closes
 * whatever was opened.
 *
 * @param <O> what can be written to its channels
 */
public final class Connector<O> {
    private final @Nullable EventLoopGroup group;
    private final @Nullable EventLoop loop;
    private final Dialer.Settings settings;
    private final Initializer<Buffer, Buffer, O> initializer;
    private final Limits limits;
    private final boolean movable;

    Connector(
            @Nullable EventLoopGroup group,
            @Nullable EventLoop loop,
            Dialer.Settings settings,
            Initializer<Buffer, Buffer, O> initializer,
            Limits limits,
            boolean movable) {
        this.group = group;
        this.loop = loop;
        this.settings = settings;
        this.initializer = initializer;
        this.limits = limits;
        this.movable = movable;
    }

    /**
     * Connects to a literal address or a name. A name is resolved off the loop, and its IPv6 and IPv4 addresses race.
     */
    public LoopFuture<Channel<O>> connect(String host, int port) {
        return connect(InetSocketAddress.createUnresolved(host, port));
    }

    /** Connects to an IP address, resolved or not, or a Unix domain address. */
    public LoopFuture<Channel<O>> connect(SocketAddress remote) {
        requireNonNull(remote, "remote");
        LoopCore core = place();
        Promise<Channel<O>> connected = newPromise(core);
        Dialer.Owner owner = (socket, local, peer) ->
                open(new PipelineRunner(core, socket, new Origin(local, () -> {}), peer, limits, movable), connected);
        if (!core.post(new Dialer(core, settings, remote, connected, owner)::start)) {
            connected.fail(new RejectedExecutionException("cannot connect to " + remote + ": the group has shut down"));
        }
        return connected;
    }

    /**
     * Makes a channel of a copy of a socket that is already connected, such as one that another process accepted. The
     * caller still closes the descriptor, and may do so at once. Closing the channel ends the output for every copy.
     */
    public LoopFuture<Channel<O>> adopt(Descriptor connection) {
        int number = connection.number();
        LoopCore core = place();
        Promise<Channel<O>> connected = newPromise(core);
        SocketCopies.adopt(core, () -> core.network().copyStream(number), connected, socket -> {
            SocketAddress local = socket.localAddress();
            SocketAddress peer = socket.remoteAddress();
            if (local == null || peer == null) {
                throw new SocketException("the connection of descriptor " + number + " has been reset");
            }
            settings.options().applyToStream(socket, SocketSettings.familyOf(local));
            PipelineRunner runner =
                    new PipelineRunner(core, socket, new Origin(local, () -> {}), peer, limits, movable);
            socket.attach(core.driver(), runner.connection());
            open(runner, connected);
        });
        return connected;
    }

    private LoopCore place() {
        return LoopCore.of(group != null ? LoopCore.place(group, movable) : requireNonNull(loop));
    }

    /** The group counts the connection against its loop until this completes. */
    private Promise<Channel<O>> newPromise(LoopCore core) {
        Promise<Channel<O>> connected = core.loop().newPromise();
        if (group != null) {
            connected.addListener(_ -> core.placementDone());
        }
        return connected;
    }

    private Connection open(PipelineRunner runner, Promise<Channel<O>> connected) {
        try {
            if (!connected.succeed(runner.open(initializer))) {
                runner.connection().abort(requireNonNull(connected.cause()));
            }
        } catch (Throwable error) {
            connected.fail(error);
        }
        return runner.connection();
    }
}
