package io.gyre.buffer;

import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Segment;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable sequence of bytes on the heap. Keep it, use it as a key, share it between threads, or write it to many
 * channels: their queues refer to a large one and copy it only as they send. Any thread may call any method.
 */
public final class Bytes extends ByteSequence implements Comparable<Bytes> {
    /** No bytes. */
    public static final Bytes EMPTY = new Bytes(new byte[0]);

    private static final int SHOWN = 32;

    final byte[] array;

    Bytes(byte[] array) {
        this.array = array;
    }

    /** {@return a copy of the array} */
    public static Bytes copyOf(byte[] bytes) {
        return new Bytes(bytes.clone());
    }

    /** {@return a copy of part of the array} */
    public static Bytes copyOf(byte[] bytes, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, bytes.length);
        return new Bytes(Arrays.copyOfRange(bytes, offset, offset + length));
    }

    /** {@return a copy of the buffer's remaining bytes} Its position does not move. */
    public static Bytes copyOf(ByteBuffer bytes) {
        byte[] array = new byte[bytes.remaining()];
        bytes.get(bytes.position(), array);
        return new Bytes(array);
    }

    /** {@return the text in UTF-8} */
    public static Bytes of(String text) {
        return of(text, StandardCharsets.UTF_8);
    }

    /**
     * {@return the text in a charset}
     *
     * @throws MalformedTextException if the charset cannot represent it
     */
    public static Bytes of(String text, Charset charset) {
        return new Bytes(Text.encode(text, charset));
    }

    /** {@return the next {@code maxBytes} of the stream, or fewer if it ends first} */
    public static Bytes readFrom(InputStream in, int maxBytes) throws IOException {
        // The stream saw the array that it filled, and may have kept it.
        return copyOf(in.readNBytes(maxBytes));
    }

    @Override
    Chain chain() {
        Chain chain = new Chain(null);
        if (array.length > 0) {
            chain.link(Segment.over(array, 0, array.length));
        }
        return chain;
    }

    @Override
    public int size() {
        return array.length;
    }

    @Override
    public boolean isEmpty() {
        return array.length == 0;
    }

    @Override
    public int indexOf(byte value) {
        return indexOf(value, 0);
    }

    @Override
    public int indexOf(byte value, int from) {
        for (int at = Math.max(from, 0); at < array.length; at++) {
            if (array[at] == value) {
                return at;
            }
        }
        return -1;
    }

    @Override
    public byte getByte(int index) {
        return array[index];
    }

    @Override
    public short getShort(int index) {
        return ByteBuffer.wrap(array).getShort(index);
    }

    @Override
    public int getInt(int index) {
        return ByteBuffer.wrap(array).getInt(index);
    }

    @Override
    public long getLong(int index) {
        return ByteBuffer.wrap(array).getLong(index);
    }

    @Override
    public Bytes getBytes(int index, int length) {
        return copyOf(array, index, length);
    }

    @Override
    public String getString(int index, int length, Charset charset) {
        checkRange(index, length);
        return Text.decode(array, index, length, charset);
    }

    /** {@return a copy of {@code length} bytes from {@code offset} on} */
    public Bytes slice(int offset, int length) {
        return copyOf(array, offset, length);
    }

    /** {@return a new array with these bytes} */
    public byte[] toByteArray() {
        return array.clone();
    }

    /** {@return a read-only view of these bytes} */
    public ByteBuffer asByteBuffer() {
        return ByteBuffer.wrap(array).asReadOnlyBuffer();
    }

    /** {@return a stream over a copy of these bytes} */
    public InputStream toInputStream() {
        return new ByteArrayInputStream(toByteArray());
    }

    /** Writes these bytes to a stream. */
    public void writeTo(OutputStream out) throws IOException {
        out.write(toByteArray());
    }

    /**
     * {@return these bytes as text}
     *
     * @throws MalformedTextException if they are not valid in the charset
     */
    public String toString(Charset charset) {
        return Text.decode(array, 0, array.length, charset);
    }

    /** Orders by unsigned bytes, as a dictionary would. */
    @Override
    public int compareTo(Bytes other) {
        return Arrays.compareUnsigned(array, other.array);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(array);
    }

    /** {@return the size and the first bytes in hexadecimal, which is safe to log} */
    @Override
    public String toString() {
        String hex = HexFormat.of().formatHex(array, 0, Math.min(array.length, SHOWN));
        return "Bytes[" + array.length + ": " + hex + (array.length > SHOWN ? "...]" : "]");
    }
}
