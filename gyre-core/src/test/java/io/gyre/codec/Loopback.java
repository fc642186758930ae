package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;

/** A server on a free loopback port, for tests of layers that need a real pipeline. */
final class Loopback implements AutoCloseable {
    static final int PATIENCE_MILLIS = 60_000;

    // No watchdog, as in the contract suite: a busy disk would put its report in a test's output.
    private final EventLoopGroup group =
            EventLoopGroup.builder().threads(1).watchdog(Duration.ZERO).build();

    private final Server server;

    <W> Loopback(Initializer<Buffer, Buffer, W> pipeline) throws IOException, InterruptedException {
        server = new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline)
                .bind("127.0.0.1", 0)
                .sync();
    }

    int port() {
        return server.port();
    }

    Socket connect() throws IOException {
        Socket socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), port());
        socket.setSoTimeout(PATIENCE_MILLIS);
        return socket;
    }

    /** Sends, ends the output, and returns all that comes back. */
    Bytes exchange(Bytes request) throws IOException {
        try (Socket socket = connect()) {
            request.writeTo(socket.getOutputStream());
            socket.shutdownOutput();
            return Bytes.copyOf(socket.getInputStream().readAllBytes());
        }
    }

    @Override
    public void close() {
        group.close();
    }
}
