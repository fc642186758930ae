package io.gyre.buffer;

import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Scan;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * What {@link Bytes} and {@link Buffer} share: the ways to look at bytes without taking them. Each of the two says
 * which threads may use it. Numbers are big-endian, unless a method's name ends in {@code Le}. Asking for bytes that
 * are not there throws {@link IndexOutOfBoundsException}.
 *
 * <p>{@link #checksum}, {@link #digest}, {@link #deflate} and {@link #inflate} let the JDK's own implementations read
 * the bytes where they are, and leave them no reference to keep. Any other implementation, or a subclass, gets a copy.
 */
public abstract sealed class ByteSequence permits Buffer, Bytes {
    ByteSequence() {}

    /** The bytes as a chain, for use during the present call only. */
    abstract Chain chain();

    /** {@return the number of bytes} */
    public abstract int size();

    /** {@return whether there are no bytes} */
    public abstract boolean isEmpty();

    /** {@return the byte at an index} */
    public abstract byte getByte(int index);

    /** {@return the two bytes at an index} */
    public abstract short getShort(int index);

    /** {@return the four bytes at an index} */
    public abstract int getInt(int index);

    /** {@return the eight bytes at an index} */
    public abstract long getLong(int index);

    /** {@return a copy of the bytes at an index} */
    public abstract Bytes getBytes(int index, int length);

    /**
     * {@return the bytes at an index as text}
     *
     * @throws MalformedTextException if they are not valid in the charset
     */
    public abstract String getString(int index, int length, Charset charset);

    /**
     * {@return the unsigned number in 1 to 8 bytes at an index} Eight bytes whose top bit is set give a negative one.
     */
    public final long getUnsigned(int index, int width) {
        return switch (Numbers.requireWidth(width)) {
            case Byte.BYTES -> Byte.toUnsignedLong(getByte(index));
            case Short.BYTES -> Short.toUnsignedLong(getShort(index));
            case Integer.BYTES -> Integer.toUnsignedLong(getInt(index));
            case Long.BYTES -> getLong(index);
            default -> Numbers.unsigned(this, index, width);
        };
    }

    /** {@return as {@link #getUnsigned}, little-endian} For a signed number, cast it to the type of its width. */
    public final long getUnsignedLe(int index, int width) {
        return Numbers.reverse(getUnsigned(index, width), width);
    }

    /**
     * {@return how many bytes the {@linkplain #getVarint varint} at an index has, or -1 if its end has not arrived}
     *
     * @throws NumberFormatException if it has more than 64 bits
     */
    public final int varintWidth(int index) {
        return Numbers.varintWidth(this, index);
    }

    /**
     * {@return the number at an index that has seven bits in each byte, the lowest first, as in Protocol Buffers}
     *
     * @throws NumberFormatException if it has more than 64 bits
     */
    public final long getVarint(int index) {
        return Numbers.varint(this, index);
    }

    /**
     * {@return the number that the bytes at an index spell in ASCII digits, with an optional minus sign}
     *
     * @throws NumberFormatException if they hold anything else, or no digit, or a number too large for a {@code long}
     */
    public final long getDecimal(int index, int length) {
        checkRange(index, length);
        return Numbers.decimal(this, index, length);
    }

    /** {@return the index of the first such byte, or -1} */
    public abstract int indexOf(byte value);

    /** {@return the index of the first such byte at or after {@code from}, or -1} */
    public abstract int indexOf(byte value, int from);

    /** {@return the first index at or after {@code from} at which all these bytes follow in order, or -1} */
    public final int indexOf(Bytes bytes, int from) {
        return Math.toIntExact(Scan.indexOf(chain(), bytes.array, Math.max(from, 0)));
    }

    /** {@return the first index at or after {@code from} that holds any one of these bytes, or -1} */
    public final int indexOfAny(Bytes values, int from) {
        return Math.toIntExact(Scan.indexOfAny(chain(), values.array, Math.max(from, 0)));
    }

    /** {@return whether these bytes are at an index} They are not if only some of them have arrived. */
    public final boolean matches(int index, Bytes bytes) {
        return Scan.matches(chain(), index, bytes.array);
    }

    /** Updates a checksum, such as a {@link java.util.zip.CRC32}, with the bytes at an index. */
    public final void checksum(int index, int length, Checksum checksum) {
        checkRange(index, length);
        Algorithms.checksum(this, index, length, checksum);
    }

    /** Updates a digest with the bytes at an index. */
    public final void digest(int index, int length, MessageDigest digest) {
        checkRange(index, length);
        Algorithms.digest(this, index, length, digest);
    }

    /**
     * Compresses the bytes at an index, and adds the result to another buffer.
     *
     * @param finish whether to end the compressed stream; if not, it is flushed as by {@link Deflater#SYNC_FLUSH}, so
     *     that the peer can read all of it so far
     * @throws IllegalStateException if the deflater's stream ends before all the bytes are in it
     */
    public final void deflate(int index, int length, Deflater deflater, boolean finish, Buffer out) {
        checkRange(index, length);
        Algorithms.deflate(this, index, length, deflater, finish, out);
    }

    /**
     * Decompresses the bytes at an index, and adds the result to another buffer. It stops when they run out, when the
     * inflater has finished or needs a dictionary, or when it has added {@code maxBytes}. A few bytes can expand a
     * thousand times, so pass a limit. To go on, call it again with the bytes that it did not use, even if there are
     * none.
     *
     * @return how many of the bytes at the index it used
     */
    public final int inflate(int index, int length, Inflater inflater, int maxBytes, Buffer out)
            throws DataFormatException {
        checkRange(index, length);
        return Algorithms.inflate(this, index, length, inflater, maxBytes, out);
    }

    final void checkRange(int index, int length) {
        int size = size();
        if ((index | length) < 0 || length > size - index) {
            throw new IndexOutOfBoundsException(
                    "asked for " + length + " bytes at index " + index + " of " + size + " bytes");
        }
    }
}
