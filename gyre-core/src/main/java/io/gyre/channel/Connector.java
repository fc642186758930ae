package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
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
    private final Dial.Settings<O> settings;

    Connector(@Nullable EventLoopGroup group, @Nullable EventLoop loop, Dial.Settings<O> settings) {
        this.group = group;
        this.loop = loop;
        this.settings = settings;
    }

    /** Connects to a literal address or a name. A name is resolved off the loop, and its IPv6 and IPv4 addresses race. */
    public LoopFuture<Channel<O>> connect(String host, int port) {
        return connect(InetSocketAddress.createUnresolved(host, port));
    }

    /** Connects to an IP address, resolved or not, or a Unix domain address. */
    public LoopFuture<Channel<O>> connect(SocketAddress remote) {
        requireNonNull(remote, "remote");
        LoopCore core = LoopCore.of(group != null ? LoopCore.place(group) : requireNonNull(loop));
        Promise<Channel<O>> connected = core.loop().newPromise();
        if (group != null) {
            connected.addListener(_ -> core.placementDone());
        }
        if (!core.post(new Dial<>(core, settings, remote, connected)::start)) {
            connected.fail(new RejectedExecutionException("cannot connect to " + remote + ": the group has shut down"));
        }
        return connected;
    }
}
