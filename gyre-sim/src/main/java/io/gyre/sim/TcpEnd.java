package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ConnectionResetException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * The kernel's side of one end of a stream: two buffers, a window, and the ways that it ends. It outlives its socket
 * for as long as it has something to send.
 */
final class TcpEnd {
    private static final int PACKET_BYTES = 64 * 1024;

    /** What can break a connection. */
    private enum Failure {
        RESET,
        TIMEOUT
    }

    final Machine machine;
    final Options options;
    final SocketAddress local;
    final SocketAddress remote;
    final ByteQueue unread = new ByteQueue();

    /** Tells the socket that it may be able to read or write. */
    Runnable onChange = () -> {};

    private final World world;
    private final String label;
    private final ByteQueue unsent = new ByteQueue();
    private final Liveness liveness;
    private @Nullable Lane lane;
    private int sendCapacity;
    private int receiveCapacity;

    /** The bytes written that the peer has not acknowledged. As on Linux, a reset leaves the number as it was. */
    private int undelivered;

    private long bytesWritten;
    private long bytesRead;

    /** How much more the peer has said that it can take. */
    private long window;

    /** Room in the receive buffer that the peer has not been told of. */
    private long freed;

    private boolean outputEnded;
    private boolean endSent;
    private boolean endReceived;
    private boolean closed;
    private boolean gone;

    /** Why the connection broke. Like Linux, it tells the first call that asks, and only that one. */
    private @Nullable Failure failure;

    TcpEnd(Machine machine, Options options, SocketAddress local, SocketAddress remote) {
        this.machine = machine;
        this.options = options;
        this.local = local;
        this.remote = remote;
        world = machine.world;
        label = (local instanceof InetSocketAddress inet ? ":" + inet.getPort() : Addresses.show(local)) + " > "
                + Addresses.show(remote);
        liveness = new Liveness(this);
        sendCapacity = capacity("SO_SNDBUF");
        receiveCapacity = capacity("SO_RCVBUF");
        gone = !machine.isUp();
        machine.connections.add(this);
    }

    private int capacity(String option) {
        return Math.max(1, options.number(option));
    }

    /** Finishes a handshake whose request has reached the server, and runs a step as each side is established. */
    static void join(TcpEnd client, TcpEnd server, Runnable connected, Runnable acceptable) {
        client.lane = new Lane(client, server);
        server.lane = new Lane(server, client);
        client.window = server.receiveCapacity;
        server.window = client.receiveCapacity;
        server.lane.send(0, () -> {
            client.send(0, acceptable);
            client.liveness.keepAlive();
            connected.run();
        });
    }

    void optionsChanged() {
        sendCapacity = capacity("SO_SNDBUF");
        int grown = capacity("SO_RCVBUF") - receiveCapacity;
        receiveCapacity += grown;
        if (lane != null && !gone) {
            free(grown);
            liveness.keepAlive();
        }
    }

    // What the socket calls.

    /** How many bytes a send can take. Like Linux, it has a blocked sender wait until a good part is free. */
    int room(boolean blocked) throws SocketException {
        if (gone || outputEnded) {
            SocketException error = takeError("send to");
            throw error != null
                    ? error
                    : new ConnectionResetException(Addresses.failed("send to", remote, "Broken pipe"));
        }
        int room = Math.max(0, sendCapacity - undelivered);
        return blocked && room < sendCapacity / 3 ? 0 : room;
    }

    void write(byte[] bytes) {
        unsent.add(bytes);
        undelivered += bytes.length;
        bytesWritten += bytes.length;
        transmit();
    }

    /**
     * A Unix domain socket has no acknowledgements. There it is what the peer has yet to read, which a reset discards.
     */
    int undeliveredBytes() {
        if (local instanceof InetSocketAddress || lane == null) {
            return undelivered;
        }
        return gone ? 0 : (int) (bytesWritten - peer().bytesRead);
    }

    /** Whether a read would yield data, the end or an error. */
    boolean isReadable() {
        return unread.size() > 0 || endReceived || gone;
    }

    void read(Segment into, int count) {
        unread.moveTo(into.memory, into.tail, count);
        into.tail += count;
        bytesRead += count;
        free(count);
    }

    /** With nothing left to read: throws unless the input has come to what looks like a clean end. */
    void checkEnd() throws SocketException {
        SocketException error = endReceived ? null : takeError("receive from");
        if (error != null) {
            throw error;
        }
    }

    /** What broke the connection, or null if nothing did or an earlier call was told. */
    @Nullable
    SocketException takeError(String operation) {
        Failure taken = failure;
        failure = null;
        return switch (taken) {
            case null -> null;
            case RESET -> new ConnectionResetException(Addresses.failed(operation, remote, "Connection reset by peer"));
            case TIMEOUT -> new SocketException(Addresses.failed(operation, remote, "Connection timed out"));
        };
    }

    boolean hasOutputEnded() {
        return outputEnded;
    }

    void shutdownOutput() throws SocketException {
        if (gone) {
            throw new SocketException(Addresses.failed("shutdown of", remote, "Transport endpoint is not connected"));
        }
        outputEnded = true;
        transmit();
    }

    void close() {
        if (lane == null || unread.size() > 0) {
            abort();
        } else if (!gone) {
            closed = true;
            outputEnded = true;
            liveness.endKeepAlive();
            transmit();
        }
    }

    void abort() {
        if (!gone && lane != null) {
            machine.log(this + " sends a reset");
            sendReset();
        }
        forget();
    }

    // Sending.

    private void send(int bytes, Runnable effect) {
        requireNonNull(lane).send(bytes, effect);
    }

    private TcpEnd peer() {
        return requireNonNull(lane).to;
    }

    private void transmit() {
        TcpEnd peer = peer();
        while (unsent.size() > 0 && window > 0) {
            byte[] data = unsent.take((int) Math.min(Math.min(unsent.size(), PACKET_BYTES), window));
            window -= data.length;
            boolean fatal = peer.machine != machine && world.dice.chance(world.faults.resets);
            liveness.expectAnswer();
            send(data.length, fatal ? this::cut : () -> peer.dataArrived(data));
        }
        if (outputEnded && !endSent && unsent.size() == 0) {
            endSent = true;
            liveness.expectAnswer();
            send(0, peer::endArrived);
        } else if (peer.gone && !liveness.isWaiting()) {
            probeIfSending();
        }
    }

    /** A sender that is held up keeps asking, and so learns if its peer is no more. */
    void probeIfSending() {
        if (!gone && (unsent.size() > 0 || liveness.isWaiting())) {
            probe();
        }
    }

    void probe() {
        TcpEnd peer = peer();
        liveness.expectAnswer();
        send(0, () -> peer.acknowledge(0));
    }

    private void acknowledge(int bytes) {
        TcpEnd peer = peer();
        send(0, () -> peer.acknowledged(bytes));
    }

    private void free(int bytes) {
        freed += bytes;
        if (freed >= (receiveCapacity + 1L) / 2 && !gone) {
            long opened = freed;
            freed = 0;
            TcpEnd peer = peer();
            send(0, () -> peer.windowOpened(opened));
        }
    }

    private void sendReset() {
        send(0, new Reset(peer()));
    }

    private record Reset(TcpEnd target) implements Runnable {
        @Override
        public void run() {
            target.broken(Failure.RESET);
        }
    }

    // Receiving.

    /** A packet has reached this end's host. One for a connection that the host does not know earns a reset. */
    void receive(Runnable packet) {
        if (!gone) {
            liveness.heard();
            packet.run();
        } else if (!(packet instanceof Reset) && !peer().gone) {
            sendReset();
        }
    }

    private void dataArrived(byte[] data) {
        if (closed) {
            abort();
            return;
        }
        unread.add(data);
        acknowledge(data.length);
        onChange.run();
    }

    private void endArrived() {
        endReceived = true;
        acknowledge(0);
        onChange.run();
    }

    private void acknowledged(int bytes) {
        undelivered -= bytes;
        liveness.answered();
        if (closed && endSent && !liveness.isWaiting()) {
            machine.connections.remove(this);
        }
        if (bytes > 0) {
            onChange.run();
        }
    }

    private void windowOpened(long bytes) {
        window += bytes;
        transmit();
    }

    // The ways to break.

    boolean isGone() {
        return gone;
    }

    boolean leadsTo(Host host) {
        return lane != null && lane.to.machine.host == host && local instanceof InetSocketAddress;
    }

    /** Something between the two ends resets both. */
    void cut() {
        if (!gone || !peer().gone) {
            world.trace.add("network", "resets " + machine.host + this);
            broken(Failure.RESET);
            peer().broken(Failure.RESET);
        }
    }

    private void broken(Failure reason) {
        if (gone) {
            return;
        }
        // Linux lets a program read what came before a reset, and other systems do not.
        if (unread.size() > 0 && world.dice.chance(world.faults.lossyResets)) {
            machine.log(this + " loses " + unread.size() + " unread bytes");
            unread.clear();
            endReceived = false;
        }
        failure = reason;
        forget();
        onChange.run();
    }

    void timedOut() {
        broken(Failure.TIMEOUT);
        peer().probeIfSending();
    }

    /** The host has lost its power. */
    void vanish() {
        forget();
        if (lane != null) {
            peer().probeIfSending();
        }
    }

    private void forget() {
        gone = true;
        unsent.clear();
        liveness.stop();
        machine.connections.remove(this);
    }

    String describeBuffers() {
        return (unread.size() > 0 ? ", " + unread.size() + " bytes unread" : "")
                + (undelivered > 0 && !gone ? ", " + undelivered + " bytes undelivered" : "")
                + (outputEnded ? ", output ended" : "")
                + (endReceived ? ", input ended" : "")
                + (gone ? ", broken" : lane != null && peer().gone ? ", unaware that its peer is gone" : "");
    }

    @Override
    public String toString() {
        return label;
    }
}
