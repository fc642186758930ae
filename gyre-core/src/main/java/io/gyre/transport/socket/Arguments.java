package io.gyre.transport.socket;

import io.gyre.driver.PacketSocket.Membership;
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
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.jspecify.annotations.Nullable;

/** Checks that come before the system's, so that every transport refuses the same things in the same words. */
public final class Arguments {
    private Arguments() {}

    /** Refuses an address that is unresolved, or that a socket of this family cannot use. */
    public static void checkAddress(String operation, SocketAddress address, ProtocolFamily family) throws IOException {
        boolean fits;
        if (address instanceof InetSocketAddress inet) {
            if (inet.isUnresolved()) {
                throw new UnknownHostException(Failures.message(operation, address, "the address is unresolved"));
            }
            fits = family == StandardProtocolFamily.INET6
                    || (family == StandardProtocolFamily.INET && inet.getAddress() instanceof Inet4Address);
        } else {
            fits = address instanceof UnixDomainSocketAddress && family == StandardProtocolFamily.UNIX;
        }
        if (!fits) {
            throw new SocketException(
                    Failures.message(operation, address, "a socket of family " + family + " cannot use the address"));
        }
    }

    /** Where a connect goes. The wildcard means loopback: the JDK would look up this host's name, which can block. */
    public static SocketAddress connectTarget(SocketAddress remote, ProtocolFamily family) throws IOException {
        checkAddress("connect to", remote, family);
        if (remote instanceof InetSocketAddress inet && inet.getAddress().isAnyLocalAddress()) {
            String loopback = inet.getAddress() instanceof Inet4Address ? "127.0.0.1" : "::1";
            return new InetSocketAddress(InetAddress.ofLiteral(loopback), inet.getPort());
        }
        return remote;
    }

    public static void checkMembership(Membership change, InetAddress group, @Nullable InetAddress source) {
        if (!group.isMulticastAddress()) {
            throw new IllegalArgumentException(group.getHostAddress() + " is not a multicast address");
        }
        if (source == null) {
            if (change == Membership.BLOCK || change == Membership.UNBLOCK) {
                throw new IllegalArgumentException("blocking and unblocking need a source");
            }
        } else if (source.isMulticastAddress()
                || source.isAnyLocalAddress()
                || (source instanceof Inet4Address) != (group instanceof Inet4Address)) {
            throw new IllegalArgumentException(
                    source.getHostAddress() + " cannot be a source for the group " + group.getHostAddress());
        }
    }

    public static int receiveLimit(int bytes) {
        if (bytes < 1) {
            throw new IllegalArgumentException("the receive limit must be positive, not " + bytes);
        }
        return Math.min(bytes, Transfers.MAX_DATAGRAM);
    }

    /** Refuses what the kernel cannot send from, before opening it: opening a FIFO would block the loop. */
    public static void checkSendable(Path path) throws IOException {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new FileSystemException(path.toString(), null, "not on the default file system");
        }
        if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
            throw new FileSystemException(path.toString(), null, "not a regular file");
        }
    }
}
