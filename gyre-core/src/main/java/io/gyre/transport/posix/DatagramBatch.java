package io.gyre.transport.posix;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.transport.socket.Transfers;
import io.gyre.transport.socket.Transfers.Arrival;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Many datagrams for one system call on Linux, and one at a time elsewhere. Payloads pass through segments that are
 * borrowed from the pool for the length of the call.
 */
final class DatagramBatch {
    private static final int MOST = 32;

    /** The most pooled memory that a batch borrows. */
    private static final int MOST_BYTES = 8 * SegmentPool.LARGEST;

    private static final int STRIDE = Platform.IS_LINUX ? Abi.SIZEOF_MMSGHDR.value : Messages.HEADER_BYTES;
    private static final int VECTORS_INDEX = MOST * STRIDE;
    private static final int NAMES_INDEX = VECTORS_INDEX + MOST * Messages.VECTOR_BYTES;

    private final Scratch scratch = new Scratch(NAMES_INDEX + MOST * Sockaddr.MAX_BYTES);
    private final ByteBuffer memory = scratch.memory;
    private final SegmentPool pool;
    private final List<Segment> borrowed = new ArrayList<>(MOST);
    private int borrowedBytes;

    DatagramBatch(SegmentPool pool) {
        this.pool = pool;
    }

    boolean receive(PosixSocket socket, int limit, List<Arrival> into) throws IOException {
        boolean batched = socket.kind.sockets().linuxCalls();
        try {
            do {
                describe(borrowed.size(), borrow(limit).headAddress(), limit, Sockaddr.MAX_BYTES);
            } while (batched && hasRoom());
            int flags = PosixTransfers.RECEIVE_FLAGS;
            int result = batched
                    ? scratch.call(Libc.RECVMMSG, socket.fd(), scratch.address, borrowed.size(), flags, 0, 0)
                    : scratch.call(Libc.RECVMSG, socket.fd(), scratch.address, flags);
            if (Errno.EAGAIN.is(result)) {
                return false;
            }
            if (result < 0) {
                throw socket.failure(result, "receive from");
            }
            int count = batched ? result : 1;
            for (int i = 0; i < count; i++) {
                into.add(arrival(i, batched ? (int) StructField.MSG_LEN.get(memory, i * STRIDE) : result));
            }
            return count == borrowed.size();
        } finally {
            giveBack();
        }
    }

    private Arrival arrival(int index, int length) throws IOException {
        int header = index * STRIDE;
        int nameBytes = (int) StructField.MSG_NAMELEN.get(memory, header);
        return new Arrival(
                Bytes.copyOf(borrowed.get(index).bytesView(length)),
                (InetSocketAddress) Sockaddr.read(memory, nameIndex(index), nameBytes),
                (StructField.MSG_FLAGS.get(memory, header) & Abi.MSG_TRUNC.value) != 0);
    }

    int send(PosixSocket socket, List<Packet> packets) throws IOException {
        boolean batched = socket.kind.sockets().linuxCalls();
        try {
            stage(socket, packets.getFirst());
            try {
                while (batched && hasRoom() && borrowed.size() < packets.size()) {
                    stage(socket, packets.get(borrowed.size()));
                }
            } catch (IOException unfit) {
                // The batch ends before that datagram, which will fail the same way when it is the first.
            }
            int flags = PosixTransfers.SEND_FLAGS;
            int result = batched
                    ? scratch.call(Libc.SENDMMSG, socket.fd(), scratch.address, borrowed.size(), flags, 0, 0)
                    : scratch.call(Libc.SENDMSG, socket.fd(), scratch.address, flags);
            if (result >= 0) {
                return batched ? result : 1;
            }
            if (Errno.EAGAIN.is(result)) {
                return 0;
            }
            throw failure(socket, packets.getFirst(), result);
        } finally {
            giveBack();
        }
    }

    private void stage(PosixSocket socket, Packet packet) throws IOException {
        int index = borrowed.size();
        int size = packet.payload().size();
        if (size > Transfers.MAX_DATAGRAM) {
            throw failure(socket, packet, -Errno.EMSGSIZE.value);
        }
        InetSocketAddress target = packet.target();
        int nameBytes =
                target == null ? 0 : Sockaddr.write(memory, nameIndex(index), target, socket.family(), "send to");
        Segment segment = borrow(size);
        segment.roomView().put(packet.payload().asByteBuffer());
        describe(index, segment.headAddress(), size, nameBytes);
    }

    private static IOException failure(PosixSocket socket, Packet packet, int result) {
        return packet.target() == null
                ? socket.failure(result, "send to")
                : Errno.packetException(result, "send to", packet.target());
    }

    private void describe(int index, long payload, int payloadBytes, int nameBytes) {
        int vector = VECTORS_INDEX + index * Messages.VECTOR_BYTES;
        long name = nameBytes == 0 ? 0 : scratch.address + nameIndex(index);
        Messages.vector(memory, vector, payload, payloadBytes);
        Messages.header(memory, index * STRIDE, name, nameBytes, scratch.address + vector, 1);
    }

    private static int nameIndex(int index) {
        return NAMES_INDEX + index * Sockaddr.MAX_BYTES;
    }

    private boolean hasRoom() {
        return borrowed.size() < MOST && borrowedBytes < MOST_BYTES;
    }

    private Segment borrow(int bytes) {
        Segment segment = pool.take(bytes);
        borrowed.add(segment);
        borrowedBytes += segment.capacity();
        return segment;
    }

    private void giveBack() {
        while (!borrowed.isEmpty()) {
            borrowed.removeLast().release();
        }
        borrowedBytes = 0;
    }

    void close() {
        scratch.close();
    }
}
