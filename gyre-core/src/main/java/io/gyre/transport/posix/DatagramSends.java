package io.gyre.transport.posix;

import io.gyre.buffer.internal.BufferAccess;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;

/** Sends a batch of datagrams, joining each run that the kernel can cut up again into one message. */
final class DatagramSends {
    /** The most datagrams that every kernel takes in one message. */
    private static final int LONGEST_RUN = 64;

    /** A joined message must itself fit a datagram, of IPv4's size. */
    private static final int MOST_RUN_BYTES = 65_507;

    private DatagramSends() {}

    /** As {@link Transfers#sendPackets}. */
    static int send(DatagramBatch batch, PosixSocket socket, List<Packet> packets) throws IOException {
        DatagramOffload offload = DatagramOffload.of(socket);
        int result = trySend(batch, socket, packets, offload.longestSegment());
        if (DatagramOffload.mayBeRefusal(result) && batch.datagrams[0] > 1) {
            int refusal = result;
            result = trySend(batch, socket, packets, 0);
            if (result > 0) {
                offload.refused(refusal, packets.getFirst().payload().size());
            }
        }
        if (result < 0 && !Errno.EAGAIN.is(result)) {
            throw failure(socket, packets.getFirst(), result);
        }
        return Math.max(result, 0);
    }

    /** Returns how many datagrams were taken, or minus the error number. */
    private static int trySend(DatagramBatch batch, PosixSocket socket, List<Packet> packets, int longestSegment)
            throws IOException {
        try {
            int staged = stage(batch, socket, packets, 0, longestSegment);
            try {
                while (staged < packets.size() && batch.hasRoom(socket)) {
                    staged += stage(batch, socket, packets, staged, longestSegment);
                }
            } catch (IOException unfit) {
                // The batch ends before that datagram, which will fail the same way when it is the first.
            }
            int result = batch.call(socket, Libc.SENDMMSG, Libc.SENDMSG, PosixTransfers.SEND_FLAGS);
            if (result < 0) {
                return result;
            }
            int taken = 0;
            for (int message = 0; message < (socket.kind.sockets().linuxCalls() ? result : 1); message++) {
                taken += batch.datagrams[message];
            }
            return taken;
        } finally {
            batch.clear();
        }
    }

    /** Adds a message for the run that starts at an index, and returns how many datagrams that is. */
    private static int stage(
            DatagramBatch batch, PosixSocket socket, List<Packet> packets, int from, int longestSegment)
            throws IOException {
        Packet first = packets.get(from);
        int size = first.payload().size();
        if (size > Transfers.MAX_DATAGRAM) {
            throw failure(socket, first, -Errno.EMSGSIZE.value);
        }
        int count = size == 0 || size > longestSegment ? 1 : runLength(packets, from);
        int message = batch.size();
        InetSocketAddress target = first.target();
        int nameBytes = target == null
                ? 0
                : Sockaddr.write(batch.memory, DatagramBatch.nameIndex(message), target, socket.family(), "send to");
        int controlBytes = writeControl(batch.memory, DatagramBatch.controlIndex(message), socket, first, count > 1);
        int bytes = (count - 1) * size + packets.get(from + count - 1).payload().size();
        ByteBuffer room = batch.add(bytes, nameBytes, controlBytes).roomView();
        for (int i = from; i < from + count; i++) {
            BufferAccess.get().put(packets.get(i).payload(), room);
        }
        batch.datagrams[message] = count;
        return count;
    }

    /** A run has one source, one target and one size, but that its last datagram may be shorter. */
    private static int runLength(List<Packet> packets, int from) {
        Packet first = packets.get(from);
        int size = first.payload().size();
        int most = Math.min(packets.size() - from, Math.min(LONGEST_RUN, MOST_RUN_BYTES / size));
        int count = 1;
        for (int last = size; last == size && count < most; count++) {
            Packet next = packets.get(from + count);
            last = next.payload().size();
            if (last == 0
                    || last > size
                    || !Objects.equals(next.target(), first.target())
                    || !Objects.equals(next.source(), first.source())) {
                break;
            }
        }
        return count;
    }

    private static int writeControl(ByteBuffer memory, int at, PosixSocket socket, Packet first, boolean joined) {
        InetAddress source = first.source();
        int bytes = source == null ? 0 : PacketInfo.write(memory, at, source, socket.family());
        if (joined) {
            int data = ControlMessages.begin(memory, at + bytes, Abi.IPPROTO_UDP, Abi.UDP_SEGMENT, Short.BYTES);
            memory.putShort(data, (short) first.payload().size());
            bytes += ControlMessages.space(Short.BYTES);
        }
        return bytes;
    }

    private static IOException failure(PosixSocket socket, Packet packet, int result) {
        InetAddress source = packet.source();
        String operation = source == null ? "send to" : "send from " + source.getHostAddress() + " to";
        return packet.target() == null
                ? socket.failure(result, operation)
                : Errno.packetException(result, operation, packet.target());
    }
}
