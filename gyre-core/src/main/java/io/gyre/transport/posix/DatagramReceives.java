package io.gyre.transport.posix;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Destination;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;

/** Receives a batch of messages, and cuts those that the kernel has joined back into datagrams. */
final class DatagramReceives {
    private DatagramReceives() {}

    /** As {@link Transfers#receivePackets}. */
    static boolean receive(DatagramBatch batch, PosixSocket socket, int limit, List<Arrival> into) throws IOException {
        boolean joins = DatagramOffload.of(socket).isOn(Abi.UDP_GRO);
        try {
            do {
                batch.add(joins ? Transfers.MAX_DATAGRAM : limit, Sockaddr.MAX_BYTES, DatagramBatch.CONTROL_BYTES);
            } while (batch.hasRoom(socket));
            int result = batch.call(socket, Libc.RECVMMSG, Libc.RECVMSG, PosixTransfers.RECEIVE_FLAGS);
            if (Errno.EAGAIN.is(result)) {
                return false;
            }
            if (result < 0) {
                throw socket.failure(result, "receive from");
            }
            boolean many = socket.kind.sockets().linuxCalls();
            int count = many ? result : 1;
            for (int i = 0; i < count; i++) {
                int length = many ? (int) StructField.MSG_LEN.get(batch.memory, DatagramBatch.headerIndex(i)) : result;
                unpack(batch, i, length, limit, into);
            }
            return count == batch.size();
        } finally {
            batch.clear();
        }
    }

    private static void unpack(DatagramBatch batch, int message, int length, int limit, List<Arrival> into)
            throws IOException {
        ByteBuffer memory = batch.memory;
        int header = DatagramBatch.headerIndex(message);
        int control = DatagramBatch.controlIndex(message);
        int nameBytes = (int) StructField.MSG_NAMELEN.get(memory, header);
        var sender = (InetSocketAddress) Sockaddr.read(memory, DatagramBatch.nameIndex(message), nameBytes);
        Destination destination = PacketInfo.read(memory, header, control);
        boolean cut = (StructField.MSG_FLAGS.get(memory, header) & Abi.MSG_TRUNC.value) != 0;
        int joined = ControlMessages.find(memory, header, control, Abi.IPPROTO_UDP, Abi.UDP_GRO);
        int stride = joined == ControlMessages.MISSING ? length : memory.getInt(joined);

        ByteBuffer payloads = batch.payload(message).bytesView(length);
        int end = payloads.limit();
        int at = payloads.position();
        do {
            int size = Math.min(stride, end - at);
            Bytes payload =
                    Bytes.copyOf(payloads.limit(at + Math.min(size, limit)).position(at));
            at += size;
            into.add(new Arrival(payload, sender, size > limit || (cut && at == end), destination));
        } while (at < end);
    }
}
