package io.gyre.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Parses the PROXY protocol's headers as strictly as its specification asks. It never looks up a name. */
final class ProxyHeaders {
    private static final Bytes TEXT_SIGNATURE = Bytes.of("PROXY ");
    private static final int LONGEST_LINE = 107;
    private static final Pattern PORT = Pattern.compile("0|[1-9][0-9]{0,4}");
    private static final Pattern IPV4 = Pattern.compile("(0|[1-9][0-9]{0,2})(\\.(0|[1-9][0-9]{0,2})){3}");
    private static final Pattern IPV6 = Pattern.compile("[0-9a-fA-F:.]+");

    private static final Bytes BINARY_SIGNATURE = Bytes.of("\r\n\r\n\0\r\nQUIT\n");
    private static final int FIXED_BYTES = 16;
    private static final int LOCAL = 0x20;
    private static final int RELAYED = 0x21;
    private static final int UNSPECIFIED = 0;
    private static final int INET = 1;
    private static final int UNIX = 3;
    private static final int DATAGRAM = 2;
    private static final int PATH_BYTES = 108;
    private static final int FIELD_HEAD_BYTES = 3;
    private static final int CHECKSUM = 3;
    private static final int PADDING = 4;

    private ProxyHeaders() {}

    /** Takes a whole header, or takes nothing and returns null. What cannot become a header is refused at once. */
    static @Nullable ProxyHeader read(Buffer in) throws ProtocolException {
        if (mayStartWith(in, TEXT_SIGNATURE)) {
            return readText(in);
        }
        if (mayStartWith(in, BINARY_SIGNATURE)) {
            return readBinary(in);
        }
        throw new ProtocolException("the connection does not start with a PROXY protocol header, but with "
                + in.getBytes(0, Math.min(in.size(), FIXED_BYTES)));
    }

    private static boolean mayStartWith(Buffer in, Bytes signature) {
        int length = Math.min(in.size(), signature.size());
        return in.getBytes(0, length).equals(signature.slice(0, length));
    }

    private static @Nullable ProxyHeader readText(Buffer in) throws ProtocolException {
        int lineFeedAt = in.indexOf((byte) '\n');
        if ((lineFeedAt < 0 ? in.size() : lineFeedAt) >= LONGEST_LINE) {
            throw bad("does not end within " + LONGEST_LINE + " bytes");
        }
        if (lineFeedAt < 0) {
            return null;
        }
        if (in.getByte(lineFeedAt - 1) != '\r') {
            throw bad("ends in LF without CR");
        }
        String line = in.readString(lineFeedAt + 1, ISO_8859_1).substring(0, lineFeedAt - 1);
        String[] words = line.split(" ", -1);
        if (words[1].equals("UNKNOWN")) {
            return new ProxyHeader(1, null, null, List.of());
        }
        boolean v4 = words[1].equals("TCP4");
        if (words.length != 6 || !(v4 || words[1].equals("TCP6"))) {
            throw bad("is not TCP4 or TCP6 with two addresses and two ports: " + Dump.of(line));
        }
        return new ProxyHeader(1, address(v4, words[2], words[4]), address(v4, words[3], words[5]), List.of());
    }

    private static InetSocketAddress address(boolean v4, String host, String port) throws ProtocolException {
        try {
            // The JDK alone would also take short forms, leading zeros, brackets and the names of interfaces.
            if ((v4 ? IPV4 : IPV6).matcher(host).matches() && PORT.matcher(port).matches()) {
                InetAddress literal = v4 ? Inet4Address.ofLiteral(host) : Inet6Address.ofLiteral(host);
                return new InetSocketAddress(literal, Integer.parseInt(port));
            }
        } catch (IllegalArgumentException _) {
            // The form is right but a number is out of range, which gets the same error.
        }
        throw bad("has " + Dump.of(host + " " + port) + " for an " + (v4 ? "IPv4" : "IPv6") + " address and port");
    }

    private static @Nullable ProxyHeader readBinary(Buffer in) throws ProtocolException {
        if (in.size() < FIXED_BYTES) {
            return null;
        }
        int command = in.getByte(12) & 0xff;
        int family = (in.getByte(13) & 0xff) >>> 4;
        int protocol = in.getByte(13) & 0x0f;
        if (command != LOCAL && command != RELAYED) {
            throw bad("has the unknown version and command 0x" + Integer.toHexString(command));
        }
        if (command == RELAYED && (family > UNIX || protocol > DATAGRAM)) {
            throw bad("has the unknown family and protocol 0x" + Integer.toHexString(family << 4 | protocol));
        }
        int length = FIXED_BYTES + (int) in.getUnsigned(14, Short.BYTES);
        if (in.size() < length) {
            return null;
        }
        byte[] bytes = new byte[length];
        in.read(bytes, 0, length);
        if (command == LOCAL || family == UNSPECIFIED || protocol == UNSPECIFIED) {
            return new ProxyHeader(2, null, null, List.of());
        }
        return relayed(family, ByteBuffer.wrap(bytes).position(FIXED_BYTES));
    }

    private static ProxyHeader relayed(int family, ByteBuffer header) throws ProtocolException {
        int width = family == UNIX ? PATH_BYTES : family == INET ? 4 : 16;
        Bytes from = take(header, width, "its addresses");
        Bytes to = take(header, width, "its addresses");
        if (family == UNIX) {
            return new ProxyHeader(2, path(from), path(to), fields(header));
        }
        ByteBuffer ports = take(header, 2 * Short.BYTES, "its ports").asByteBuffer();
        return new ProxyHeader(2, inet(from, ports.getChar()), inet(to, ports.getChar()), fields(header));
    }

    private static SocketAddress inet(Bytes address, int port) {
        try {
            return new InetSocketAddress(InetAddress.getByAddress(address.toByteArray()), port);
        } catch (UnknownHostException e) {
            throw new AssertionError("4 or 16 bytes are always an address", e);
        }
    }

    private static SocketAddress path(Bytes padded) throws ProtocolException {
        int length = 0;
        while (length < padded.size() && padded.getByte(length) != 0) {
            length++;
        }
        try {
            return UnixDomainSocketAddress.of(padded.slice(0, length).toString(UTF_8));
        } catch (IllegalArgumentException _) {
            throw bad("has a socket path that is not valid here: " + padded.slice(0, length));
        }
    }

    private static List<ProxyHeader.Field> fields(ByteBuffer header) throws ProtocolException {
        List<ProxyHeader.Field> fields = new ArrayList<>();
        boolean verified = false;
        while (header.hasRemaining()) {
            ByteBuffer head = take(header, FIELD_HEAD_BYTES, "a field").asByteBuffer();
            int type = head.get() & 0xff;
            Bytes value = take(header, head.getChar(), "a field");
            if (type == CHECKSUM) {
                if (verified || value.size() != Integer.BYTES) {
                    throw bad("must have at most one checksum, of 4 bytes");
                }
                verify(header, header.position() - Integer.BYTES);
                verified = true;
            }
            if (type != PADDING) {
                fields.add(new ProxyHeader.Field(type, value));
            }
        }
        return fields;
    }

    private static void verify(ByteBuffer header, int checksumAt) throws ProtocolException {
        // The sum covers the whole header, with zeros in its own place.
        CRC32C sum = new CRC32C();
        sum.update(ByteBuffer.allocate(header.limit())
                .put(0, header, 0, header.limit())
                .putInt(checksumAt, 0));
        if ((int) sum.getValue() != header.getInt(checksumAt)) {
            throw bad("does not match its checksum");
        }
    }

    private static Bytes take(ByteBuffer header, int length, String what) throws ProtocolException {
        if (header.remaining() < length) {
            throw bad("ends inside " + what);
        }
        int start = header.position();
        header.position(start + length);
        return Bytes.copyOf(header.slice(start, length));
    }

    private static ProtocolException bad(String fault) {
        return new ProtocolException("the PROXY protocol header " + fault);
    }
}
