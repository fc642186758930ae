package io.gyre.transport.readiness;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.RawStream;
import io.gyre.transport.socket.SocketRole;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.ProtocolFamily;

/** A network of the readiness driver. A transport supplies the poller, and the sockets and calls that go with it. */
public abstract class ReadinessNetwork implements Network {
    /** Opens a non-blocking socket. */
    protected abstract RawSocket open(ProtocolFamily family, SocketRole role) throws IOException;

    /** Makes a non-blocking socket of a copy of a descriptor, which must be ready for its role. */
    protected abstract RawSocket copy(int descriptor, SocketRole role) throws IOException;

    protected abstract Poller newPoller() throws IOException;

    /** Runs on the loop. */
    protected abstract Transfers newTransfers(SegmentPool pool);

    @Override
    public final Driver newDriver(SegmentPool pool) throws IOException {
        return new ReadinessDriver(this, newPoller(), pool);
    }

    @Override
    public final StreamSocket openStream(ProtocolFamily family) throws IOException {
        return ReadyStream.unconnected(open(family, SocketRole.STREAM));
    }

    @Override
    public final StreamSocket adopt(StreamSocket accepted) {
        return accepted instanceof ReadyStream ? accepted : ReadyStream.accepted(((RawStream) accepted).raw());
    }

    @Override
    public final ListeningSocket openListening(ProtocolFamily family) throws IOException {
        return new ReadyListener(open(family, SocketRole.LISTENING), false);
    }

    @Override
    public final PacketSocket openPacket(ProtocolFamily family) throws IOException {
        return new ReadyPackets(open(family, SocketRole.PACKET));
    }

    @Override
    public final StreamSocket copyStream(int descriptor) throws IOException {
        return ReadyStream.accepted(copy(descriptor, SocketRole.STREAM));
    }

    @Override
    public final ListeningSocket copyListening(int descriptor) throws IOException {
        return new ReadyListener(copy(descriptor, SocketRole.LISTENING), true);
    }

    @Override
    public final PacketSocket copyPacket(int descriptor) throws IOException {
        return new ReadyPackets(copy(descriptor, SocketRole.PACKET));
    }
}
