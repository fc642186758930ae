package io.gyre.transport.nio;

import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A JDK datagram channel. */
final class NioDatagrams extends NioSocket {
    private record JoinedGroup(
            InetAddress group, int interfaceIndex, @Nullable InetAddress source) {}

    private final DatagramChannel datagrams;
    private final Map<JoinedGroup, MembershipKey> memberships = new HashMap<>();

    /** Set while the socket counts as connected, which the channel itself may no longer be: see {@link #send}. */
    private @Nullable SocketAddress peer;

    private @Nullable SocketAddress localWhileConnected;

    NioDatagrams(DatagramChannel channel, ProtocolFamily family) {
        super(channel, family);
        datagrams = channel;
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        SocketAddress target = Arguments.connectTarget(remote, family);
        disconnect();
        try {
            datagrams.connect(target);
        } catch (IOException e) {
            throw Failures.restate("connect to", remote, e);
        }
        peer = target;
        localWhileConnected = datagrams.getLocalAddress();
        return true;
    }

    @Override
    public void disconnect() throws IOException {
        try {
            datagrams.disconnect();
        } catch (IOException e) {
            throw Failures.restate("disconnect of", localWhileConnected, e);
        }
        peer = null;
    }

    @Override
    public @Nullable SocketAddress localAddress() throws IOException {
        SocketAddress local = super.localAddress();
        return peer == null ? local : localWhileConnected;
    }

    @Override
    public @Nullable SocketAddress remoteAddress() throws IOException {
        SocketAddress connected = datagrams.getRemoteAddress();
        return connected == null ? peer : connected;
    }

    /** Returns whether there was room. The JDK does not say for an empty datagram, which so counts as sent. */
    boolean send(ByteBuffer payload, @Nullable InetSocketAddress target) throws IOException {
        SocketAddress to = target == null ? peer : target;
        if (to == null) {
            throw new SocketException(Failures.message("send to", null, "Destination address required"));
        }
        Arguments.checkAddress("send to", to, family);
        boolean empty = !payload.hasRemaining();
        try {
            if (datagrams.isConnected() && (empty || !to.equals(peer))) {
                // A connected channel drops an empty datagram unsent, and refuses another target. Connecting again
                // would discard what has arrived, so from here on it is isWanted that keeps strangers out.
                datagrams.disconnect();
            }
            return datagrams.send(payload, to) > 0 || empty;
        } catch (IOException e) {
            throw Failures.restate("send to", to, e);
        }
    }

    /** Returns the sender, or null if nothing has arrived. */
    @Nullable
    InetSocketAddress receive(ByteBuffer into) throws IOException {
        try {
            return (InetSocketAddress) datagrams.receive(into);
        } catch (IOException e) {
            throw failure("receive from", e);
        }
    }

    boolean isWanted(InetSocketAddress sender) {
        return peer == null || datagrams.isConnected() || peer.equals(sender);
    }

    @Override
    public void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException {
        Arguments.checkMembership(change, group, source);
        boolean filter = change == Membership.BLOCK || change == Membership.UNBLOCK;
        JoinedGroup joinedGroup = new JoinedGroup(group, via.getIndex(), filter ? null : source);
        try {
            switch (change) {
                case JOIN ->
                    memberships.put(
                            joinedGroup,
                            source == null ? datagrams.join(group, via) : datagrams.join(group, via, source));
                case LEAVE -> joined(memberships.remove(joinedGroup)).drop();
                case BLOCK -> joined(memberships.get(joinedGroup)).block(source);
                case UNBLOCK -> joined(memberships.get(joinedGroup)).unblock(source);
            }
        } catch (IOException | IllegalStateException | IllegalArgumentException e) {
            throw Failures.restate("changing membership of", group.getHostAddress(), e);
        }
    }

    private static MembershipKey joined(@Nullable MembershipKey key) throws SocketException {
        if (key == null) {
            throw new SocketException("the socket is not a member");
        }
        return key;
    }
}
