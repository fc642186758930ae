package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.ListeningSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One listening socket on its loop, which hands each new connection to a worker. */
final class Acceptor extends LoopMember implements ListeningSocket.Listener {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    final LoopCore core;
    final SocketAddress local;

    private final Server server;
    private final ServerSettings settings;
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

    private boolean closing;
    private boolean closed;
    private @Nullable Throwable cause;

    private Acceptor(Server server, LoopCore core, ListeningSocket socket, ProtocolFamily family) throws IOException {
        this.server = server;
        this.core = core;
        this.socket = socket;
        this.family = family;
        settings = server.settings;
        local = requireNonNull(socket.localAddress());
    }

    static Acceptor listen(Server server, LoopCore core, SocketAddress address) throws IOException {
        ServerSettings settings = server.settings;
        ProtocolFamily family = SocketSettings.familyOf(address);
        if (!settings.childOptions().isEmpty()) {
            // A wrong option should fail the bind, and not each connection in turn.
            StreamSocket trial = core.network().openStream(family);
            try {
                settings.childOptions().applyTo(trial);
            } finally {
                trial.close();
            }
        }
        ListeningSocket socket = core.network().openListening(family);
        try {
            if (settings.listenerPerLoop()) {
                socket.setOption(StandardSocketOptions.SO_REUSEPORT, true);
            }
            settings.options().applyTo(socket);
            socket.listen(address, settings.backlog());
            Acceptor acceptor = new Acceptor(server, core, socket, family);
            socket.attach(core.driver(), acceptor);
            core.add(acceptor);
            acceptor.admit();
            return acceptor;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    @Override
    public void accepted(StreamSocket child) {
        surplus.add(child);
        admit();
    }

    @Override
    public void acceptFailed(IOException error) {
        core.report("accepting on " + local + " failed, and will be tried again", error);
        core.arm(retry, core.turnNanos() + RETRY_NANOS);
    }

    /** Hands over the connections that there is room for, and accepts more if room is left. */
    void admit() {
        while (!closing && !surplus.isEmpty() && server.takePlace()) {
            handOver(surplus.remove());
        }
        if (!closing) {
            socket.setReading(!retry.isArmed() && surplus.isEmpty() && !server.isFull());
        }
        if (!closing && !surplus.isEmpty() && !server.isFull()) {
            core.post(this::admit);
        }
    }

    private void handOver(StreamSocket child) {
        if (settings.listenerPerLoop()) {
            serve(core, child);
            return;
        }
        LoopCore worker;
        try {
            worker = LoopCore.of(LoopCore.place(settings.workers()));
        } catch (RuntimeException e) {
            core.report("no worker could be chosen for a connection to " + local, e);
            refuse(child);
            return;
        }
        Runnable start = () -> {
            serve(worker, child);
            worker.placementDone();
        };
        if (worker == core) {
            start.run();
        } else if (!worker.post(start)) {
            worker.placementDone();
            refuse(child);
        }
    }

    private void serve(LoopCore worker, StreamSocket child) {
        Connection connection;
        try {
            SocketAddress remote = child.remoteAddress();
            boolean exact = !(local instanceof InetSocketAddress inet
                    && inet.getAddress().isAnyLocalAddress());
            SocketAddress ours = exact ? local : child.localAddress();
            if (remote == null || ours == null) {
                refuse(child);
                return;
            }
            settings.childOptions().applyToStream(child, family);
            connection = new Connection(worker, child, new Connection.Ends(ours, remote), settings.limits(), true);
            child.attach(worker.driver(), connection);
        } catch (IOException | RuntimeException e) {
            worker.report("a connection to " + local + " could not be set up", e);
            refuse(child);
            return;
        }
        try {
            connection.open(settings.initializer(), server.connectionClosed);
        } catch (Throwable error) {
            worker.report("the pipeline of a connection to " + local + " could not be built", error);
        }
    }

    private void refuse(StreamSocket child) {
        child.abort();
        server.connectionClosed.run();
    }

    void close() {
        if (!closing) {
            closing = true;
            core.disarm(retry);
            while (!surplus.isEmpty()) {
                surplus.remove().abort();
            }
            socket.close();
        }
    }

    @Override
    public void closed() {
        if (!closed) {
            closed = true;
            core.remove(this);
            server.listenerClosed(cause);
        }
    }

    @Override
    protected void flush() {}

    @Override
    protected void shutdown() {
        close();
    }

    @Override
    protected void abort(Throwable error) {
        if (!closing) {
            cause = error;
            close();
        }
    }

    @Override
    protected void forceClosed() {
        closed();
    }
}
