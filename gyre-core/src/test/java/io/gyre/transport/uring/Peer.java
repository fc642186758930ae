package io.gyre.transport.uring;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** The far end of a connection, on the JDK's sockets. It sends and expects {@link Numbered} bytes. */
final class Peer implements AutoCloseable {
    final SocketChannel channel;
    long sent;
    long received;
    boolean ended;

    private final ByteBuffer input = ByteBuffer.allocate(16 * 1024);

    Peer(SocketAddress server) throws IOException {
        channel = SocketChannel.open(server);
        channel.configureBlocking(false);
    }

    /** Sends as much of this as fits, and returns how much that was. */
    int send(int bytes) {
        try {
            int count = channel.write(Numbered.range(sent, bytes));
            sent += count;
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Checks all that has arrived, and returns the total so far. */
    long receive() {
        try {
            int count;
            while ((count = channel.read(input.clear())) > 0) {
                received = Numbered.verify(received, input.flip());
            }
            ended = count < 0;
            return received;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Receives, and returns whether the other side has ended its output. */
    boolean seesTheEnd() {
        receive();
        return ended;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
