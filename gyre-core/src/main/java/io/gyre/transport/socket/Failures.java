package io.gyre.transport.socket;

import java.io.EOFException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.PortUnreachableException;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Gives every transport's failures the same form, as in {@code connect to 127.0.0.1:9 failed: Connection refused}. */
public final class Failures {
    /** Why a Unix domain connect fails with {@code EAGAIN}. */
    public static final String BACKLOG_FULL = "the listener's backlog is full";

    /** Why a second bind fails. */
    public static final String ALREADY_BOUND = "the socket is already bound";

    private Failures() {}

    /**
     * A failure's message.
     *
     * @param operation with the preposition that leads to the subject, if there is one: {@code "send to"}
     * @param subject usually an address
     */
    public static String message(String operation, @Nullable Object subject, @Nullable String reason) {
        StringBuilder text = new StringBuilder(operation);
        if (subject != null) {
            text.append(' ').append(show(subject));
        } else if (operation.endsWith(" to") || operation.endsWith(" from")) {
            text.append(" the peer");
        } else if (operation.endsWith(" on") || operation.endsWith(" of")) {
            text.append(" the socket");
        }
        return text.append(" failed: ").append(reason).toString();
    }

    private static String show(Object subject) {
        if (!(subject instanceof InetSocketAddress address)) {
            return subject.toString();
        }
        String host = address.getHostString();
        boolean literal6 = address.getAddress() instanceof Inet6Address && host.indexOf(':') >= 0;
        return (literal6 ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    /** The same kind of exception as the JDK threw, with the operation and the subject added. */
    public static IOException restate(String operation, @Nullable Object subject, Exception cause) {
        if (cause instanceof ClosedChannelException closed) {
            return closed;
        }
        String reason = cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
        String message = message(operation, subject, reason);
        IOException restated = switch (cause) {
            case BindException _ -> new BindException(message);
            case ConnectException _ -> new ConnectException(message);
            case NoRouteToHostException _ -> new NoRouteToHostException(message);
            case PortUnreachableException _ -> new PortUnreachableException(message);
            case Exception _ when operation.startsWith("bind") -> new BindException(message);
            case Exception _ when reason.contains(NoBufferSpaceException.TEXT) -> new NoBufferSpaceException(message);
            default -> new SocketException(message);
        };
        restated.initCause(cause);
        return restated;
    }

    public static UnsupportedOperationException unsupported(SocketOption<?> option, String transport) {
        return new UnsupportedOperationException(
                "this socket of the " + transport + " transport has no option " + option.name());
    }

    public static SocketException cannotAdopt(int descriptor, String reason) {
        return new SocketException(message("adopting descriptor", descriptor, reason));
    }

    public static EOFException fileEnded(Path path, long position) {
        return new EOFException(message("send of", path, "the file ends at or before byte " + position));
    }
}
