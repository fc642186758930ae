package io.gyre.transport.posix;

import io.gyre.transport.TransportOptions;
import io.gyre.transport.internal.DescriptorQueues;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.SocketRole;
import java.io.IOException;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import org.jspecify.annotations.Nullable;

/**
 * Socket options, with the meanings that the JDK gives them, on the kinds of socket that it allows them on. They are
 * known by name, so that {@code jdk.net}, which loads a library of its own, is not touched unless the user does.
 */
final class NativeOptions {
    private static final int MAX_LINGER_SECONDS = 65_535;

    private static final int LARGEST_UDP4_PAYLOAD = 65_507;
    private static final int LARGEST_UDP6_PAYLOAD = 65_527;

    /** Where the system keeps an option. */
    private record OptionId(Abi level, Abi name) {}

    private NativeOptions() {}

    /** Makes a new socket behave as one of the JDK's. */
    static void setDefaults(PosixSocket socket) throws IOException {
        boolean six = socket.family() == StandardProtocolFamily.INET6;
        if (six) {
            setInt(socket, Abi.IPPROTO_IPV6, Abi.IPV6_V6ONLY, 0);
        }
        if (Abi.SO_NOSIGPIPE.exists()) {
            setInt(socket, Abi.SOL_SOCKET, Abi.SO_NOSIGPIPE, 1);
        }
        if (socket.kind.role() == SocketRole.LISTENING && socket.family() != StandardProtocolFamily.UNIX) {
            setInt(socket, Abi.SOL_SOCKET, Abi.SO_REUSEADDR, 1);
        }
        if (socket.kind.role() == SocketRole.PACKET && !socket.kind.sockets().linuxCalls()) {
            // macOS refuses a datagram that is larger than the send buffer, which starts at 9,216 bytes.
            int largest = six ? LARGEST_UDP6_PAYLOAD : LARGEST_UDP4_PAYLOAD;
            if (getInt(socket, Abi.SOL_SOCKET, Abi.SO_SNDBUF) < largest) {
                setInt(socket, Abi.SOL_SOCKET, Abi.SO_SNDBUF, largest);
            }
        }
        if (socket.kind.role() == SocketRole.PACKET && Platform.IS_LINUX) {
            // Otherwise it receives from every group that any socket on the host has joined. Old kernels refuse.
            trySetInt(socket, Abi.IPPROTO_IP, Abi.IP_MULTICAST_ALL, 0);
            if (six) {
                trySetInt(socket, Abi.IPPROTO_IPV6, Abi.IPV6_MULTICAST_ALL, 0);
            }
        }
    }

    static void set(PosixSocket socket, SocketOption<?> option, Object value) throws IOException {
        if (isPeerCredentials(socket, option)) {
            throw readOnly(option);
        }
        if (isUnixStream(socket) && option.equals(TransportOptions.PASS_DESCRIPTORS)) {
            socket.passDescriptors((Boolean) value);
            return;
        }
        OptionId id = id(socket, option);
        Arguments.checkOption(option, value);
        if (id.name == Abi.SO_INCOMING_NAPI_ID || id.name == Abi.TCP_INFO) {
            throw readOnly(option);
        } else if (id.level == Abi.IPPROTO_UDP) {
            DatagramOffload.of(socket).set(socket, id.name, (Boolean) value);
        } else if (isDontFragment(id)) {
            int mode = ((Boolean) value ? Abi.IP_PMTUDISC_DO : Abi.IP_PMTUDISC_DONT).value;
            setInt(socket, id.level, id.name, mode);
            // IPv6 numbers its modes as IPv4 does, and a dual-stack socket needs both.
            trySetInt(socket, Abi.IPPROTO_IP, Abi.IP_MTU_DISCOVER, mode);
        } else if (value instanceof NetworkInterface via) {
            Multicast.setInterface(socket, via);
        } else if (isLinger(id)) {
            setLinger(socket, id, (Integer) value);
        } else {
            int number = value instanceof Boolean on ? (on ? 1 : 0) : (Integer) value;
            setInt(socket, id.level, id.name, number);
            // Linux applies a dual-stack socket's IPv4 options to its IPv4 traffic.
            if (id.level == Abi.IPPROTO_IPV6 && Platform.IS_LINUX) {
                trySetInt(socket, Abi.IPPROTO_IP, Abi.valueOf(option.name()), number);
            }
        }
    }

    private static SocketException readOnly(SocketOption<?> option) {
        return new SocketException(Failures.message("setting", option.name(), "it can only be read"));
    }

    private static boolean isPeerCredentials(PosixSocket socket, SocketOption<?> option) {
        return option.name().equals("SO_PEERCRED") && isUnixStream(socket);
    }

    private static boolean isUnixStream(PosixSocket socket) {
        return socket.family() == StandardProtocolFamily.UNIX && socket.kind.role() == SocketRole.STREAM;
    }

    private static boolean isDontFragment(OptionId id) {
        return id.name == Abi.IP_MTU_DISCOVER || id.name == Abi.IPV6_MTU_DISCOVER;
    }

    static @Nullable Object get(PosixSocket socket, SocketOption<?> option) throws IOException {
        if (isPeerCredentials(socket, option)) {
            return PeerCredentials.of(socket);
        }
        if (isUnixStream(socket) && option.equals(TransportOptions.PASS_DESCRIPTORS)) {
            return socket.passesDescriptors();
        }
        if (socket.passesDescriptors() && option.equals(DescriptorQueues.OPTION)) {
            return socket.kind.extension;
        }
        OptionId id = id(socket, option);
        if (id.name == Abi.TCP_INFO) {
            return TcpInfos.of(socket);
        }
        if (id.level == Abi.IPPROTO_UDP) {
            return DatagramOffload.of(socket).isOn(id.name);
        }
        if (option.type() == NetworkInterface.class) {
            return Multicast.getInterface(socket);
        }
        if (isLinger(id)) {
            try (Scratch scratch = read(socket, id.level, id.name, Abi.SIZEOF_LINGER.value)) {
                return StructField.L_ONOFF.get(scratch.memory, 0) == 0
                        ? -1
                        : (int) StructField.L_LINGER.get(scratch.memory, 0);
            }
        }
        int number = getInt(socket, id.level, id.name);
        if (option.type() == Boolean.class) {
            return isDontFragment(id) ? number == Abi.IP_PMTUDISC_DO.value : number != 0;
        }
        // Linux doubles a buffer's size for its own bookkeeping, and reports that.
        boolean doubled = Platform.IS_LINUX && (id.name == Abi.SO_SNDBUF || id.name == Abi.SO_RCVBUF);
        return doubled ? number / 2 : number;
    }

    private static OptionId id(PosixSocket socket, SocketOption<?> option) {
        SocketRole role = socket.kind.role();
        boolean inet = socket.family() != StandardProtocolFamily.UNIX;
        boolean six = socket.family() == StandardProtocolFamily.INET6;
        boolean tcp = inet && role != SocketRole.PACKET;
        boolean connection = inet && role == SocketRole.STREAM;
        boolean udp = role == SocketRole.PACKET;
        Abi ip = six ? Abi.IPPROTO_IPV6 : Abi.IPPROTO_IP;
        OptionId id = switch (option.name()) {
            case "SO_RCVBUF" -> when(true, Abi.SOL_SOCKET, Abi.SO_RCVBUF);
            case "SO_SNDBUF" -> when(role != SocketRole.LISTENING, Abi.SOL_SOCKET, Abi.SO_SNDBUF);
            case "SO_REUSEADDR" -> when(inet, Abi.SOL_SOCKET, Abi.SO_REUSEADDR);
            case "SO_REUSEPORT" -> when(inet, Abi.SOL_SOCKET, Abi.SO_REUSEPORT);
            case "SO_KEEPALIVE" -> when(connection, Abi.SOL_SOCKET, Abi.SO_KEEPALIVE);
            case "SO_BROADCAST" -> when(udp, Abi.SOL_SOCKET, Abi.SO_BROADCAST);
            case "SO_LINGER" ->
                when(role == SocketRole.STREAM, Abi.SOL_SOCKET, either(Abi.SO_LINGER, Abi.SO_LINGER_SEC));
            case "SO_INCOMING_NAPI_ID" -> when(inet, Abi.SOL_SOCKET, Abi.SO_INCOMING_NAPI_ID);
            case "TCP_NODELAY" -> when(connection, Abi.IPPROTO_TCP, Abi.TCP_NODELAY);
            case "TCP_QUICKACK" -> when(tcp, Abi.IPPROTO_TCP, Abi.TCP_QUICKACK);
            case "TCP_KEEPIDLE" -> when(tcp, Abi.IPPROTO_TCP, either(Abi.TCP_KEEPIDLE, Abi.TCP_KEEPALIVE));
            case "TCP_KEEPINTERVAL" -> when(tcp, Abi.IPPROTO_TCP, Abi.TCP_KEEPINTVL);
            case "TCP_KEEPCOUNT" -> when(tcp, Abi.IPPROTO_TCP, Abi.TCP_KEEPCNT);
            case "TCP_USER_TIMEOUT" -> when(tcp, Abi.IPPROTO_TCP, Abi.TCP_USER_TIMEOUT);
            case "TCP_FASTOPEN" -> when(inet && role == SocketRole.LISTENING, Abi.IPPROTO_TCP, Abi.TCP_FASTOPEN);
            case "TCP_FASTOPEN_CONNECT" -> when(connection, Abi.IPPROTO_TCP, Abi.TCP_FASTOPEN_CONNECT);
            case "TCP_NOTSENT_LOWAT" -> when(connection, Abi.IPPROTO_TCP, Abi.TCP_NOTSENT_LOWAT);
            case "TCP_INFO" -> when(connection, Abi.IPPROTO_TCP, Abi.TCP_INFO);
            case "UDP_GSO" -> when(udp, Abi.IPPROTO_UDP, Abi.UDP_SEGMENT);
            case "UDP_GRO" -> when(udp, Abi.IPPROTO_UDP, Abi.UDP_GRO);
            case "IP_TOS" -> when(connection || udp, ip, six ? Abi.IPV6_TCLASS : Abi.IP_TOS);
            case "IP_DONTFRAGMENT" -> when(udp, ip, six ? Abi.IPV6_MTU_DISCOVER : Abi.IP_MTU_DISCOVER);
            case "IP_MULTICAST_IF" -> when(udp, ip, six ? Abi.IPV6_MULTICAST_IF : Abi.IP_MULTICAST_IF);
            case "IP_MULTICAST_TTL" -> when(udp, ip, six ? Abi.IPV6_MULTICAST_HOPS : Abi.IP_MULTICAST_TTL);
            case "IP_MULTICAST_LOOP" -> when(udp, ip, six ? Abi.IPV6_MULTICAST_LOOP : Abi.IP_MULTICAST_LOOP);
            default -> null;
        };
        if (id == null) {
            throw Failures.unsupported(option, socket.kind.sockets().transport());
        }
        return id;
    }

    private static @Nullable OptionId when(boolean applies, Abi level, Abi name) {
        return applies && name.exists() ? new OptionId(level, name) : null;
    }

    private static Abi either(Abi linux, Abi darwin) {
        return linux.exists() ? linux : darwin;
    }

    private static boolean isLinger(OptionId id) {
        return id.name == Abi.SO_LINGER || id.name == Abi.SO_LINGER_SEC;
    }

    private static void setLinger(PosixSocket socket, OptionId id, int seconds) throws IOException {
        try (Scratch scratch = new Scratch(Abi.SIZEOF_LINGER.value)) {
            StructField.L_ONOFF.put(scratch.memory, 0, seconds < 0 ? 0 : 1);
            StructField.L_LINGER.put(scratch.memory, 0, Math.clamp(seconds, 0, MAX_LINGER_SECONDS));
            check(write(socket, id.level, id.name, scratch, Abi.SIZEOF_LINGER.value), "setting", id.name);
            socket.lingers = seconds > 0;
        }
    }

    static void setInt(PosixSocket socket, Abi level, Abi name, int value) throws IOException {
        check(trySetInt(socket, level, name, value), "setting", name);
    }

    static int trySetInt(PosixSocket socket, Abi level, Abi name, int value) throws IOException {
        try (Scratch scratch = new Scratch(Integer.BYTES)) {
            scratch.memory.putInt(0, value);
            return write(socket, level, name, scratch, Integer.BYTES);
        }
    }

    /** Sets an option to the first bytes of the scratch memory. */
    static int write(PosixSocket socket, Abi level, Abi name, Scratch value, int bytes) throws IOException {
        return value.call(Libc.SETSOCKOPT, socket.openFd(), level.value, name.value, value.address, bytes, 0);
    }

    static int getInt(PosixSocket socket, Abi level, Abi name) throws IOException {
        try (Scratch scratch = read(socket, level, name, Integer.BYTES)) {
            return scratch.memory.getInt(0);
        }
    }

    /** Returns memory that starts with the option's value, for the caller to close. */
    static Scratch read(PosixSocket socket, Abi level, Abi name, int bytes) throws IOException {
        int fd = socket.openFd();
        Scratch scratch = new Scratch(bytes + Integer.BYTES);
        scratch.memory.putInt(bytes, bytes);
        int result =
                scratch.call(Libc.GETSOCKOPT, fd, level.value, name.value, scratch.address, scratch.address + bytes, 0);
        if (result < 0) {
            scratch.close();
            throw Errno.exception(result, "reading", name);
        }
        return scratch;
    }

    private static void check(int result, String operation, Abi name) throws IOException {
        if (result < 0) {
            throw Errno.exception(result, operation, name);
        }
    }
}
