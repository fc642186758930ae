package io.gyre.transport.posix;

import io.gyre.driver.PacketSocket.Destination;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The control messages that carry a datagram's local address: its destination as it arrives, its source as it leaves.
 */
final class PacketInfo {
    /** The room for those of one datagram. A dual-stack socket gets both kinds with an IPv4 datagram. */
    static final int SPACE =
            ControlMessages.space(Abi.SIZEOF_IN_PKTINFO.value) + ControlMessages.space(Abi.SIZEOF_IN6_PKTINFO.value);

    private static final int INET4_BYTES = 4;
    private static final int INET6_BYTES = 16;

    private PacketInfo() {}

    static void request(PosixSocket socket) throws IOException {
        boolean six = socket.family() == StandardProtocolFamily.INET6;
        if (six) {
            NativeOptions.setInt(socket, Abi.IPPROTO_IPV6, Abi.IPV6_RECVPKTINFO, 1);
        }
        // Only IPv4's own message says which address to answer a broadcast from, so a dual-stack socket wants it too.
        if (!six || Platform.IS_LINUX) {
            NativeOptions.setInt(socket, Abi.IPPROTO_IP, Abi.IP_PKTINFO, 1);
        }
    }

    /** The destination among a received header's control messages, if it is there. */
    static @Nullable Destination read(ByteBuffer memory, int header, int control) throws IOException {
        int data = ControlMessages.find(memory, header, control, Abi.IPPROTO_IP, Abi.IP_PKTINFO);
        if (data != ControlMessages.MISSING) {
            InetAddress address = inet4(memory, data + StructField.IPI_ADDR.offset);
            InetAddress local = inet4(memory, data + StructField.IPI_SPEC_DST.offset);
            return local.isAnyLocalAddress() ? answeredFromItself(address) : new Destination(address, local);
        }
        data = ControlMessages.find(memory, header, control, Abi.IPPROTO_IPV6, Abi.IPV6_PKTINFO);
        if (data == ControlMessages.MISSING) {
            return null;
        }
        byte[] bytes = Sockaddr.copy(memory, data + StructField.IPI6_ADDR.offset, INET6_BYTES);
        InetAddress address = InetAddress.getByAddress(bytes);
        if (address instanceof Inet6Address && address.isLinkLocalAddress()) {
            address = Inet6Address.getByAddress(null, bytes, (int) StructField.IPI6_IFINDEX.get(memory, data));
        }
        return answeredFromItself(address);
    }

    private static Destination answeredFromItself(InetAddress address) {
        return new Destination(address, address.isMulticastAddress() ? null : address);
    }

    private static InetAddress inet4(ByteBuffer memory, int at) throws IOException {
        return InetAddress.getByAddress(Sockaddr.copy(memory, at, INET4_BYTES));
    }

    /** Writes the message that sets a source of the target's family, and returns the room that it takes. */
    static int write(ByteBuffer memory, int at, InetAddress source, ProtocolFamily family) {
        if (family == StandardProtocolFamily.INET) {
            int data = ControlMessages.begin(memory, at, Abi.IPPROTO_IP, Abi.IP_PKTINFO, Abi.SIZEOF_IN_PKTINFO.value);
            memory.put(data + StructField.IPI_SPEC_DST.offset, source.getAddress());
            return ControlMessages.space(Abi.SIZEOF_IN_PKTINFO.value);
        }
        int data = ControlMessages.begin(memory, at, Abi.IPPROTO_IPV6, Abi.IPV6_PKTINFO, Abi.SIZEOF_IN6_PKTINFO.value);
        Sockaddr.writeHost6(memory, data + StructField.IPI6_ADDR.offset, source);
        if (source instanceof Inet6Address six && six.isLinkLocalAddress()) {
            StructField.IPI6_IFINDEX.put(memory, data, six.getScopeId());
        }
        return ControlMessages.space(Abi.SIZEOF_IN6_PKTINFO.value);
    }
}
