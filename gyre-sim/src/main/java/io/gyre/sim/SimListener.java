package io.gyre.sim;

import io.gyre.driver.ListeningSocket;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.util.ArrayDeque;

/** A listening socket, with its backlog. */
final class SimListener extends SimSocket<ListeningSocket.Listener> implements ListeningSocket {
    private static final int SYSTEM_BACKLOG = 4096;

    private final ArrayDeque<TcpEnd> established = new ArrayDeque<>();
    private int backlog;

    SimListener(Machine machine, ProtocolFamily family) {
        super(
                machine,
                family,
                machine.streamPorts,
                new Options(
                        family == StandardProtocolFamily.UNIX ? Options.UNIX_LISTENER : Options.TCP_LISTENER,
                        machine.world.faults));
    }

    @Override
    public void listen(SocketAddress address, int connections) throws IOException {
        bindTo(address);
        backlog = Math.min(connections, SYSTEM_BACKLOG);
        machine.log("listens on " + Addresses.show(local));
    }

    /** Like Linux, it takes one more than the backlog. */
    boolean isFull() {
        return established.size() > backlog;
    }

    Options childOptions() {
        Options child = new Options(isUnix() ? Options.UNIX_STREAM : Options.TCP_STREAM, world.faults);
        child.inherit(options);
        return child;
    }

    /** A handshake has finished. */
    void enqueue(TcpEnd end) {
        if (isClosing()) {
            end.abort();
        } else {
            established.add(end);
            changed();
        }
    }

    @Override
    void fire(ListeningSocket.Listener to) {
        for (int left = READS_IN_A_TURN; left > 0 && takeRead(); left--) {
            TcpEnd end = established.remove();
            machine.log(end + " accepted");
            SimStream accepted = new SimStream(end, family);
            try {
                to.accepted(accepted);
            } catch (RuntimeException | Error e) {
                accepted.abort();
                throw e;
            }
        }
    }

    @Override
    void fail(ListeningSocket.Listener to, Throwable cause) {
        setReading(false);
        to.acceptFailed(new IOException("accept on " + Addresses.show(local) + " failed: " + cause, cause));
    }

    @Override
    boolean hasInput() {
        return !established.isEmpty();
    }

    @Override
    void dropRequests() {}

    @Override
    void release() {
        if (local != null) {
            machine.log("stops listening on " + Addresses.show(local));
        }
        while (!established.isEmpty()) {
            established.remove().abort();
        }
    }

    @Override
    String describe() {
        return "listens on " + Addresses.show(local) + (reading ? "" : ", not accepting")
                + (hasInput() ? ", " + established.size() + " in the backlog" : "");
    }
}
