package io.gyre.sim;

import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connect. Like Linux, it asks again after 1, 2, 4... seconds of silence, and gives up after 127. */
final class Handshake {
    private static final int TRIES = 7;

    private final World world;
    private final SimStream socket;
    private final TcpEnd client;
    private final Host from;
    private final @Nullable Host to;
    private final boolean dropped;
    private final boolean refused;
    private Scheduler.@Nullable Event retry;
    private int tries;
    private boolean answered;

    Handshake(SimStream socket, TcpEnd client) {
        this.socket = socket;
        this.client = client;
        world = socket.world;
        from = socket.machine.host;
        to = client.remote instanceof InetSocketAddress inet ? world.network.route(from, inet.getAddress()) : from;
        dropped = to != from && world.dice.chance(world.faults.droppedConnects);
        refused = to != from && world.dice.chance(world.faults.refusedConnects);
    }

    void ask() {
        if (tries == TRIES) {
            fail("Connection timed out");
            return;
        }
        retry = world.clock.after(TimeUnit.SECONDS.toNanos(1L << tries++), this::ask);
        Host target = to;
        if (target == null || dropped) {
            world.trace.add("network", "drops the connect " + client);
        } else {
            world.clock.after(world.network.transit(from, target, 0), () -> arrive(target));
        }
    }

    /** No more is asked or answered. */
    void end() {
        answered = true;
        if (retry != null) {
            retry.cancel();
        }
    }

    private void arrive(Host target) {
        if (answered || !world.network.reaches(from, target) || !world.network.reaches(target, from)) {
            return;
        }
        List<SimListener> listeners = target.machine().streamPorts.find(client.remote, SimListener.class);
        if (listeners.isEmpty() || refused) {
            end();
            world.clock.after(world.network.transit(target, from, 0), () -> fail("Connection refused"));
            return;
        }
        SimListener listener = world.dice.oneOf(listeners);
        if (listener.isFull()) {
            listener.machine.log("ignores a connect to " + Addresses.show(client.remote) + ": the backlog is full");
            return;
        }
        end();
        SocketAddress reached = client.remote instanceof InetSocketAddress inet
                        && !inet.getAddress().isLoopbackAddress()
                ? new InetSocketAddress(target.address(), inet.getPort())
                : client.remote;
        TcpEnd server = new TcpEnd(listener.machine, listener.childOptions(), reached, client.local);
        TcpEnd.join(client, server, socket::established, () -> listener.enqueue(server));
    }

    private void fail(String reason) {
        end();
        socket.refused(new ConnectException(Addresses.failed("connect to", client.remote, reason)));
    }
}
