package io.gyre.transport;

import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.contract.Descriptors;
import io.gyre.driver.Driver;
import io.gyre.driver.Network;
import io.gyre.driver.Socket;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.internal.Networks;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/** A driver that the test's own thread turns, and JDK sockets as its peers. */
public final class Rig implements AutoCloseable {
    public static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    /** A condition that may do I/O. */
    public interface Condition {
        boolean holds() throws IOException;
    }

    /** Both ends of a connection. The peer does not block. */
    public record Pair(StreamProbe ours, SocketChannel peer) {}

    public final Network network;
    public final SegmentPool pool = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    public final Driver driver;

    /** The driver keeps what a listener throws to itself, failed assertions included, so a turn throws them. */
    final List<Throwable> faults = new ArrayList<>();

    private final Set<String> descriptorsBefore = Descriptors.open();
    private final List<Closeable> owned = new ArrayList<>();
    private boolean dispatching;

    public Rig(Transport transport) throws IOException {
        network = Networks.of(transport);
        driver = network.newDriver(pool);
        driver.start();
    }

    public static byte[] pattern(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(length).nextBytes(bytes);
        return bytes;
    }

    public boolean isDispatching() {
        return dispatching;
    }

    public boolean turn(long timeoutNanos) throws IOException {
        boolean any = driver.await(timeoutNanos);
        dispatching = true;
        try {
            driver.dispatch();
        } finally {
            dispatching = false;
        }
        if (!faults.isEmpty()) {
            throw new AssertionError("a listener failed", faults.removeFirst());
        }
        return any;
    }

    public void until(Condition condition) throws IOException {
        long began = System.nanoTime();
        while (!condition.holds()) {
            assertThat(System.nanoTime() - began).as("nanoseconds waited").isLessThan(PATIENCE.toNanos());
            turn(Duration.ofMillis(1).toNanos());
        }
    }

    /** Turns until there is nothing left to do, which a driver that spins never reaches. */
    public void settle() throws IOException {
        int[] idleTurns = {0};
        until(() -> {
            idleTurns[0] = turn(0) ? 0 : idleTurns[0] + 1;
            return idleTurns[0] == 3;
        });
    }

    /** Closes it when the test ends. */
    public <C extends Closeable> C own(C resource) {
        owned.add(resource);
        return resource;
    }

    public <S extends Socket<?>> S ownSocket(S socket) {
        owned.add(socket::close);
        return socket;
    }

    public StreamProbe stream(ProtocolFamily family) throws IOException {
        return attach(ownSocket(network.openStream(family)));
    }

    public StreamProbe attach(StreamSocket socket) throws IOException {
        StreamProbe probe = new StreamProbe(this, socket);
        socket.attach(driver, probe);
        return probe;
    }

    public ListenerProbe listen(ProtocolFamily family, SocketAddress address) throws IOException {
        ListenerProbe probe = new ListenerProbe(this, ownSocket(network.openListening(family)));
        probe.socket.bind(address);
        probe.socket.attach(driver, probe);
        probe.socket.setReading(true);
        return probe;
    }

    public ServerSocketChannel peerListener(int backlog) throws IOException {
        return own(ServerSocketChannel.open(INET)).bind(ANY_PORT, backlog);
    }

    public SocketChannel peer(SocketAddress to) throws IOException {
        SocketChannel peer = own(SocketChannel.open(to));
        peer.configureBlocking(false);
        return peer;
    }

    /** A TCP connection whose accepted end is ours. It is not yet reading. */
    public Pair pair() throws IOException {
        return pair(INET, ANY_PORT);
    }

    public Pair pair(ProtocolFamily family, SocketAddress address) throws IOException {
        ListenerProbe listener = listen(family, address);
        SocketChannel peer = peer(listener.socket.localAddress());
        until(() -> !listener.accepted.isEmpty());
        listener.socket.close();
        until(() -> listener.closed);
        return new Pair(attach(listener.accepted.getFirst()), peer);
    }

    /** Linked segments that hold the data, in pieces of this size. They are released when the test ends. */
    public Segment segments(byte[] data, int piece) {
        Segment first = null;
        for (int at = (data.length - 1) / piece * piece; at >= 0; at -= piece) {
            int length = Math.min(piece, data.length - at);
            Segment segment = pool.take(length);
            segment.memory.put(segment.tail, data, at, length);
            segment.tail += length;
            segment.next = first;
            first = segment;
            owned.add(segment::release);
        }
        return first;
    }

    public void write(SocketChannel peer, byte[] data) throws IOException {
        ByteBuffer rest = ByteBuffer.wrap(data);
        until(() -> peer.write(rest) >= 0 && !rest.hasRemaining());
    }

    public byte[] read(SocketChannel peer, int length) throws IOException {
        ByteBuffer into = ByteBuffer.allocate(length);
        until(() -> {
            assertThat(peer.read(into)).as("bytes read before the end").isNotNegative();
            return !into.hasRemaining();
        });
        return into.array();
    }

    public void expectEnd(SocketChannel peer) throws IOException {
        until(() -> {
            int count = peer.read(ByteBuffer.allocate(1));
            assertThat(count).as("bytes where the end should be").isNotPositive();
            return count < 0;
        });
    }

    @Override
    public void close() throws IOException {
        driver.close();
        for (Closeable resource : owned) {
            resource.close();
        }
        owned.clear();
        assertThat(faults).as("listeners' failures").isEmpty();
        assertThat(pool.usedBytes()).as("pooled bytes in use").isZero();
        pool.trim();
        assertThat(Descriptors.open()).as("descriptors").isSubsetOf(descriptorsBefore);
    }
}
