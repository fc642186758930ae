package io.gyre.examples.common;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** Servers and plain clients on loopback. */
public final class Servers {
    public static final String HOST = "127.0.0.1";

    private Servers() {}

    /** Starts a server that lasts as long as its group, and returns its port. */
    public static <W> int start(EventLoopGroup group, Initializer<Buffer, Buffer, W> pipeline)
            throws IOException, InterruptedException {
        return new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline)
                .bind(HOST, 0)
                .sync()
                .port();
    }

    public static Socket connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.ofLiteral(HOST), port);
        socket.setSoTimeout(60_000);
        return socket;
    }
}
