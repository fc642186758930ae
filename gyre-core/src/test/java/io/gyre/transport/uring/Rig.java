package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.contract.Descriptors;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A driver that the test's own thread turns, with a listening socket. Closing it checks that the pool balances. */
final class Rig implements AutoCloseable, ListeningSocket.Listener {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);

    final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final List<Throwable> faults = new ArrayList<>();
    final List<End> ends = new ArrayList<>();
    final Driver driver;
    ListeningSocket listening;
    SocketAddress address;
    int listenersClosed;
    boolean echoes;

    private final Network network;
    private final List<Peer> peers = new ArrayList<>();

    /** Both ends of one connection. */
    record Link(End end, Peer peer) {}

    Rig(Transport transport) throws IOException {
        this(transport, ANY_PORT);
    }

    Rig(Transport transport, SocketAddress local) throws IOException {
        network = Networks.of(transport);
        driver = network.newDriver(pool);
        driver.start();
        listen(local);
    }

    void listen(SocketAddress local) throws IOException {
        listening = network.openListening(
                local instanceof InetSocketAddress ? StandardProtocolFamily.INET : StandardProtocolFamily.UNIX);
        listening.bind(local);
        address = listening.localAddress();
        listening.attach(driver, this);
        listening.setReading(true);
    }

    /** Connects a peer, without turning. */
    Peer dial() throws IOException {
        peers.add(new Peer(address));
        return peers.getLast();
    }

    /** A connection whose end has asked to read, which the kernel has yet to hear. */
    Link link() throws IOException {
        int before = ends.size();
        Peer peer = dial();
        runUntil(() -> ends.size() > before);
        return new Link(ends.getLast(), peer);
    }

    void turn(long timeoutNanos) throws IOException {
        if (driver.await(timeoutNanos)) {
            dispatch();
        }
    }

    /** The driver keeps what a listener throws to itself, failed assertions included, so they are thrown from here. */
    private void dispatch() {
        driver.dispatch();
        if (!faults.isEmpty()) {
            throw new AssertionError("a socket failed", faults.removeFirst());
        }
    }

    void runUntil(BooleanSupplier done) throws IOException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("the condition never held");
            }
            turn(200_000);
        }
    }

    /** Turns until there is nothing to do. It fails if the driver spins. */
    void settle() throws IOException {
        int quiet = 0;
        for (int turns = 0; quiet < 5; turns++) {
            assertThat(turns).as("turns that all had events").isLessThan(1000);
            quiet = driver.await(0) ? 0 : quiet + 1;
            dispatch();
        }
    }

    /** How many of this process's descriptors are of a kind, such as {@code socket:}. */
    static long descriptors(String kind) {
        return Descriptors.open().stream().filter(fd -> fd.contains(kind)).count();
    }

    @Override
    public void accepted(StreamSocket socket) {
        End end = new End(socket, pool, faults::add);
        end.echoes = echoes;
        ends.add(end);
        try {
            socket.attach(driver, end);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
        socket.setReading(true);
    }

    @Override
    public void acceptFailed(IOException cause) {
        throw new AssertionError(cause);
    }

    @Override
    public void closed() {
        listenersClosed++;
    }

    @Override
    public void close() throws IOException {
        driver.close();
        ends.forEach(End::scribbleAndRelease);
        for (Peer peer : peers) {
            peer.close();
        }
        assertThat(pool.usedBytes()).as("pooled bytes in use").isEqualTo(driver.reservedBytes());
        pool.trim();
    }
}
