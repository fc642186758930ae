package io.gyre.transport.socket;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;

/**
 * A stream's connect, as every driver makes it.
 *
 * <p>When nothing listens on a local port in the ephemeral range, the system may give that very port to the connecting
 * socket, and TCP then connects the socket to itself. A client that retries would sooner or later talk to itself, and
 * keep its server from binding. That counts as the refusal that it should have been.
 */
public final class Connects {
    private Connects() {}

    /** As {@link RawSocket#connect}. */
    public static boolean start(RawSocket socket, SocketAddress remote) throws IOException {
        boolean done = socket.connect(remote);
        if (done) {
            refuseSelf(socket, remote);
        }
        return done;
    }

    /** As {@link RawSocket#finishConnect}. */
    public static boolean finish(RawSocket socket, SocketAddress remote) throws IOException {
        boolean done = socket.finishConnect(remote);
        if (done) {
            refuseSelf(socket, remote);
        }
        return done;
    }

    private static void refuseSelf(RawSocket socket, SocketAddress remote) throws IOException {
        if (remote instanceof InetSocketAddress target
                && socket.localAddress() instanceof InetSocketAddress local
                && local.getPort() == target.getPort()
                && local.equals(socket.remoteAddress())) {
            // The close then resets, which frees the port at once.
            socket.setOption(StandardSocketOptions.SO_LINGER, 0);
            throw new ConnectException(Failures.message("connect to", remote, "Connection refused"));
        }
    }
}
