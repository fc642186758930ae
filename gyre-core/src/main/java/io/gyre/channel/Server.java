package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.PipelineRunner.Origin;
import io.gyre.connection.Acceptor;
import io.gyre.connection.Addresses;
import io.gyre.connection.SocketCopies;
import io.gyre.connection.Waiters;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A bound address that accepts connections. Any thread may call any method. */
public final class Server {
    /** A {@link ServerBootstrap} as it was at {@code bind}. */
    record Settings(
            EventLoopGroup boss,
            Acceptor.Settings accepting,
            Initializer<Buffer, Buffer, ?> initializer,
            Limits limits,
            int maxConnections) {}

    private final Settings settings;
    private final Places places = new Places();
    private final List<EventLoop> loops;
    private final List<Acceptor> acceptors = new CopyOnWriteArrayList<>();
    private final AtomicInteger connections = new AtomicInteger();

    /** The listeners that are open, plus one while more may be started. */
    private final AtomicInteger open = new AtomicInteger(1);

    private final Waiters closed = new Waiters();
    private volatile @Nullable SocketAddress local;
    private volatile @Nullable Throwable failure;

    private Server(Settings settings, List<EventLoop> loops) {
        this.settings = settings;
        this.loops = loops;
    }

    static LoopFuture<Server> bind(Settings settings, SocketAddress address) {
        List<EventLoop> loops = new ArrayList<>();
        if (settings.accepting().listenerPerLoop()) {
            settings.accepting().workers().forEach(loops::add);
        } else {
            loops.add(settings.boss().next());
        }
        Server server = new Server(settings, loops);
        EventLoop first = loops.getFirst();
        Promise<Server> bound = first.newPromise();
        Addresses.resolve(first, address, bound, resolved -> server.listen(0, resolved, bound));
        return bound;
    }

    static LoopFuture<Server> adopt(Settings settings, Descriptor listener) {
        int number = listener.number();
        LoopCore core = LoopCore.of(settings.boss().next());
        Server server = new Server(settings, List.of(core.loop()));
        Promise<Server> bound = core.loop().newPromise();
        SocketCopies.adopt(
                core,
                () -> core.network().copyListening(number),
                bound,
                socket -> server.started(0, Acceptor.adopt(server.places, settings.accepting(), core, socket), bound));
        return bound;
    }

    /** Starts the listeners one after another, as the first decides which port the others share. */
    private void listen(int index, SocketAddress address, Promise<Server> bound) {
        if (index == loops.size()) {
            local = address;
            if (!bound.succeed(this)) {
                close();
            }
            places.listenerClosed(null);
            return;
        }
        LoopCore core = LoopCore.of(loops.get(index));
        Runnable start = () -> {
            try {
                started(index, Acceptor.listen(places, settings.accepting(), core, address), bound);
            } catch (Throwable e) {
                abandon(bound, e);
            }
        };
        if (!core.post(start)) {
            abandon(bound, new RejectedExecutionException("cannot bind " + address + ": the group has shut down"));
        }
    }

    private void started(int index, Acceptor acceptor, Promise<Server> bound) {
        open.incrementAndGet();
        acceptors.add(acceptor);
        listen(index + 1, acceptor.localAddress(), bound);
    }

    private void abandon(Promise<Server> bound, Throwable cause) {
        close().addListener(_ -> bound.fail(cause));
        places.listenerClosed(null);
    }

    /** {@return the address that it listens on, with the real port if 0 was asked for} */
    public SocketAddress localAddress() {
        return requireNonNull(local);
    }

    /**
     * {@return the port that it listens on}
     *
     * @throws IllegalStateException for a Unix domain address
     */
    public int port() {
        if (localAddress() instanceof InetSocketAddress inet) {
            return inet.getPort();
        }
        throw new IllegalStateException(localAddress() + " has no port");
    }

    /** {@return how many accepted connections are open} */
    public int connections() {
        return connections.get();
    }

    /**
     * {@return a copy of the listening socket, for another server to adopt} Connections keep arriving in its backlog
     * until the last copy is closed, so from now on {@link #close()} leaves a Unix domain address's file in place. It
     * fails with {@link UnsupportedOperationException} on NIO.
     *
     * @throws IllegalStateException if it has a listener for each loop
     */
    public LoopFuture<Descriptor> descriptor() {
        if (settings.accepting().listenerPerLoop()) {
            throw new IllegalStateException(
                    this + " has a listener for each loop; its successor can bind the same port");
        }
        return acceptors.getFirst().descriptor();
    }

    /** Stops listening, and leaves accepted connections open. Returns a {@link #closeFuture()}. */
    public LoopFuture<@Nullable Void> close() {
        acceptors.forEach(Acceptor::close);
        return closeFuture();
    }

    /** {@return a future that completes when the address is free again} It fails if a loop that listened has died. */
    public LoopFuture<@Nullable Void> closeFuture() {
        return closed.add(loops.getFirst());
    }

    @Override
    public String toString() {
        return "Server[" + local + "]";
    }

    /** Counts the connections, and gives each its pipeline. */
    private final class Places implements Acceptor.Owner {
        /** Even a server that listens on every address is usually reached at one. */
        private volatile @Nullable Origin lastOrigin;

        @Override
        public boolean isFull() {
            return connections.get() >= settings.maxConnections();
        }

        @Override
        public boolean takePlace() {
            int most = settings.maxConnections();
            int taken = connections.getAndUpdate(count -> count < most ? count + 1 : count);
            if (taken == most - 1) {
                ChannelEvents.limitReached(
                        Server.this, "maxConnections", "accepting pauses at " + most + " connections");
            }
            return taken < most;
        }

        @Override
        public void freePlace() {
            if (connections.getAndDecrement() == settings.maxConnections()) {
                acceptors.forEach(Acceptor::resume);
            }
        }

        @Override
        public void adopt(LoopCore worker, StreamSocket socket, SocketAddress ours, SocketAddress remote)
                throws IOException {
            Origin origin = lastOrigin;
            if (origin == null || !origin.local().equals(ours)) {
                origin = new Origin(ours, this::freePlace);
                lastOrigin = origin;
            }
            PipelineRunner runner = new PipelineRunner(
                    worker,
                    socket,
                    origin,
                    remote,
                    settings.limits(),
                    settings.accepting().movable());
            socket.attach(worker.driver(), runner.connection());
            try {
                runner.sender().setBackPressure(true);
                runner.open(settings.initializer());
            } catch (Throwable error) {
                worker.report("the pipeline of a connection to " + local + " could not be built", error);
            }
        }

        @Override
        public void listenerClosed(@Nullable Throwable cause) {
            if (cause != null) {
                failure = cause;
            }
            if (open.decrementAndGet() == 0) {
                closed.finish(failure);
            }
        }
    }
}
