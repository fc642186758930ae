package io.gyre.driver;

import io.gyre.buffer.internal.SegmentPool;
import java.io.IOException;
import java.net.ProtocolFamily;

/**
 * The side of a transport that needs no loop: it makes drivers, and sockets that any of those drivers can take.
 * Thread-safe. Families are {@link java.net.StandardProtocolFamily}'s; an {@code INET6} socket also serves IPv4.
 */
public interface Network {
    /** The transport's name, for messages. */
    String name();

    /**
     * Acquires a driver's kernel objects, so that a shortage shows when a group is built. The pool is not yet usable.
     */
    Driver newDriver(SegmentPool pool) throws IOException;

    StreamSocket openStream(ProtocolFamily family) throws IOException;

    ListeningSocket openListening(ProtocolFamily family) throws IOException;

    PacketSocket openPacket(ProtocolFamily family) throws IOException;

    /** Whether {@link #adopt} can take the sockets that the other network's listeners accept. */
    default boolean canAdoptFrom(Network other) {
        return name().equals(other.name());
    }

    /**
     * Turns an accepted socket that has never had a loop into one that this network's drivers can take. From then on
     * only the result may be used. A socket of this network is returned as it is.
     */
    default StreamSocket adopt(StreamSocket accepted) {
        return accepted;
    }

    /** A socket on a copy of a descriptor that is connected. The original stays the caller's, whatever happens. */
    default StreamSocket copyStream(int descriptor) throws IOException {
        throw noDescriptors();
    }

    /** Like {@link #copyStream}, for a descriptor that listens. */
    default ListeningSocket copyListening(int descriptor) throws IOException {
        throw noDescriptors();
    }

    /** Like {@link #copyStream}, for a UDP socket that is bound. */
    default PacketSocket copyPacket(int descriptor) throws IOException {
        throw noDescriptors();
    }

    private UnsupportedOperationException noDescriptors() {
        return new UnsupportedOperationException("the " + name() + " transport has no descriptors");
    }

    /** The family that reaches every address of this host: {@code INET6} where it has IPv6, else {@code INET}. */
    ProtocolFamily widestFamily();
}
