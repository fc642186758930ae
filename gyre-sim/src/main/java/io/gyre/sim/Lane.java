package io.gyre.sim;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;

/**
 * One direction of a connection. Its packets arrive in order. Where the path is cut they wait, which is all that a
 * program can see of retransmission.
 */
final class Lane {
    private static final long LONGEST_RETRANSMIT_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private record Packet(long arrival, Runnable effect) {}

    final TcpEnd to;

    private final TcpEnd from;
    private final World world;
    private final ArrayDeque<Packet> packets = new ArrayDeque<>(4);

    /** Whether the first packet has an event, or waits for a path. */
    private boolean moving;

    Lane(TcpEnd from, TcpEnd to) {
        this.from = from;
        this.to = to;
        world = from.machine.world;
    }

    void send(int bytes, Runnable effect) {
        long transit = world.network.transit(from.machine.host, to.machine.host, bytes);
        packets.add(new Packet(world.clock.now() + transit, effect));
        if (!moving) {
            moving = true;
            world.clock.after(transit, this::deliver);
        }
    }

    private void deliver() {
        while (!packets.isEmpty() && packets.element().arrival <= world.clock.now()) {
            if (!isOpen()) {
                world.network.awaitPath(this::retransmit);
                return;
            }
            to.receive(packets.remove().effect);
        }
        moving = !packets.isEmpty();
        if (moving) {
            world.clock.after(packets.element().arrival - world.clock.now(), this::deliver);
        }
    }

    private boolean isOpen() {
        return world.network.reaches(from.machine.host, to.machine.host);
    }

    private void retransmit() {
        if (!isOpen()) {
            world.network.awaitPath(this::retransmit);
        } else if (from.isGone()) {
            // Nobody is left to send these again.
            packets.clear();
            moving = false;
            to.probeIfSending();
        } else {
            world.clock.after(world.network.latency() + world.dice.upTo(LONGEST_RETRANSMIT_NANOS), this::deliver);
        }
    }
}
