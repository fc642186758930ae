package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Destination;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.PortUnreachableException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A UDP socket. */
final class SimPackets extends SimSocket<PacketSocket.Listener> implements PacketSocket {
    private static final int LONGEST_PAYLOAD = 65_507;
    private static final int BUFFER_BYTES = 256 * 1024;

    /** What a waiting datagram costs besides its payload, so that empty ones fill the buffer too. */
    private static final int OVERHEAD_BYTES = 64;

    /** A multicast group, from one source or from all. */
    private record Subscription(InetAddress group, @Nullable InetAddress source) {}

    private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>();
    private final Set<Subscription> joined = new HashSet<>();
    private final Set<Subscription> blocked = new HashSet<>();
    private @Nullable InetSocketAddress remote;
    private @Nullable List<Packet> inFlight;
    private int receiveLimit = 65_535;
    private long waitingBytes;
    private boolean unreachable;

    SimPackets(Machine machine, ProtocolFamily family) {
        super(machine, family, machine.packetPorts, new Options(Options.UDP, BUFFER_BYTES, BUFFER_BYTES));
    }

    @Override
    boolean sharesPort() {
        return super.sharesPort() || options.isOn("SO_REUSEADDR");
    }

    @Override
    public void bind(SocketAddress address) throws IOException {
        bindTo(address);
        machine.log("receives datagrams on " + Addresses.show(local));
    }

    private InetSocketAddress bound() throws IOException {
        if (local == null) {
            bindTo(Addresses.any(family));
        }
        return (InetSocketAddress) requireNonNull(local);
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return remote != null && local instanceof InetSocketAddress bound
                ? Addresses.source(machine.host, bound, remote)
                : local;
    }

    @Override
    public void setReceiveLimit(int bytes) {
        if (bytes < 1) {
            throw new IllegalArgumentException("the receive limit must be positive, not " + bytes);
        }
        receiveLimit = bytes;
    }

    @Override
    public void connect(InetSocketAddress peer) throws IOException {
        Addresses.check("connect to", peer, family);
        bound();
        remote = Addresses.target(peer);
    }

    @Override
    public boolean reportDestinations() {
        return true;
    }

    @Override
    public void disconnect() {
        remote = null;
    }

    @Override
    public @Nullable InetSocketAddress remoteAddress() {
        return remote;
    }

    @Override
    public int send(List<Packet> packets) throws IOException {
        requireOpen();
        if (world.dice.chance(world.faults.lateCompletions)) {
            inFlight = packets;
            changed();
            return 0;
        }
        return take(packets);
    }

    private int take(List<Packet> packets) throws IOException {
        int count = world.dice.chance(world.faults.shortWrites) ? world.dice.part(packets.size()) : packets.size();
        sendOne(packets.getFirst());
        for (int i = 1; i < count; i++) {
            try {
                sendOne(packets.get(i));
            } catch (IOException again) {
                return i; // It is the first of the next send, and fails there.
            }
        }
        return count;
    }

    private void sendOne(Packet packet) throws IOException {
        InetSocketAddress named = packet.target() != null ? packet.target() : remote;
        if (named == null) {
            throw new SocketException("send failed: the datagram has no target, and the socket is not connected");
        }
        Addresses.check("send to", named, family);
        InetSocketAddress target = Addresses.target(named);
        if (packet.payload().size() > LONGEST_PAYLOAD) {
            throw new SocketException(Addresses.failed("send to", target, "Message too long"));
        }
        if (Flight.isBroadcast(target) && !options.isOn("SO_BROADCAST")) {
            throw new SocketException(Addresses.failed("send to", target, "Permission denied"));
        }
        new Flight(this, packet.payload(), source(packet.source(), target), target).send();
    }

    private InetSocketAddress source(@Nullable InetAddress chosen, InetSocketAddress target) throws IOException {
        if (chosen == null) {
            return Addresses.source(machine.host, bound(), target);
        }
        if (!chosen.equals(machine.host.address())
                && !(chosen.isLoopbackAddress() && target.getAddress().isLoopbackAddress())) {
            throw new SocketException(
                    Addresses.failed("send from " + chosen.getHostAddress() + " to", target, "Network is unreachable"));
        }
        return new InetSocketAddress(chosen, bound().getPort());
    }

    @Override
    public void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source) {
        if (!group.isMulticastAddress()) {
            throw new IllegalArgumentException(group.getHostAddress() + " is not a multicast address");
        }
        Subscription subscription = new Subscription(group, source);
        switch (change) {
            case JOIN -> joined.add(subscription);
            case LEAVE -> joined.remove(subscription);
            case BLOCK -> blocked.add(subscription);
            case UNBLOCK -> blocked.remove(subscription);
        }
    }

    boolean wants(InetSocketAddress sender, InetSocketAddress target) {
        if (remote != null && !remote.equals(sender)) {
            return false;
        }
        InetAddress to = target.getAddress();
        Subscription exact = new Subscription(to, sender.getAddress());
        return !to.isMulticastAddress()
                || joined.contains(exact)
                || (joined.contains(new Subscription(to, null)) && !blocked.contains(exact));
    }

    void arrived(Bytes payload, InetSocketAddress sender, Destination destination) {
        if (waitingBytes >= options.number("SO_RCVBUF") && !arrivals.isEmpty()) {
            machine.log("drops a datagram for " + Addresses.show(local) + ": the receive buffer is full");
            return;
        }
        waitingBytes += payload.size() + OVERHEAD_BYTES;
        arrivals.add(new Arrival(payload, sender, false, destination));
        changed();
    }

    /** Only a connected socket hears that nobody was there. */
    void bounced(InetSocketAddress target) {
        if (target.equals(remote)) {
            unreachable = true;
            changed();
        }
    }

    @Override
    void fire(PacketSocket.Listener to) {
        List<Packet> packets = inFlight;
        if (packets != null) {
            inFlight = null;
            try {
                to.sent(take(packets));
            } catch (IOException e) {
                to.sendFailed(e);
            }
        }
        for (int left = READS_IN_A_TURN; left > 0 && takeRead(); left--) {
            read(to);
        }
    }

    private void read(PacketSocket.Listener to) {
        if (unreachable) {
            unreachable = false;
            String message = Addresses.failed("receive from", remote, "Connection refused");
            machine.log(message);
            to.receiveFailed(new PortUnreachableException(message));
            return;
        }
        Arrival next = arrivals.remove();
        int size = next.payload().size();
        waitingBytes -= size + OVERHEAD_BYTES;
        machine.log("reads a datagram of " + size + " bytes from " + Addresses.show(next.sender()));
        to.received(
                size > receiveLimit
                        ? new Arrival(next.payload().slice(0, receiveLimit), next.sender(), true, next.destination())
                        : next);
    }

    @Override
    boolean hasInput() {
        return unreachable || !arrivals.isEmpty();
    }

    @Override
    void dropRequests() {
        inFlight = null;
    }

    @Override
    void release() {
        dropRequests();
        arrivals.clear();
    }

    @Override
    String describe() {
        return (reading ? "waits for datagrams on " : "is not reading datagrams on ") + Addresses.show(local);
    }
}
