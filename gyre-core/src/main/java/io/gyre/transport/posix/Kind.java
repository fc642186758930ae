package io.gyre.transport.posix;

import io.gyre.transport.socket.Role;
import io.gyre.transport.socket.SocketFile;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** What a socket is. On Linux, all that one listening socket accepts share one of these, which keeps each of them small. */
final class Kind {
    /** A Unix domain listener's. */
    @Nullable
    SocketFile file;

    /** Without Linux's calls a reset takes the peer's address with it, so each connection has its own kind to keep it. */
    @Nullable
    SocketAddress peer;

    private final Sockets sockets;
    private final ProtocolFamily family;
    private final Role role;
    private @Nullable Kind accepted;

    Kind(Sockets sockets, ProtocolFamily family, Role role) {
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

    Role role() {
        return role;
    }

    /** The kind of the sockets that a listening socket accepts. */
    Kind accepted() {
        if (accepted == null) {
            accepted = new Kind(sockets, family, Role.STREAM);
        }
        return accepted;
    }
}
