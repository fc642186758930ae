package io.gyre.transport.posix;

import io.gyre.transport.socket.SocketRole;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;

/**
 * Opens one transport's sockets, all non-blocking. Thread-safe.
 *
 * @param transport its name, for messages
 * @param linuxCalls whether to use {@code accept4}, {@code recvmmsg} and the like, or only the calls that macOS has too
 */
public record Sockets(String transport, boolean linuxCalls) {
    public PosixSocket open(ProtocolFamily family, SocketRole role) throws IOException {
        if (role == SocketRole.PACKET && family == StandardProtocolFamily.UNIX) {
            throw new UnsupportedOperationException("the " + transport + " transport has no Unix domain datagrams");
        }
        int type = (role == SocketRole.PACKET ? Abi.SOCK_DGRAM : Abi.SOCK_STREAM).value;
        try (Scratch scratch = new Scratch(0)) {
            int fd = scratch.call(Libc.SOCKET, domain(family).value, type | creationFlags(), 0);
            if (fd < 0) {
                throw Errno.exception(fd, "opening a socket of family", family);
            }
            PosixSocket socket = new PosixSocket(fd, new SocketKind(this, family, role));
            try {
                int result = applyCreationFlags(scratch, fd);
                if (result < 0) {
                    throw Errno.exception(result, "opening a socket of family", family);
                }
                NativeOptions.setDefaults(socket);
                return socket;
            } catch (Throwable e) {
                socket.close();
                throw e;
            }
        }
    }

    /** A socket on a copy of a descriptor, which must be ready for its role. */
    public PosixSocket copy(int descriptor, SocketRole role) throws IOException {
        return Copies.socket(this, descriptor, role);
    }

    /** The flags for {@code socket} and {@code accept4}. */
    int creationFlags() {
        return linuxCalls ? Abi.SOCK_CLOEXEC.value | Abi.SOCK_NONBLOCK.value : 0;
    }

    /** Where a descriptor cannot be born with its flags, sets them. */
    int applyCreationFlags(Scratch scratch, int fd) {
        if (linuxCalls) {
            return 0;
        }
        int result = scratch.fcntl(fd, Abi.F_SETFD, Abi.FD_CLOEXEC);
        return result < 0 ? result : scratch.fcntl(fd, Abi.F_SETFL, Abi.O_NONBLOCK);
    }

    private static Abi domain(ProtocolFamily family) {
        if (family == StandardProtocolFamily.INET6) {
            return Abi.AF_INET6;
        }
        if (family == StandardProtocolFamily.INET) {
            return Abi.AF_INET;
        }
        if (family == StandardProtocolFamily.UNIX) {
            return Abi.AF_UNIX;
        }
        throw new UnsupportedOperationException("unknown protocol family " + family);
    }

    /** {@code INET6}, unless the kernel lacks it or the JVM was told to use IPv4 alone. */
    public static ProtocolFamily widestFamily() {
        if (Boolean.getBoolean("java.net.preferIPv4Stack")) {
            return StandardProtocolFamily.INET;
        }
        try (Scratch scratch = new Scratch(0)) {
            int fd = scratch.call(Libc.SOCKET, Abi.AF_INET6.value, Abi.SOCK_STREAM.value, 0);
            if (fd >= 0) {
                Scratch.closeDescriptor(fd);
            }
            // A shortage of descriptors says nothing about IPv6.
            return fd >= 0 || Errno.EMFILE.is(fd) || Errno.ENFILE.is(fd)
                    ? StandardProtocolFamily.INET6
                    : StandardProtocolFamily.INET;
        }
    }
}
