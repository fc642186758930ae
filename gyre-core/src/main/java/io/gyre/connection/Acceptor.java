package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.ListeningSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One listening socket on its loop, which hands each new connection to a worker. */
public final class Acceptor extends LoopMember implements ListeningSocket.Listener {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /**
     * What a server's listeners share.
     *
     * @param listenerPerLoop whether each worker listens, and serves what it accepts
     * @param movable whether the connections may move between the workers
     */
    public record Settings(
            EventLoopGroup workers,
            SocketSettings options,
            SocketSettings childOptions,
            int backlog,
            boolean listenerPerLoop,
            boolean movable) {}

    /** The server. Any thread may call it. */
    public interface Owner {
        /** Takes a place for a connection, if there is one. */
        boolean takePlace();

        boolean isFull();

        /** Gives back the place of a socket that never became a connection. */
        void freePlace();

        /** Makes a connection of a socket, on its worker. If it throws, the socket is still the caller's. */
        void adopt(LoopCore worker, StreamSocket socket, SocketAddress local, SocketAddress remote) throws IOException;

        void listenerClosed(@Nullable Throwable cause);
    }

    private enum Phase {
        LISTENING,
        CLOSING,
        CLOSED
    }

    private final LoopCore core;
    private final SocketAddress local;
    private final Owner server;
    private final Settings settings;
    private final ListeningSocket socket;
    private final ProtocolFamily family;

    /** Connections that a driver delivered after accepting had paused. */
    private final ArrayDeque<StreamSocket> surplus = new ArrayDeque<>();

    private final Timer retry = new Timer() {
        @Override
        protected void expire() {
            admit();
        }
    };

    private Phase phase = Phase.LISTENING;
    private @Nullable Throwable cause;

    private Acceptor(Owner server, Settings settings, LoopCore core, ListeningSocket socket, ProtocolFamily family)
            throws IOException {
        this.server = server;
        this.core = core;
        this.socket = socket;
        this.family = family;
        this.settings = settings;
        local = requireNonNull(socket.localAddress());
    }

    /** Starts to listen. On the loop. */
    public static Acceptor listen(Owner server, Settings settings, LoopCore core, SocketAddress address)
            throws IOException {
        ProtocolFamily family = SocketSettings.familyOf(address);
        tryChildOptions(settings, core, family);
        ListeningSocket socket = core.network().openListening(family);
        try {
            if (settings.listenerPerLoop()) {
                socket.setOption(StandardSocketOptions.SO_REUSEPORT, true);
            }
            settings.options().applyTo(socket);
            socket.listen(address, settings.backlog());
            return new Acceptor(server, settings, core, socket, family).start();
        } catch (Throwable e) {
            socket.close();
            throw e;
        }
    }

    /**
     * Starts to accept on a socket that already listens. On the loop. If it throws, the socket is still the caller's.
     */
    public static Acceptor adopt(Owner server, Settings settings, LoopCore core, ListeningSocket socket)
            throws IOException {
        ProtocolFamily family = SocketSettings.familyOf(requireNonNull(socket.localAddress()));
        tryChildOptions(settings, core, family);
        settings.options().applyTo(socket);
        return new Acceptor(server, settings, core, socket, family).start();
    }

    /** A wrong option should fail the bind, and not each connection in turn. */
    private static void tryChildOptions(Settings settings, LoopCore core, ProtocolFamily family) throws IOException {
        if (!settings.childOptions().isEmpty()) {
            StreamSocket trial = core.network().openStream(family);
            try {
                settings.childOptions().applyTo(trial);
            } finally {
                trial.close();
            }
        }
    }

    private Acceptor start() throws IOException {
        socket.attach(core.driver(), this);
        core.add(this);
        admit();
        return this;
    }

    /** A copy of the socket's descriptor. Any thread. */
    public LoopFuture<Descriptor> descriptor() {
        return SocketCopies.share(core, () -> {
            if (phase != Phase.LISTENING) {
                throw new ClosedException();
            }
            return socket.share();
        });
    }

    public SocketAddress localAddress() {
        return local;
    }

    @Override
    public void accepted(StreamSocket child) {
        surplus.add(child);
        admit();
    }

    @Override
    public void acceptFailed(IOException error) {
        retryLater(error);
    }

    private void retryLater(Throwable error) {
        core.arm(retry, core.turnNanos() + RETRY_NANOS);
        core.report("accepting on " + local + " failed, and will be tried again", error);
    }

    /** A place has become free. Any thread. */
    public void resume() {
        core.post(this::admit);
    }

    /** Hands over the connections that there is room for, and accepts more if room is left. It never throws. */
    private void admit() {
        try {
            while (phase == Phase.LISTENING && !surplus.isEmpty() && server.takePlace()) {
                handOver(surplus.remove());
            }
            if (phase == Phase.LISTENING) {
                socket.setReading(!retry.isArmed() && surplus.isEmpty() && !server.isFull());
                if (!surplus.isEmpty() && !server.isFull()) {
                    resume();
                }
            }
        } catch (Throwable error) {
            retryLater(error);
        }
    }

    private void handOver(StreamSocket child) {
        if (settings.listenerPerLoop()) {
            serve(core, child);
            return;
        }
        LoopCore worker;
        Runnable start;
        try {
            worker = LoopCore.of(LoopCore.place(settings.workers(), settings.movable()));
            start = () -> {
                serve(worker, child);
                worker.placementDone();
            };
        } catch (Throwable error) {
            refuse(child);
            core.report("no worker could be chosen for a connection to " + local, error);
            return;
        }
        if (worker == core) {
            start.run();
        } else if (!worker.post(start)) {
            worker.placementDone();
            refuse(child);
        }
    }

    private void serve(LoopCore worker, StreamSocket accepted) {
        StreamSocket child = accepted;
        try {
            child = worker.network().adopt(accepted);
            SocketAddress remote = child.remoteAddress();
            boolean exact = !(local instanceof InetSocketAddress inet
                    && inet.getAddress().isAnyLocalAddress());
            SocketAddress ours = exact ? local : child.localAddress();
            if (remote == null || ours == null) {
                refuse(child);
                return;
            }
            settings.childOptions().applyToStream(child, family);
            server.adopt(worker, child, ours, remote);
        } catch (Throwable error) {
            refuse(child);
            worker.report("a connection to " + local + " could not be set up", error);
        }
    }

    private void refuse(StreamSocket child) {
        child.abort();
        server.freePlace();
    }

    /** Stops listening. Any thread. */
    public void close() {
        core.post(this::shutdown);
    }

    @Override
    protected void shutdown() {
        if (phase == Phase.LISTENING) {
            phase = Phase.CLOSING;
            core.disarm(retry);
            while (!surplus.isEmpty()) {
                surplus.remove().abort();
            }
            socket.close();
        }
    }

    @Override
    public void closed() {
        if (phase != Phase.CLOSED) {
            phase = Phase.CLOSED;
            core.remove(this);
            server.listenerClosed(cause);
        }
    }

    @Override
    protected void flush() {}

    @Override
    protected void abandon(Throwable error) {
        if (phase == Phase.LISTENING) {
            cause = error;
            shutdown();
        }
    }

    @Override
    protected void forceClosed() {
        closed();
    }
}
