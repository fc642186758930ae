package io.gyre.transport.posix;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.transport.readiness.ReadinessNetwork;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketRole;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.ProtocolFamily;

/** The readiness driver on the system's own sockets. Only the poller is left to choose. */
public abstract class PosixNetwork extends ReadinessNetwork implements DescriptorNetwork {
    private final Sockets sockets;

    protected PosixNetwork(String name, boolean linuxCalls) {
        sockets = new Sockets(name, linuxCalls);
    }

    /** Returns this network if it can make a poller, and otherwise throws with the cause and the remedy. */
    protected final PosixNetwork verified() throws IOException {
        try {
            newPoller().close();
            return this;
        } catch (IOException e) {
            throw new IOException(e.getMessage() + "; lift the limit that refused it, or choose the transport nio", e);
        }
    }

    @Override
    public final String name() {
        return sockets.transport();
    }

    @Override
    protected final RawSocket open(ProtocolFamily family, SocketRole role) throws IOException {
        return sockets.open(family, role);
    }

    @Override
    protected final RawSocket copy(int descriptor, SocketRole role) throws IOException {
        return sockets.copy(descriptor, role);
    }

    @Override
    protected final Transfers newTransfers(SegmentPool pool) {
        return new PosixTransfers(pool);
    }

    @Override
    public final ProtocolFamily widestFamily() {
        return Sockets.widestFamily();
    }
}
