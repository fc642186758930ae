package io.gyre.transport.posix;

import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.SocketRole;
import java.io.IOException;
import java.net.SocketException;
import java.net.StandardProtocolFamily;

/** Copies descriptors, and makes sockets of the copies. Thread-safe. */
public final class Copies {
    /** A copy never takes the place of a standard stream that happens to be closed. */
    private static final int LOWEST_NUMBER = 3;

    private Copies() {}

    /** Returns the number of a copy, which no child process inherits. */
    public static int descriptor(int number) throws IOException {
        if (Platform.CURRENT == Platform.OTHER) {
            throw new UnsupportedOperationException("descriptors need Linux or macOS, on x86-64 or aarch64");
        }
        Platform.require(true, "Linux or macOS");
        try (Scratch scratch = new Scratch(0)) {
            return Errno.check(
                    scratch.fcntl(number, Abi.F_DUPFD_CLOEXEC, LOWEST_NUMBER), "copying descriptor " + number);
        }
    }

    public static void close(int copy) {
        Scratch.closeDescriptor(copy);
    }

    /**
     * A non-blocking socket on a copy of a descriptor. One that does not suit the role is refused, and left as it was.
     */
    static PosixSocket socket(Sockets sockets, int number, SocketRole role) throws IOException {
        int fd = descriptor(number);
        try (Scratch scratch = new Scratch(Sockaddr.MAX_BYTES + Integer.BYTES)) {
            PosixSocket socket = new PosixSocket(fd, new SocketKind(sockets, familyOf(scratch, fd, number), role));
            if (!suits(socket, role)) {
                throw Failures.cannotAdopt(number, "it is not " + role.description());
            }
            Errno.check(scratch.fcntl(fd, Abi.F_SETFL, Abi.O_NONBLOCK), "adopting descriptor " + number);
            if (Abi.SO_NOSIGPIPE.exists()) {
                NativeOptions.setInt(socket, Abi.SOL_SOCKET, Abi.SO_NOSIGPIPE, 1);
            }
            if (role == SocketRole.PACKET) {
                DatagramOffload.of(socket).inherit(socket);
            }
            socket.share();
            return socket;
        } catch (Throwable e) {
            close(fd);
            throw e;
        }
    }

    private static StandardProtocolFamily familyOf(Scratch scratch, int fd, int number) throws SocketException {
        scratch.memory.putInt(Sockaddr.MAX_BYTES, Sockaddr.MAX_BYTES);
        int result = scratch.call(Libc.GETSOCKNAME, fd, scratch.address, scratch.address + Sockaddr.MAX_BYTES);
        if (result < 0) {
            throw Failures.cannotAdopt(number, Errno.ENOTSOCK.is(result) ? "it is not a socket" : Errno.text(result));
        }
        long family = StructField.SA_FAMILY.get(scratch.memory, 0);
        if (family == Abi.AF_INET.value) {
            return StandardProtocolFamily.INET;
        }
        if (family == Abi.AF_INET6.value) {
            return StandardProtocolFamily.INET6;
        }
        if (family == Abi.AF_UNIX.value) {
            return StandardProtocolFamily.UNIX;
        }
        throw Failures.cannotAdopt(number, "it is neither an IP nor a Unix domain socket");
    }

    private static boolean suits(PosixSocket socket, SocketRole role) throws IOException {
        Abi type = role == SocketRole.PACKET ? Abi.SOCK_DGRAM : Abi.SOCK_STREAM;
        if (NativeOptions.getInt(socket, Abi.SOL_SOCKET, Abi.SO_TYPE) != type.value || socket.localAddress() == null) {
            return false;
        }
        return switch (role) {
            case PACKET -> socket.family() != StandardProtocolFamily.UNIX;
            case STREAM -> socket.remoteAddress() != null;
            // macOS does not say whether a socket listens. If this one does not, accepting will fail.
            case LISTENING ->
                Platform.IS_LINUX
                        ? NativeOptions.getInt(socket, Abi.SOL_SOCKET, Abi.SO_ACCEPTCONN) != 0
                        : socket.remoteAddress() == null;
        };
    }
}
