package io.gyre.tls;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/**
 * One value in DER, the encoding of keys and certificates, for the few structures that the JDK has no public API for.
 */
final class Der {
    static final int INTEGER = 0x02;
    static final int BIT_STRING = 0x03;
    static final int OCTET_STRING = 0x04;
    static final int OID = 0x06;
    static final int UTF8_STRING = 0x0C;
    static final int UTC_TIME = 0x17;
    static final int GENERALIZED_TIME = 0x18;
    static final int BMP_STRING = 0x1E;
    static final int SEQUENCE = 0x30;
    static final int SET = 0x31;

    /** Add a field's number to this for the tag of a field that holds other values. */
    static final int CONSTRUCTED_FIELD = 0xA0;

    /** Add a field's number to this for the tag of a field that holds bytes. */
    static final int PRIMITIVE_FIELD = 0x80;

    private static final int HIGH_BIT = 0x80;
    private static final int LOW_BITS = 0x7F;
    private static final int MAX_LENGTH_BYTES = 3;

    private final int tag;
    private final byte[] content;

    Der(int tag, byte[] content) {
        this.tag = tag;
        this.content = content;
    }

    static Der of(int tag, Der... children) {
        var content = new ByteArrayOutputStream();
        for (Der child : children) {
            content.writeBytes(child.encoded());
        }
        return new Der(tag, content.toByteArray());
    }

    static Der sequence(Der... children) {
        return of(SEQUENCE, children);
    }

    static Der integer(BigInteger value) {
        return new Der(INTEGER, value.toByteArray());
    }

    /** Reads the values that follow one another in these bytes. */
    static List<Der> readAll(byte[] bytes) throws IOException {
        List<Der> values = new ArrayList<>();
        for (int at = 0; at < bytes.length; ) {
            require(bytes.length - at >= 2);
            int tag = Byte.toUnsignedInt(bytes[at++]);
            int length = Byte.toUnsignedInt(bytes[at++]);
            if (length >= HIGH_BIT) {
                int lengthBytes = length & LOW_BITS;
                require(lengthBytes > 0 && lengthBytes <= Math.min(MAX_LENGTH_BYTES, bytes.length - at));
                length = new BigInteger(1, bytes, at, lengthBytes).intValue();
                at += lengthBytes;
            }
            require(length <= bytes.length - at);
            values.add(new Der(tag, Arrays.copyOfRange(bytes, at, at + length)));
            at += length;
        }
        return values;
    }

    static Der read(byte[] bytes) throws IOException {
        return new Der(SEQUENCE, bytes).child(0);
    }

    int tag() {
        return tag;
    }

    byte[] content() {
        return content;
    }

    List<Der> children() throws IOException {
        return readAll(content);
    }

    Der child(int index) throws IOException {
        List<Der> children = children();
        require(index < children.size());
        return children.get(index);
    }

    int asPositiveInt() throws IOException {
        require(tag == INTEGER && content.length > 0 && content.length <= Integer.BYTES);
        int value = new BigInteger(content).intValue();
        require(value > 0);
        return value;
    }

    /** Returns an object identifier in its usual form, such as 2.5.4.3. */
    String asOid() throws IOException {
        require(tag == OID);
        var dotted = new StringJoiner(".");
        long number = 0;
        for (byte digit : content) {
            number = (number << 7) | (digit & LOW_BITS);
            if ((digit & HIGH_BIT) == 0) {
                // The first number holds two arcs, as 40 times the first plus the second.
                long first = Math.min(number / 40, 2);
                dotted.add(dotted.length() == 0 ? first + "." + (number - 40 * first) : Long.toString(number));
                number = 0;
            }
        }
        return dotted.toString();
    }

    byte[] encoded() {
        var out = new ByteArrayOutputStream();
        out.write(tag);
        int length = content.length;
        int lengthBytes = length < HIGH_BIT ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
        out.write(lengthBytes == 0 ? length : HIGH_BIT | lengthBytes);
        for (int index = lengthBytes - 1; index >= 0; index--) {
            out.write(length >> (Byte.SIZE * index));
        }
        out.writeBytes(content);
        return out.toByteArray();
    }

    private static void require(boolean wellFormed) throws IOException {
        if (!wellFormed) {
            throw new IOException("its DER encoding is malformed");
        }
    }
}
