package io.gyre.transport.posix;

import static io.gyre.transport.posix.Platform.NONE;

import io.gyre.driver.ConnectionResetException;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.NoBufferSpaceException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.PortUnreachableException;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * Error numbers on Linux and macOS. A call's <i>result</i> is what it returned, or minus its error number, as in an
 * io_uring completion. The texts are here because {@code strerror}'s change with the locale.
 */
public enum Errno {
    EPERM(1, 1, "Operation not permitted"),
    ENOENT(2, 2, "No such file or directory"),
    EINTR(4, 4, "Interrupted system call"),
    EIO(5, 5, "Input/output error"),
    EBADF(9, 9, "Bad file descriptor"),
    EAGAIN(11, 35, "Resource temporarily unavailable"),
    ENOMEM(12, 12, "Cannot allocate memory"),
    EACCES(13, 13, "Permission denied"),
    EFAULT(14, 14, "Bad address"),
    EBUSY(16, 16, "Device or resource busy"),
    EEXIST(17, 17, "File exists"),
    ENODEV(19, 19, "No such device"),
    ENOTDIR(20, 20, "Not a directory"),
    EINVAL(22, 22, "Invalid argument"),
    ENFILE(23, 23, "Too many open files in system"),
    EMFILE(24, 24, "Too many open files"),
    ENOSPC(28, 28, "No space left on device"),
    EROFS(30, 30, "Read-only file system"),
    EPIPE(32, 32, "Broken pipe"),
    ENOSYS(38, 78, "Function not implemented"),
    ELOOP(40, 62, "Too many levels of symbolic links"),
    EBADR(53, NONE, "Invalid request descriptor"),
    ETIME(62, 101, "Timer expired"),
    ENONET(64, NONE, "Machine is not on the network"),
    EPROTO(71, 100, "Protocol error"),
    EBADFD(77, NONE, "File descriptor in bad state"),
    ENOTSOCK(88, 38, "Socket operation on non-socket"),
    EDESTADDRREQ(89, 39, "Destination address required"),
    EMSGSIZE(90, 40, "Message too long"),
    EPROTOTYPE(91, 41, "Protocol wrong type for socket"),
    ENOPROTOOPT(92, 42, "Protocol not available"),
    EPROTONOSUPPORT(93, 43, "Protocol not supported"),
    EOPNOTSUPP(95, 102, "Operation not supported"),
    EAFNOSUPPORT(97, 47, "Address family not supported by protocol"),
    EADDRINUSE(98, 48, "Address already in use"),
    EADDRNOTAVAIL(99, 49, "Cannot assign requested address"),
    ENETDOWN(100, 50, "Network is down"),
    ENETUNREACH(101, 51, "Network is unreachable"),
    ENETRESET(102, 52, "Network dropped connection on reset"),
    ECONNABORTED(103, 53, "Software caused connection abort"),
    ECONNRESET(104, 54, "Connection reset by peer"),
    ENOBUFS(105, 55, NoBufferSpaceException.TEXT),
    EISCONN(106, 56, "Socket is already connected"),
    ENOTCONN(107, 57, "Socket is not connected"),
    ETOOMANYREFS(109, 59, "Too many descriptors are on their way to other processes"),
    ETIMEDOUT(110, 60, "Connection timed out"),
    ECONNREFUSED(111, 61, "Connection refused"),
    EHOSTDOWN(112, 64, "Host is down"),
    EHOSTUNREACH(113, 65, "No route to host"),
    EALREADY(114, 37, "Operation already in progress"),
    EINPROGRESS(115, 36, "Operation now in progress"),
    ECANCELED(125, 89, "Operation canceled");

    /** On this platform. */
    public final int value;

    private final int linux;
    private final int darwin;
    private final String text;

    Errno(int linux, int darwin, String text) {
        this.linux = linux;
        this.darwin = darwin;
        this.text = text;
        value = Platform.CURRENT.choose(linux, linux, darwin);
    }

    int valueOn(Platform platform) {
        return platform.choose(linux, linux, darwin);
    }

    /** Whether a result is this error. */
    public boolean is(long result) {
        return result == -value;
    }

    /** A negative result in words. */
    public static String text(long result) {
        for (Errno errno : values()) {
            if (errno.is(result)) {
                return errno.text;
            }
        }
        return "error number " + -result;
    }

    static boolean isReset(long result) {
        return ECONNRESET.is(result) || EPIPE.is(result);
    }

    /**
     * Whether a failed accept concerns only a connection that died in the backlog, so the next may be tried at once.
     */
    public static boolean isTransientAcceptFailure(long result) {
        return ECONNABORTED.is(result)
                || EINTR.is(result)
                || EPROTO.is(result)
                || ENETDOWN.is(result)
                || ENETUNREACH.is(result)
                || ENONET.is(result)
                || ENOPROTOOPT.is(result)
                || EHOSTDOWN.is(result)
                || EHOSTUNREACH.is(result);
    }

    /**
     * The exception that the JDK would throw for a negative result on a stream or listening socket.
     *
     * @param operation such as {@code "connect to"}, {@code "receive from"}, {@code "send to"} or {@code "accept on"}
     * @param subject usually an address
     */
    public static IOException exception(long result, String operation, @Nullable Object subject) {
        boolean connecting = operation.startsWith("connect");
        // A Unix domain connect has no handshake to wait in.
        String reason = connecting && EAGAIN.is(result) ? Failures.BACKLOG_FULL : text(result);
        String message = Failures.message(operation, subject, reason);
        // The JDK gives these errors this type even in a connect.
        boolean likeBind = EADDRINUSE.is(result) || (connecting && (EADDRNOTAVAIL.is(result) || EACCES.is(result)));
        if (operation.startsWith("bind") || likeBind) {
            return new BindException(message);
        }
        if (connecting && (ECONNREFUSED.is(result) || ETIMEDOUT.is(result) || EAGAIN.is(result))) {
            return new ConnectException(message);
        }
        if (isReset(result)) {
            return new ConnectionResetException(message);
        }
        if (ENOBUFS.is(result)) {
            return new NoBufferSpaceException(message);
        }
        return EHOSTUNREACH.is(result) ? new NoRouteToHostException(message) : new SocketException(message);
    }

    /** The same for sending or receiving a datagram. */
    public static IOException packetException(long result, String operation, @Nullable Object subject) {
        return ECONNREFUSED.is(result)
                ? new PortUnreachableException(Failures.message(operation, subject, "Port unreachable"))
                : exception(result, operation, subject);
    }

    /** Returns a result that is not negative, or throws for a call that concerns no socket. */
    public static int check(int result, String call) throws IOException {
        if (result < 0) {
            throw new IOException(Failures.message(call, null, text(result)));
        }
        return result;
    }
}
