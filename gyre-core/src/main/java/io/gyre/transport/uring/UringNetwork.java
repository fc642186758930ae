package io.gyre.transport.uring;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.posix.DescriptorNetwork;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.posix.Scratch;
import io.gyre.transport.posix.Sockets;
import io.gyre.transport.socket.RawStream;
import io.gyre.transport.socket.SocketRole;
import java.io.IOException;
import java.net.ProtocolFamily;

/** Makes io_uring drivers and their sockets. Thread-safe. */
public final class UringNetwork implements DescriptorNetwork {
    private static final String NAME = "io_uring";

    // Non-blocking, for the direct calls: connect and sendfile have no flag that says so.
    private final Sockets sockets = new Sockets(NAME, true);
    private final RingSizes sizes;
    private final boolean multishotMissesEnds;

    UringNetwork(RingSizes sizes, boolean multishotMissesEnds) {
        this.sizes = sizes;
        this.multishotMissesEnds = multishotMissesEnds;
    }

    /**
     * Sets up a ring and closes it again.
     *
     * @throws IOException if io_uring does not work here, with the cause and the remedy in one line
     */
    public static UringNetwork probe() throws IOException {
        Platform.requireLinux();
        int processors = Runtime.getRuntime().availableProcessors();
        RingSizes sizes = RingSizes.forProcessors(processors);
        new Ring(trialSizes((2L * processors + 1) * sizes.lockedBytes())).close();
        // That fault's fix has no flag of its own, but came in the same release as this one.
        boolean fixed = Ring.kernelKnows(Uapi.SETUP_NO_SQARRAY | Uapi.SETUP_SQ_REWIND);
        return new UringNetwork(sizes, !fixed);
    }

    /**
     * As a rule the smallest ring, since its memory comes back only some time after the close. But where the limit is
     * too low for a group, one past the limit: only that shows whether it applies to this kernel and this user.
     */
    private static RingSizes trialSizes(long groupBytes) {
        long limit;
        try (Scratch scratch = new Scratch(Uapi.RLIMIT_BYTES)) {
            int result = scratch.call(Libc.GETRLIMIT, Uapi.RLIMIT_MEMLOCK, scratch.address, 0);
            limit = result < 0 ? -1 : scratch.memory.getLong(Uapi.RLIMIT_CUR);
        }
        int entries = RingSizes.FEWEST_SUBMISSIONS;
        if (Long.compareUnsigned(limit, groupBytes) < 0) {
            while ((long) entries * Uapi.SQE_BYTES <= limit && entries < RingSizes.MOST_SUBMISSIONS) {
                entries *= 2;
            }
        }
        return new RingSizes(entries, entries, 1);
    }

    /** The same, with the precautions that a kernel before 7.0 needs. */
    UringNetwork asBeforeLinux7() {
        return new UringNetwork(sizes, true);
    }

    UringNetwork withSizes(RingSizes other) {
        return new UringNetwork(other, multishotMissesEnds);
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public Driver newDriver(SegmentPool pool) throws IOException {
        try {
            return new UringDriver(pool, sizes, multishotMissesEnds);
        } catch (Refusal e) {
            throw new IOException("io_uring cannot serve another loop: " + e.getMessage(), e);
        }
    }

    @Override
    public StreamSocket openStream(ProtocolFamily family) throws IOException {
        return new UringStream(sockets.open(family, SocketRole.STREAM), false);
    }

    @Override
    public StreamSocket adopt(StreamSocket accepted) {
        return accepted instanceof UringStream ? accepted : UringStream.accepted(((RawStream) accepted).raw());
    }

    @Override
    public ListeningSocket openListening(ProtocolFamily family) throws IOException {
        return new UringAcceptor(sockets.open(family, SocketRole.LISTENING), false);
    }

    @Override
    public PacketSocket openPacket(ProtocolFamily family) throws IOException {
        return new UringPackets(sockets.open(family, SocketRole.PACKET));
    }

    @Override
    public StreamSocket copyStream(int descriptor) throws IOException {
        return UringStream.accepted(sockets.copy(descriptor, SocketRole.STREAM));
    }

    @Override
    public ListeningSocket copyListening(int descriptor) throws IOException {
        return new UringAcceptor(sockets.copy(descriptor, SocketRole.LISTENING), true);
    }

    @Override
    public PacketSocket copyPacket(int descriptor) throws IOException {
        return new UringPackets(sockets.copy(descriptor, SocketRole.PACKET));
    }

    @Override
    public ProtocolFamily widestFamily() {
        return Sockets.widestFamily();
    }
}
