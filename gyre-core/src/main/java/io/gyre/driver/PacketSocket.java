package io.gyre.driver;

import io.gyre.buffer.Bytes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A UDP socket. A failed send or receive concerns one datagram, and the socket stays usable. */
public interface PacketSocket extends Socket<PacketSocket.Listener> {
    /**
     * A datagram to send, perhaps empty.
     *
     * @param target null on a connected socket
     * @param source null to let the system choose; only for a socket that
     *     {@linkplain #reportDestinations reports destinations}
     */
    record Packet(
            Bytes payload,
            @Nullable InetSocketAddress target,
            @Nullable InetAddress source) {
        public Packet(Bytes payload, @Nullable InetSocketAddress target) {
            this(payload, target, null);
        }
    }

    /**
     * A datagram that has arrived.
     *
     * @param truncated whether it was longer than the receive limit, so that the payload is its start
     * @param destination null unless the socket reports destinations
     */
    record Arrival(
            Bytes payload,
            InetSocketAddress sender,
            boolean truncated,
            @Nullable Destination destination) {}

    /**
     * Where a datagram was sent to.
     *
     * @param replySource the source for a reply, or null to let the system choose; never a group or a broadcast address
     */
    record Destination(InetAddress address, @Nullable InetAddress replySource) {}

    /** How a socket's membership of a multicast group changes. Blocking and unblocking need a source. */
    enum Membership {
        JOIN,
        LEAVE,
        BLOCK,
        UNBLOCK
    }

    /** A UDP socket's events. */
    interface Listener extends Socket.Listener {
        void received(Arrival arrival);

        /** For example {@link java.net.PortUnreachableException}. Reading goes on. */
        void receiveFailed(IOException cause);

        /** The send in flight has finished, having taken this many datagrams, at least one. */
        void sent(int packets);

        /** The send in flight has finished: its first datagram failed, and the rest were not tried. */
        void sendFailed(IOException cause);
    }

    /** Sets the longest payload that is received whole. At first it is 65,535 bytes. */
    void setReceiveLimit(int bytes);

    /** Has each arrival carry its destination, and lets each packet name its source. Returns false if it cannot. */
    boolean reportDestinations() throws IOException;

    void connect(InetSocketAddress remote) throws IOException;

    void disconnect() throws IOException;

    @Nullable
    InetSocketAddress remoteAddress() throws IOException;

    /**
     * Sends a prefix of a non-empty list, which the caller leaves alone while the send is in flight.
     *
     * @return how many were taken at once, or 0 if the send is in flight
     * @throws IOException if the first failed, and the rest were not tried
     */
    int send(List<Packet> packets) throws IOException;

    void changeMembership(Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException;
}
