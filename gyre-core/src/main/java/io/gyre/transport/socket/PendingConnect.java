package io.gyre.transport.socket;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * A stream's connect, until its listener has been told the outcome.
 *
 * @param done whether the outcome is known
 * @param failure why it failed, if it did
 */
public record PendingConnect(
        SocketAddress remote, boolean done, @Nullable IOException failure) {
    public static PendingConnect start(RawSocket socket, SocketAddress remote) {
        try {
            return socket.connect(remote) ? connected(socket, remote) : new PendingConnect(remote, false, null);
        } catch (IOException e) {
            return new PendingConnect(remote, true, e);
        }
    }

    /** Asks the system how far the connect has come. */
    public PendingConnect poll(RawSocket socket) {
        try {
            return socket.finishConnect(remote) ? connected(socket, remote) : this;
        } catch (IOException e) {
            return new PendingConnect(remote, true, e);
        }
    }

    /**
     * When nothing listens on a local port in the ephemeral range, the system may give that very port to the connecting
     * socket, and TCP then connects the socket to itself. A client that retries would sooner or later talk to itself,
     * and keep its server from binding. That counts as the refusal that it should have been.
     */
    private static PendingConnect connected(RawSocket socket, SocketAddress remote) throws IOException {
        if (remote instanceof InetSocketAddress target
                && socket.localAddress() instanceof InetSocketAddress local
                && local.getPort() == target.getPort()
                && local.equals(socket.remoteAddress())) {
            // The close then resets, which frees the port at once.
            socket.setOption(StandardSocketOptions.SO_LINGER, 0);
            throw new ConnectException(Failures.message("connect to", remote, "Connection refused"));
        }
        return new PendingConnect(remote, true, null);
    }
}
