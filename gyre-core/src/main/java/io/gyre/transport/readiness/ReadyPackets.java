package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.PacketSocket;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.NoBufferSpaceException;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFaults;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A UDP socket on the readiness driver. */
final class ReadyPackets extends ReadySocket<PacketSocket.Listener> implements PacketSocket {
    private static final int DATAGRAMS_PER_TURN = 64;

    private final List<Arrival> arrivals = new ArrayList<>();
    private int limit = Transfers.MAX_DATAGRAM;
    private @Nullable List<Packet> inFlight;

    ReadyPackets(RawSocket raw) {
        super(raw, ACTIVE);
    }

    @Override
    public void setReceiveLimit(int bytes) {
        limit = Arguments.receiveLimit(bytes);
    }

    @Override
    public void bind(SocketAddress local) throws IOException {
        raw.bind(local);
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
    public int send(List<Packet> packets) throws IOException {
        checkCanSend();
        int sent = trySend(packets);
        if (sent == 0) {
            inFlight = packets;
            awaitRoom();
        }
        return sent;
    }

    private int trySend(List<Packet> packets) throws IOException {
        try {
            return driver().transfers().sendPackets(raw, packets);
        } catch (NoBufferSpaceException e) {
            backOff();
            return 0;
        }
    }

    @Override
    void onFault(Throwable cause) {
        SocketFaults.tell(listener(), cause);
        close();
    }

    @Override
    void dropSend() {
        inFlight = null;
    }

    @Override
    void serve() {
        if (mayWrite()) {
            resumeSend();
        }
        int left = DATAGRAMS_PER_TURN;
        while (left > 0 && mayRead()) {
            left -= Math.max(1, receive());
        }
    }

    private void resumeSend() {
        int sent;
        try {
            sent = trySend(requireNonNull(inFlight));
        } catch (IOException e) {
            sendFinished();
            listener().sendFailed(e);
            return;
        }
        if (sent == 0) {
            clear(WRITABLE);
        } else {
            sendFinished();
            listener().sent(sent);
        }
    }

    /** Delivers one batch, and returns its size. */
    private int receive() {
        arrivals.clear();
        try {
            if (!driver().transfers().receivePackets(raw, limit, arrivals)) {
                clear(READABLE);
            }
        } catch (IOException e) {
            listener().receiveFailed(e);
        }
        int count = arrivals.size();
        for (int i = 0; i < count && !isClosed(); i++) {
            listener().received(arrivals.get(i));
        }
        arrivals.clear();
        return count;
    }
}
