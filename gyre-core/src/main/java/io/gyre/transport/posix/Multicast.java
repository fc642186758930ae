package io.gyre.transport.posix;

import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** Group membership through the calls of RFC 3678, which serve both families, and the outgoing interface. */
final class Multicast {
    private static final String OPERATION = "changing membership of";

    private Multicast() {}

    static void changeMembership(
            PosixSocket socket,
            Membership change,
            InetAddress group,
            NetworkInterface via,
            @Nullable InetAddress source)
            throws IOException {
        Arguments.checkMembership(change, group, source);
        // A dual-stack socket joins an IPv4 group at the IPv4 level on Linux, and by its mapped address on macOS.
        ProtocolFamily family =
                group instanceof Inet4Address && Platform.IS_LINUX ? StandardProtocolFamily.INET : socket.family();
        int bytes = (source == null ? Abi.SIZEOF_GROUP_REQ : Abi.SIZEOF_GROUP_SOURCE_REQ).value;
        try (Scratch scratch = new Scratch(bytes)) {
            if (source == null) {
                StructField.GR_INTERFACE.put(scratch.memory, 0, via.getIndex());
                put(scratch, StructField.GR_GROUP, group, family);
            } else {
                StructField.GSR_INTERFACE.put(scratch.memory, 0, via.getIndex());
                put(scratch, StructField.GSR_GROUP, group, family);
                put(scratch, StructField.GSR_SOURCE, source, family);
            }
            Abi level = family == StandardProtocolFamily.INET ? Abi.IPPROTO_IP : Abi.IPPROTO_IPV6;
            int result = NativeOptions.write(socket, level, request(change, source != null), scratch, bytes);
            // As in the JDK, joining twice is harmless.
            if (result < 0 && !(change == Membership.JOIN && Errno.EADDRINUSE.is(result))) {
                throw Errno.exception(result, OPERATION, group.getHostAddress());
            }
        }
    }

    private static void put(Scratch scratch, StructField field, InetAddress address, ProtocolFamily family)
            throws IOException {
        Sockaddr.write(scratch.memory, field.offset, new InetSocketAddress(address, 0), family, OPERATION);
    }

    private static Abi request(Membership change, boolean withSource) {
        return switch (change) {
            case JOIN -> withSource ? Abi.MCAST_JOIN_SOURCE_GROUP : Abi.MCAST_JOIN_GROUP;
            case LEAVE -> withSource ? Abi.MCAST_LEAVE_SOURCE_GROUP : Abi.MCAST_LEAVE_GROUP;
            case BLOCK -> Abi.MCAST_BLOCK_SOURCE;
            case UNBLOCK -> Abi.MCAST_UNBLOCK_SOURCE;
        };
    }

    static void setInterface(PosixSocket socket, NetworkInterface via) throws IOException {
        Integer address = inet4Address(via);
        if (socket.family() == StandardProtocolFamily.INET6) {
            NativeOptions.setInt(socket, Abi.IPPROTO_IPV6, Abi.IPV6_MULTICAST_IF, via.getIndex());
            if (address != null && Platform.IS_LINUX) {
                NativeOptions.trySetInt(socket, Abi.IPPROTO_IP, Abi.IP_MULTICAST_IF, address);
            }
        } else if (address != null) {
            NativeOptions.setInt(socket, Abi.IPPROTO_IP, Abi.IP_MULTICAST_IF, address);
        } else {
            throw new SocketException(
                    Failures.message("setting", Abi.IP_MULTICAST_IF, via.getName() + " has no IPv4 address"));
        }
    }

    /** The interface's first IPv4 address, as an {@code in_addr}. */
    private static @Nullable Integer inet4Address(NetworkInterface via) {
        for (InetAddress address : Collections.list(via.getInetAddresses())) {
            if (address instanceof Inet4Address) {
                return ByteBuffer.wrap(address.getAddress())
                        .order(ByteOrder.nativeOrder())
                        .getInt();
            }
        }
        return null;
    }

    /** Null while the system chooses. */
    static @Nullable NetworkInterface getInterface(PosixSocket socket) throws IOException {
        if (socket.family() == StandardProtocolFamily.INET6) {
            int index = NativeOptions.getInt(socket, Abi.IPPROTO_IPV6, Abi.IPV6_MULTICAST_IF);
            return index == 0 ? null : NetworkInterface.getByIndex(index);
        }
        int address = NativeOptions.getInt(socket, Abi.IPPROTO_IP, Abi.IP_MULTICAST_IF);
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.nativeOrder())
                .putInt(address);
        return address == 0 ? null : NetworkInterface.getByInetAddress(InetAddress.getByAddress(bytes.array()));
    }
}
