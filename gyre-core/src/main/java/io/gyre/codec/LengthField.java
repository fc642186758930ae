package io.gyre.codec;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import java.net.ProtocolException;
import java.nio.ByteOrder;

/**
 * Where a frame states its length, and how. Immutable, so any thread may use it.
 *
 * <p>On the wire a frame is {@linkplain #withOffset offset} bytes, the field, and then as many bytes as the field's
 * unsigned value plus the {@linkplain #withAdjustment adjustment}. The message is all of that but the field.
 */
public final class LengthField {
    /** What {@link #widthIn} returns until the whole field has arrived. */
    static final int INCOMPLETE = -1;

    private static final int VARINT = 0;
    private static final int LONGEST_VARINT = 10;
    private static final int LARGEST_OFFSET = 1 << 20;

    private final int width;
    private final boolean littleEndian;
    private final int offset;
    private final int adjustment;

    /** Whether this is the commonest field by far: four big-endian bytes in front, that count what follows. */
    final boolean plainInt;

    private LengthField(int width, boolean littleEndian, int offset, int adjustment) {
        this.width = width;
        this.littleEndian = littleEndian;
        this.offset = offset;
        this.adjustment = adjustment;
        plainInt = width == Integer.BYTES && !littleEndian && offset == 0 && adjustment == 0;
    }

    /** {@return a big-endian field of 1, 2, 3, 4 or 8 bytes} */
    public static LengthField of(int width) {
        return of(width, ByteOrder.BIG_ENDIAN);
    }

    /** {@return a field of 1, 2, 3, 4 or 8 bytes} */
    public static LengthField of(int width, ByteOrder order) {
        if (width < 1 || (width > Integer.BYTES && width != Long.BYTES)) {
            throw new IllegalArgumentException("a length field has 1, 2, 3, 4 or 8 bytes, not " + width);
        }
        return new LengthField(width, requireNonNull(order, "order") == ByteOrder.LITTLE_ENDIAN, 0, 0);
    }

    /** {@return a field of seven bits a byte, the lowest first, as in Protocol Buffers and MQTT} */
    public static LengthField varint() {
        return new LengthField(VARINT, false, 0, 0);
    }

    /** {@return this field after so many other bytes, such as a type, which become the start of the message} */
    public LengthField withOffset(int bytes) {
        if (bytes < 0 || bytes > LARGEST_OFFSET) {
            throw new IllegalArgumentException("an offset must be from 0 to " + LARGEST_OFFSET + ", not " + bytes);
        }
        return new LengthField(width, littleEndian, bytes, adjustment);
    }

    /**
     * {@return this field with a number to add to its value, to give the count of bytes that follow it} That is -4 for
     * four bytes that count themselves, and 2 for a checksum of two bytes that the field leaves out.
     */
    public LengthField withAdjustment(int bytes) {
        return new LengthField(width, littleEndian, offset, bytes);
    }

    @Override
    public String toString() {
        return (width == VARINT ? "a varint" : "a " + width + "-byte") + " length field";
    }

    int offset() {
        return offset;
    }

    /** The width of the first frame's field in an input of this size, or {@link #INCOMPLETE}. */
    int widthIn(Buffer in, int size) throws ProtocolException {
        if (width != VARINT) {
            return size - offset >= width ? width : INCOMPLETE;
        }
        for (int count = 1; count <= size - offset; count++) {
            if (in.getByte(offset + count - 1) >= 0) {
                return count;
            }
            if (count == LONGEST_VARINT) {
                throw new ProtocolException(this + " runs past " + LONGEST_VARINT + " bytes");
            }
        }
        return INCOMPLETE;
    }

    /** How many bytes follow the first frame's field. It is never negative, also with the offset added. */
    long following(Buffer in, int widthIn) throws ProtocolException {
        long value = width == VARINT ? varintAt(in, widthIn) : fixedAt(in);
        long following = value + adjustment;
        if ((value | following | (following + offset)) < 0) {
            throw impossible(value);
        }
        return following;
    }

    /** Writes the field of a message of this size, whose first {@link #offset} bytes are written already. */
    void write(int messageSize, Buffer out) {
        if (plainInt) {
            out.writeInt(messageSize);
        } else {
            writeAny(messageSize, out);
        }
    }

    private void writeAny(int messageSize, Buffer out) {
        long value = (long) messageSize - offset - adjustment;
        if (value < 0 || (width != VARINT && width != Long.BYTES && value >>> (width * 8) != 0)) {
            throw new IllegalArgumentException("a frame of " + messageSize + " bytes does not fit " + this
                    + ", which would have to hold " + value);
        }
        if (width == VARINT) {
            out.writeVarint(value);
        } else if (littleEndian) {
            out.writeUnsignedLe(width, value);
        } else {
            out.writeUnsigned(width, value);
        }
    }

    private long fixedAt(Buffer in) {
        return littleEndian ? in.getUnsignedLe(offset, width) : in.getUnsigned(offset, width);
    }

    private long varintAt(Buffer in, int count) throws ProtocolException {
        if (count == LONGEST_VARINT && in.getByte(offset + count - 1) != 0) {
            throw new ProtocolException(this + " holds more than 63 bits");
        }
        return in.getVarint(offset);
    }

    private ProtocolException impossible(long value) {
        return new ProtocolException(this + " holds " + Long.toUnsignedString(value) + ", which "
                + (adjustment == 0 ? "" : "adjusted by " + adjustment + " ") + "is not a possible length");
    }
}
