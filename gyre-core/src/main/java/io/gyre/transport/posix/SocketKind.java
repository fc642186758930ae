package io.gyre.transport.posix;

import io.gyre.transport.socket.SocketFile;
import io.gyre.transport.socket.SocketRole;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * What a socket is. On Linux, all that one listening socket accepts share one of these, which keeps each of them small.
 */
final class SocketKind {
    /** A Unix domain listener's. */
    @Nullable
    SocketFile file;

    /**
     * Without Linux's calls a reset takes the peer's address with it, so each connection has its own kind to keep it.
     */
    @Nullable
    SocketAddress peer;

    /** Only in a kind that belongs to one socket. */
    @Nullable
    SocketExtension extension;

    /** Whether the descriptor may have copies. Only in a kind that belongs to one socket. */
    boolean shared;

    private final Sockets sockets;
    private final ProtocolFamily family;
    private final SocketRole role;
    private @Nullable SocketKind accepted;

    SocketKind(Sockets sockets, ProtocolFamily family, SocketRole role) {
        this.sockets = sockets;
        this.family = family;
        this.role = role;
    }

    Sockets sockets() {
        return sockets;
    }

    ProtocolFamily family() {
        return family;
    }

    SocketRole role() {
        return role;
    }

    /** The same kind, for one connection alone. */
    SocketKind own() {
        SocketKind own = new SocketKind(sockets, family, role);
        own.peer = peer;
        own.shared = shared;
        return own;
    }

    /** The kind of the sockets that a listening socket accepts. */
    SocketKind accepted() {
        if (accepted == null) {
            accepted = new SocketKind(sockets, family, SocketRole.STREAM);
        }
        return accepted;
    }
}
