package io.gyre.sim;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/** A datagram on its way, and all that can befall it there. */
record Flight(SimPackets socket, Bytes payload, InetSocketAddress sender, InetSocketAddress target) {
    private static final InetAddress EVERYBODY = InetAddress.ofLiteral("255.255.255.255");
    private static final long LEAST_DETOUR_NANOS = 1_000_000;

    static boolean isBroadcast(InetSocketAddress target) {
        return target.getAddress().equals(EVERYBODY);
    }

    private boolean isForMany() {
        return target.getAddress().isMulticastAddress() || isBroadcast(target);
    }

    void send() {
        if (!socket.machine.isUp()) {
            return;
        }
        Internet network = socket.world.network;
        Host from = socket.machine.host;
        socket.machine.log("sends " + this);
        if (isForMany()) {
            boolean loops = isBroadcast(target) || socket.options.isOn("IP_MULTICAST_LOOP");
            network.hosts().stream().filter(to -> to != from || loops).forEach(this::travel);
        } else {
            Host to = network.route(from, target.getAddress());
            if (to != null) {
                travel(to);
            }
        }
    }

    private void travel(Host to) {
        World world = socket.world;
        Host from = socket.machine.host;
        if (befalls(to, world.faults.datagramLoss, "loses ")) {
            return;
        }
        for (int copies = befalls(to, world.faults.datagramDuplication, "duplicates ") ? 2 : 1; copies > 0; copies--) {
            // Jitter alone keeps the order, so that each fault can be had without the others.
            long delay = world.network.transit(from, to, payload.size());
            if (to != from) {
                from.lastDatagramAt = Math.max(from.lastDatagramAt, world.clock.now() + delay);
                delay = from.lastDatagramAt - world.clock.now();
            }
            if (befalls(to, world.faults.datagramReordering, "holds back ")) {
                delay += world.dice.upTo(LEAST_DETOUR_NANOS + 4 * world.network.latency());
            }
            world.clock.after(delay, () -> arrive(to));
        }
    }

    private boolean befalls(Host to, double rate, String what) {
        boolean happens = to != socket.machine.host && socket.world.dice.chance(rate);
        if (happens) {
            socket.world.trace.add("network", what + this);
        }
        return happens;
    }

    private void arrive(Host to) {
        World world = socket.world;
        Host from = socket.machine.host;
        if (!world.network.reaches(from, to)) {
            return;
        }
        List<SimPackets> takers = to.machine().packetPorts.find(target, SimPackets.class).stream()
                .filter(taker -> taker.wants(sender, target))
                .toList();
        var destination = new PacketSocket.Destination(target.getAddress(), isForMany() ? null : target.getAddress());
        if (isForMany()) {
            takers.forEach(taker -> taker.arrived(payload, sender, destination));
        } else if (!takers.isEmpty()) {
            takers.get(sender.getPort() % takers.size()).arrived(payload, sender, destination);
        } else if (world.network.reaches(to, from)) {
            world.clock.after(world.network.transit(to, from, 0), () -> socket.bounced(target));
        }
    }

    @Override
    public String toString() {
        return "a datagram of " + payload.size() + " bytes to " + Addresses.show(target);
    }
}
