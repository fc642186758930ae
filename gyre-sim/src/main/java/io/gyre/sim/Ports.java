package io.gyre.sim;

import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which of a machine's sockets has which address, for one protocol. */
final class Ports {
    private static final int FIRST_EPHEMERAL = 32_768;
    private static final int EPHEMERAL_PORTS = 32_768;

    private record Binding(SimSocket<?> socket, SocketAddress address) {}

    private final Host host;

    /** By port, or by Unix domain address. */
    private final Map<Object, List<Binding>> bindings = new HashMap<>();

    private int nextEphemeral;

    Ports(Host host) {
        this.host = host;
    }

    /** Returns the address with its real port. */
    SocketAddress bind(SimSocket<?> socket, SocketAddress wanted) throws BindException {
        SocketAddress address = wanted instanceof InetSocketAddress inet ? complete(inet) : wanted;
        List<Binding> neighbours = bindings.computeIfAbsent(key(address), _ -> new ArrayList<>(1));
        for (Binding other : neighbours) {
            boolean overlaps = Addresses.covers(other.address, address) || Addresses.covers(address, other.address);
            if (overlaps && !(socket.sharesPort() && other.socket.sharesPort())) {
                throw new BindException(Addresses.failed("bind to", address, "Address already in use"));
            }
        }
        neighbours.add(new Binding(socket, address));
        return address;
    }

    private InetSocketAddress complete(InetSocketAddress wanted) throws BindException {
        InetAddress ip = wanted.getAddress();
        if (!ip.isAnyLocalAddress()
                && !ip.isLoopbackAddress()
                && !ip.isMulticastAddress()
                && !ip.equals(host.address())) {
            throw new BindException(Addresses.failed("bind to", wanted, "Cannot assign requested address"));
        }
        if (wanted.getPort() != 0) {
            return wanted;
        }
        for (int tried = 0; tried < EPHEMERAL_PORTS; tried++) {
            int port = FIRST_EPHEMERAL + nextEphemeral;
            nextEphemeral = (nextEphemeral + 1) % EPHEMERAL_PORTS;
            if (!bindings.containsKey(port)) {
                return new InetSocketAddress(ip, port);
            }
        }
        throw new BindException(Addresses.failed("bind to", wanted, "every port is in use"));
    }

    void release(SimSocket<?> socket, SocketAddress address) {
        bindings.computeIfPresent(key(address), (_, neighbours) -> {
            neighbours.removeIf(binding -> binding.socket == socket);
            return neighbours.isEmpty() ? null : neighbours;
        });
    }

    /** The sockets of a kind that get what is sent to an address. */
    <S> List<S> find(SocketAddress target, Class<S> kind) {
        List<S> found = new ArrayList<>(1);
        for (Binding binding : bindings.getOrDefault(key(target), List.of())) {
            if (kind.isInstance(binding.socket) && Addresses.covers(binding.address, target)) {
                found.add(kind.cast(binding.socket));
            }
        }
        return found;
    }

    private static Object key(SocketAddress address) {
        return address instanceof InetSocketAddress inet ? inet.getPort() : address;
    }
}
