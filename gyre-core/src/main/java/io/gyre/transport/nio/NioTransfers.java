package io.gyre.transport.nio;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.OpenFile;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFaults;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves the data of {@link NioSocket}s. */
final class NioTransfers implements Transfers {
    private record NioFile(Path path, FileChannel channel, long size) implements OpenFile {
        @Override
        public void close() {
            try {
                channel.close();
            } catch (IOException e) {
                // It was only read, so nothing is lost.
            }
        }
    }

    private final SegmentPool pool;
    private final @Nullable ByteBuffer[] gathered = new ByteBuffer[MAX_GATHER];

    NioTransfers(SegmentPool pool) {
        this.pool = pool;
    }

    @Override
    public @Nullable RawSocket accept(RawSocket listening) throws IOException {
        NioSocket socket = (NioSocket) listening;
        try {
            SocketChannel accepted = ((ServerSocketChannel) socket.channel).accept();
            return accepted == null ? null : NioSocket.of(accepted, socket.family);
        } catch (InvalidPathException e) {
            // The JDK has taken the connection and lost it. The selector reports any others again.
            SocketFaults.log(
                    "The JDK lost a connection to " + socket.localAddress() + " and its descriptor, because it cannot"
                            + " encode the name that the peer is bound to; " + NioSocket.ENCODING_REMEDY,
                    e);
            return null;
        } catch (IOException e) {
            throw socket.failure("accept on", e);
        }
    }

    @Override
    public int receive(RawSocket stream, Segment into) throws IOException {
        NioSocket socket = (NioSocket) stream;
        try {
            int count = socket.stream().read(into.roomView());
            into.tail += Math.max(count, 0);
            return count;
        } catch (IOException e) {
            throw socket.failure("receive from", e);
        }
    }

    @Override
    public long send(RawSocket stream, Segment first, long bytes) throws IOException {
        NioSocket socket = (NioSocket) stream;
        try {
            return bytes <= first.length()
                    ? socket.stream().write(first.bytesView((int) bytes))
                    : gather(socket.stream(), first, bytes);
        } catch (IOException e) {
            throw socket.failure("send to", e);
        }
    }

    private long gather(SocketChannel channel, Segment first, long bytes) throws IOException {
        int count = 0;
        long left = bytes;
        for (Segment segment = first; segment != null && left > 0 && count < MAX_GATHER; segment = segment.next) {
            int length = (int) Math.min(segment.length(), left);
            gathered[count++] = segment.bytesView(length);
            left -= length;
        }
        try {
            return channel.write(gathered, 0, count);
        } finally {
            Arrays.fill(gathered, 0, count, null);
        }
    }

    @Override
    public @Nullable IOException takeFailure(RawSocket stream) {
        return ((NioSocket) stream).takeFailure();
    }

    @Override
    public long undeliveredBytes(RawSocket stream) {
        return StreamSocket.UNKNOWN;
    }

    @Override
    public OpenFile openFile(Path path) throws IOException {
        Arguments.checkSendable(path);
        NioPoller.clearInterrupt();
        FileChannel channel = FileChannel.open(path);
        try {
            return new NioFile(path, channel, channel.size());
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public long sendFile(RawSocket stream, OpenFile file, long position, long bytes) throws IOException {
        NioSocket socket = (NioSocket) stream;
        NioFile source = (NioFile) file;
        NioPoller.clearInterrupt();
        try {
            long sent = source.channel.transferTo(position, Math.min(bytes, MAX_FILE_CHUNK), socket.stream());
            // The JDK returns 0 both for a full socket and at the end of the file.
            if (sent > 0 || position < source.channel.size()) {
                return sent;
            }
        } catch (IOException e) {
            throw socket.failure("send to", e);
        }
        throw Failures.fileEnded(source.path, position);
    }

    @Override
    public boolean receivePackets(RawSocket raw, int limit, List<Arrival> into) throws IOException {
        NioDatagrams socket = (NioDatagrams) raw;
        // The JDK cuts a datagram silently, so room for one more byte is what shows that it was too long.
        Segment segment = pool.take(limit + 1L);
        try {
            ByteBuffer room = segment.roomView();
            room.limit(room.position() + limit + 1);
            InetSocketAddress sender = socket.receive(room);
            if (sender != null && socket.isWanted(sender)) {
                int length = room.position() - segment.tail;
                into.add(new Arrival(
                        Bytes.copyOf(segment.bytesView(Math.min(length, limit))), sender, length > limit, null));
            }
            return sender != null;
        } finally {
            segment.release();
        }
    }

    // One at a time: an error such as a closed port is reported only once, and must not be lost behind a count.
    @Override
    public int sendPackets(RawSocket raw, List<Packet> packets) throws IOException {
        NioDatagrams socket = (NioDatagrams) raw;
        Packet packet = packets.getFirst();
        int size = packet.payload().size();
        if (size > MAX_DATAGRAM) {
            Object target = packet.target() == null ? socket.remoteAddress() : packet.target();
            throw new SocketException(Failures.message("send to", target, "Message too long"));
        }
        // Given heap memory, the JDK would copy it to a direct buffer that the thread then keeps.
        Segment segment = pool.take(size);
        try {
            BufferAccess.get().put(packet.payload(), segment.roomView());
            return socket.send(segment.bytesView(size), packet.target()) ? 1 : 0;
        } finally {
            segment.release();
        }
    }

    @Override
    public void close() {}
}
