package io.gyre.transport.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.AbstractUnixAddress;
import java.io.File;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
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
    /** What fits the system's {@code sun_path} with a final zero. */
    public static final int LONGEST_UNIX_PATH = System.getProperty("os.name").startsWith("Mac") ? 103 : 107;

    private static final int MAX_OCTET = 255;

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
            fits = (address instanceof UnixDomainSocketAddress || address instanceof AbstractUnixAddress)
                    && family == StandardProtocolFamily.UNIX;
        }
        if (!fits) {
            throw new SocketException(
                    Failures.message(operation, address, "a socket of family " + family + " cannot use the address"));
        }
        if (address instanceof UnixDomainSocketAddress unix) {
            checkUnixPath(operation, unix);
        }
    }

    /** How many bytes the system needs for the path, without a final zero. */
    public static int pathLength(UnixDomainSocketAddress address) {
        Path path = address.getPath();
        // Windows names its files in characters, and its sockets in UTF-8.
        return (File.separatorChar == '/' ? PathBytes.of(path) : path.toString().getBytes(UTF_8)).length;
    }

    private static void checkUnixPath(String operation, UnixDomainSocketAddress address) throws SocketException {
        int length = pathLength(address);
        if (length == 0 || length > LONGEST_UNIX_PATH) {
            String reason =
                    length == 0 ? "the path is empty" : "the path is too long: over " + LONGEST_UNIX_PATH + " bytes";
            throw new SocketException(Failures.message(operation, address, reason));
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

    /** Where a datagram socket's connect goes. Linux would take port 0, which the JDK refuses. */
    public static InetSocketAddress packetTarget(InetSocketAddress remote) throws SocketException {
        if (remote.getPort() == 0) {
            throw new SocketException(Failures.message("connect to", remote, "the port is 0"));
        }
        return remote;
    }

    /** Refuses a number that is out of the option's range. A negative {@code SO_LINGER} turns it off. */
    public static void checkOption(SocketOption<?> option, Object value) {
        if (value instanceof Integer number && !option.name().equals("SO_LINGER")) {
            boolean octet = option.name().startsWith("IP_");
            if (number < 0 || (octet && number > MAX_OCTET)) {
                throw new IllegalArgumentException(
                        option.name() + (octet ? " must be 0 to 255, not " : " must not be negative: ") + number);
            }
        }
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
