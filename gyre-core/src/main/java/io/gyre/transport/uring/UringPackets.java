package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket. The ring tells when it is ready, and {@code recvmmsg} and {@code sendmmsg} move the datagrams, which
 * may be far larger than a provided buffer.
 */
final class UringPackets extends UringSocket<PacketSocket.Listener> implements PacketSocket {
    private static final int BATCHES_PER_TURN = 4;

    private final List<Arrival> arrivals = new ArrayList<>();
    private int receiveLimit = Transfers.MAX_DATAGRAM;

    /** The send that waits for room. */
    private @Nullable List<Packet> unsent;

    UringPackets(PosixSocket raw) {
        super(raw);
    }

    @Override
    public void bind(SocketAddress local) throws IOException {
        raw.bind(local);
    }

    @Override
    public void setReceiveLimit(int bytes) {
        receiveLimit = Arguments.receiveLimit(bytes);
    }

    @Override
    public void connect(InetSocketAddress remote) throws IOException {
        raw.connect(Arguments.packetTarget(remote));
    }

    @Override
    public boolean reportDestinations() throws IOException {
        return raw.reportDestinations();
    }

    @Override
    public void disconnect() throws IOException {
        raw.disconnect();
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() throws IOException {
        return (InetSocketAddress) raw.remoteAddress();
    }

    @Override
    public void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException {
        raw.changeMembership(change, group, via, source);
    }

    @Override
    boolean canRead() {
        return true;
    }

    @Override
    void queueRead(SubmissionQueue queue, long token) {
        queue.pollOnce(token, raw.fd(), Uapi.POLLIN);
    }

    @Override
    void onRead(int result, int flags, @Nullable Segment data) {
        boolean more = true;
        for (int budget = BATCHES_PER_TURN; more && budget > 0 && wantsRead(); budget--) {
            arrivals.clear();
            try {
                more = driver().transfers().receivePackets(raw, receiveLimit, arrivals);
            } catch (IOException e) {
                listener().receiveFailed(e);
            }
            for (int i = 0; i < arrivals.size() && !isClosing(); i++) {
                listener().received(arrivals.get(i));
            }
        }
        arrivals.clear();
    }

    @Override
    public int send(List<Packet> packets) throws IOException {
        checkOpen();
        int sent = driverToSend(unsent != null).transfers().sendPackets(raw, packets);
        if (sent == 0) {
            unsent = packets;
            changed();
        }
        return sent;
    }

    @Override
    boolean awaitsWritable() {
        return unsent != null;
    }

    @Override
    void onWritable() {
        if (!awaitsWritable()) {
            return;
        }
        int sent;
        try {
            sent = driver().transfers().sendPackets(raw, requireNonNull(unsent));
        } catch (IOException e) {
            unsent = null;
            listener().sendFailed(e);
            return;
        }
        if (sent > 0) {
            unsent = null;
            listener().sent(sent);
        }
    }

    @Override
    void onLeave() {
        unsent = null;
    }
}
