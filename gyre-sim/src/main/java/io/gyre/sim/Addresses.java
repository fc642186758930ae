package io.gyre.sim;

import io.gyre.transport.AbstractUnixAddress;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** How addresses are checked, matched and shown. */
final class Addresses {
    static final InetAddress LOOPBACK = Internet.named("localhost", new byte[] {127, 0, 0, 1});
    static final SocketAddress UNNAMED = UnixDomainSocketAddress.of("");

    private Addresses() {}

    static InetSocketAddress any(ProtocolFamily family) {
        return new InetSocketAddress(
                InetAddress.ofLiteral(family == StandardProtocolFamily.INET ? "0.0.0.0" : "::"), 0);
    }

    static void check(String operation, SocketAddress address, ProtocolFamily family) throws IOException {
        if (address instanceof InetSocketAddress inet && inet.isUnresolved()) {
            throw new UnknownHostException(failed(operation, address, "the address is unresolved"));
        }
        boolean usable = switch (address) {
            case InetSocketAddress inet
            when inet.getAddress() instanceof Inet4Address -> family != StandardProtocolFamily.UNIX;
            case InetSocketAddress _ -> family == StandardProtocolFamily.INET6;
            case UnixDomainSocketAddress _, AbstractUnixAddress _ -> family == StandardProtocolFamily.UNIX;
            default -> false;
        };
        if (!usable) {
            throw new SocketException(
                    failed(operation, address, "a socket of family " + family + " cannot use the address"));
        }
    }

    /** As a destination, the wildcard means loopback. */
    static InetSocketAddress target(InetSocketAddress address) {
        return address.getAddress().isAnyLocalAddress() ? new InetSocketAddress(LOOPBACK, address.getPort()) : address;
    }

    /** The address that a socket's packets to a target carry. */
    static InetSocketAddress source(Host host, InetSocketAddress bound, InetSocketAddress target) {
        if (!bound.getAddress().isAnyLocalAddress()) {
            return bound;
        }
        InetAddress to = target.getAddress();
        return new InetSocketAddress(to.isLoopbackAddress() ? to : host.address(), bound.getPort());
    }

    /** Whether a socket bound to one address gets what is sent to another. */
    static boolean covers(SocketAddress bound, SocketAddress target) {
        if (bound instanceof InetSocketAddress ours
                && target instanceof InetSocketAddress theirs
                && ours.getAddress().isAnyLocalAddress()) {
            return ours.getPort() == theirs.getPort()
                    && (theirs.getAddress() instanceof Inet4Address || !(ours.getAddress() instanceof Inet4Address));
        }
        return bound.equals(target);
    }

    static String show(@Nullable SocketAddress address) {
        if (address instanceof InetSocketAddress inet) {
            if (!inet.isUnresolved() && inet.getAddress().isAnyLocalAddress()) {
                return "*:" + inet.getPort();
            }
            String host = inet.getHostString();
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
        }
        return address == null || address.equals(UNNAMED) ? "(unnamed)" : address.toString();
    }

    /** A failure's message, worded as the real transports word it. */
    static String failed(String operation, @Nullable SocketAddress address, String reason) {
        return operation + " " + show(address) + " failed: " + reason;
    }
}
