package io.gyre.transport.posix;

import io.gyre.buffer.Bytes;
import io.gyre.transport.AbstractUnixAddress;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.PathBytes;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;

/** Converts between the JDK's socket addresses and C's, in memory of native order. */
public final class Sockaddr {
    /** Room for any address. */
    public static final int MAX_BYTES = Abi.SIZEOF_SOCKADDR_STORAGE.value;

    private static final int MAPPED_PREFIX = 12;

    private Sockaddr() {}

    /**
     * Writes an address as a socket of this family needs it, and returns its length.
     *
     * @param operation for the message, if the socket cannot use the address
     */
    public static int write(ByteBuffer memory, int at, SocketAddress address, ProtocolFamily family, String operation)
            throws IOException {
        Arguments.checkAddress(operation, address, family);
        if (address instanceof InetSocketAddress inet) {
            return family == StandardProtocolFamily.INET
                    ? writeInet4(memory, at, inet.getAddress(), inet.getPort())
                    : writeInet6(memory, at, inet.getAddress(), inet.getPort());
        }
        if (address instanceof AbstractUnixAddress named) {
            return writeAbstract(memory, at, named, operation);
        }
        byte[] path = PathBytes.of(((UnixDomainSocketAddress) address).getPath());
        int length = begin(memory, at, Abi.AF_UNIX, Abi.SIZEOF_SOCKADDR_UN);
        memory.put(at + StructField.SUN_PATH.offset, path);
        return length;
    }

    /** The length is part of such an address: zeros behind the name would make it another. */
    private static int writeAbstract(ByteBuffer memory, int at, AbstractUnixAddress address, String operation)
            throws SocketException {
        if (!Platform.IS_LINUX) {
            throw new SocketException(Failures.message(operation, address, "only Linux has abstract addresses"));
        }
        byte[] name = address.name().toByteArray();
        begin(memory, at, Abi.AF_UNIX, Abi.SIZEOF_SOCKADDR_UN);
        memory.put(at + StructField.SUN_PATH.offset + 1, name);
        return StructField.SUN_PATH.offset + 1 + name.length;
    }

    private static int writeInet4(ByteBuffer memory, int at, InetAddress host, int port) {
        int length = begin(memory, at, Abi.AF_INET, Abi.SIZEOF_SOCKADDR_IN);
        StructField.SIN_PORT.put(memory, at, Short.reverseBytes((short) port));
        memory.put(at + StructField.SIN_ADDR.offset, host.getAddress());
        return length;
    }

    private static int writeInet6(ByteBuffer memory, int at, InetAddress host, int port) {
        int length = begin(memory, at, Abi.AF_INET6, Abi.SIZEOF_SOCKADDR_IN6);
        StructField.SIN6_PORT.put(memory, at, Short.reverseBytes((short) port));
        writeHost6(memory, at + StructField.SIN6_ADDR.offset, host);
        if (host instanceof Inet6Address six) {
            StructField.SIN6_SCOPE_ID.put(memory, at, six.getScopeId());
        }
        return length;
    }

    /** Writes an {@code in6_addr} over zeros. */
    static void writeHost6(ByteBuffer memory, int at, InetAddress host) {
        if (host instanceof Inet6Address) {
            memory.put(at, host.getAddress());
        } else if (!host.isAnyLocalAddress()) {
            // As ::ffff:a.b.c.d. The IPv4 wildcard stays all zeros, and so stands for both families, as in the JDK.
            memory.putShort(at + MAPPED_PREFIX - Short.BYTES, (short) -1);
            memory.put(at + MAPPED_PREFIX, host.getAddress());
        }
    }

    private static int begin(ByteBuffer memory, int at, Abi family, Abi size) {
        Scratch.clear(memory, at, size.value);
        if (StructField.SA_LEN.offset != Platform.NONE) {
            StructField.SA_LEN.put(memory, at, size.value);
        }
        StructField.SA_FAMILY.put(memory, at, family.value);
        return size.value;
    }

    /** Reads an address that the kernel wrote. A mapped IPv4 address comes back as IPv4. */
    public static SocketAddress read(ByteBuffer memory, int at, int length) throws IOException {
        long family = length < StructField.SUN_PATH.offset ? Abi.AF_UNIX.value : StructField.SA_FAMILY.get(memory, at);
        if (family == Abi.AF_INET.value) {
            InetAddress host = InetAddress.getByAddress(copy(memory, at + StructField.SIN_ADDR.offset, 4));
            return new InetSocketAddress(host, port(StructField.SIN_PORT, memory, at));
        }
        if (family == Abi.AF_INET6.value) {
            byte[] bytes = copy(memory, at + StructField.SIN6_ADDR.offset, 16);
            int scope = (int) StructField.SIN6_SCOPE_ID.get(memory, at);
            InetAddress host =
                    scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
            return new InetSocketAddress(host, port(StructField.SIN6_PORT, memory, at));
        }
        int start = at + StructField.SUN_PATH.offset;
        if (Platform.IS_LINUX && at + length > start && memory.get(start) == 0) {
            return AbstractUnixAddress.of(Bytes.copyOf(copy(memory, start + 1, at + length - start - 1)));
        }
        int end = start;
        while (end < at + Math.min(length, MAX_BYTES) && memory.get(end) != 0) {
            end++;
        }
        return UnixDomainSocketAddress.of(PathBytes.toPath(copy(memory, start, end - start)));
    }

    private static int port(StructField field, ByteBuffer memory, int at) {
        return Short.toUnsignedInt(Short.reverseBytes((short) field.get(memory, at)));
    }

    static byte[] copy(ByteBuffer memory, int at, int length) {
        byte[] bytes = new byte[length];
        memory.get(at, bytes);
        return bytes;
    }
}
