package io.gyre.buffer;

import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Edit;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.Memory;
import io.gyre.buffer.internal.Scan;
import io.gyre.buffer.internal.Segment;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue of bytes: {@code write} adds at the end, {@code read} takes from the front, {@code get} looks without taking,
 * and {@code set} overwrites. An index counts from the front. Numbers are big-endian, unless a method's name ends in
 * {@code Le}. Asking for more bytes than there are throws {@link IndexOutOfBoundsException}. A {@code read} that throws
 * takes nothing.
 *
 * <p>A buffer that you create is on the heap, and is for one thread at a time. A buffer that Gyre passes to a callback
 * is pooled and only <em>lent</em>: outside a callback of its connection, or on another thread, every method throws
 * {@link IllegalStateException}. To keep its bytes, take them with {@link #readBytes()}.
 */
public final class Buffer extends ByteSequence {
    static {
        BufferAccess.install(new BufferAccess() {
            @Override
            public Buffer wrap(Chain chain, Lease lease) {
                return new Buffer(chain, lease);
            }

            @Override
            public Chain chain(Buffer buffer) {
                return buffer.chain;
            }

            @Override
            public void bind(Buffer buffer, Chain chain) {
                buffer.chain = chain;
            }

            @Override
            public void put(Bytes bytes, ByteBuffer into) {
                into.put(bytes.array);
            }

            @Override
            protected void dropLease(Buffer buffer) {
                buffer.lease = null;
            }
        });
    }

    private Chain chain;
    private @Nullable Lease lease;

    /** Creates an empty buffer on the heap. */
    public Buffer() {
        this(new Chain(null), null);
    }

    private Buffer(Chain chain, @Nullable Lease lease) {
        this.chain = chain;
        this.lease = lease;
    }

    @Override
    Chain chain() {
        return checked();
    }

    /** {@return the number of bytes, or {@link Integer#MAX_VALUE} if there are more} */
    @Override
    public int size() {
        return (int) Math.min(checked().size, Integer.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return checked().size == 0;
    }

    /** Drops the first bytes. */
    public void skip(int length) {
        requireRange(0, length).skip(length);
    }

    /** Drops every byte. */
    public void clear() {
        checked().clear();
    }

    @Override
    public int indexOf(byte value) {
        return indexOf(value, 0);
    }

    @Override
    public int indexOf(byte value, int from) {
        return Math.toIntExact(Scan.indexOf(checked(), value, Math.max(from, 0)));
    }

    @Override
    public byte getByte(int index) {
        Segment first = firstIfItHolds(index, 1);
        return first != null ? Memory.getByte(first, first.head + index) : (byte) getAcross(index, 1);
    }

    @Override
    public short getShort(int index) {
        Segment first = firstIfItHolds(index, Short.BYTES);
        return first != null ? first.memory.getShort(first.head + index) : (short) getAcross(index, Short.BYTES);
    }

    @Override
    public int getInt(int index) {
        Segment first = firstIfItHolds(index, Integer.BYTES);
        return first != null ? Memory.getInt(first, first.head + index) : (int) getAcross(index, Integer.BYTES);
    }

    @Override
    public long getLong(int index) {
        Segment first = firstIfItHolds(index, Long.BYTES);
        return first != null ? first.memory.getLong(first.head + index) : getAcross(index, Long.BYTES);
    }

    @Override
    public Bytes getBytes(int index, int length) {
        requireRange(index, length);
        byte[] array = new byte[length];
        copy(index, array, 0, length);
        return new Bytes(array);
    }

    @Override
    public String getString(int index, int length, Charset charset) {
        Segment first = firstIfItHolds(index, length);
        return first != null && first.array != null && length >= 0
                ? Text.decode(first.array, first.head + index, length, charset)
                : getBytes(index, length).toString(charset);
    }

    /** Copies bytes from an index on, until the target is full or they run out, and returns how many. */
    public int get(int index, ByteBuffer target) {
        int length = (int) Math.min(requireRange(index, 0).size - index, target.remaining());
        Scan.copy(chain, index, target, target.position(), length);
        target.position(target.position() + length);
        return length;
    }

    /** Takes one byte. */
    public byte readByte() {
        byte value = getByte(0);
        chain.skip(1);
        return value;
    }

    /** Takes two bytes. */
    public short readShort() {
        short value = getShort(0);
        chain.skip(Short.BYTES);
        return value;
    }

    /** Takes four bytes. */
    public int readInt() {
        int value = getInt(0);
        chain.skip(Integer.BYTES);
        return value;
    }

    /** Takes eight bytes. */
    public long readLong() {
        long value = getLong(0);
        chain.skip(Long.BYTES);
        return value;
    }

    /** Takes a number as {@link #getUnsigned} reads it. */
    public long readUnsigned(int width) {
        return taking(width, getUnsigned(0, width));
    }

    /** Takes a number as {@link #getUnsignedLe} reads it. */
    public long readUnsignedLe(int width) {
        return taking(width, getUnsignedLe(0, width));
    }

    /** Takes a number as {@link #getVarint} reads it. */
    public long readVarint() {
        return taking(varintWidth(0), getVarint(0));
    }

    /** Takes a number as {@link #getDecimal} reads it. */
    public long readDecimal(int length) {
        return taking(length, getDecimal(0, length));
    }

    private long taking(int length, long value) {
        chain.skip(length);
        return value;
    }

    /** Takes every byte, as a value to keep. */
    public Bytes readBytes() {
        return readBytes(size());
    }

    /** Takes the first bytes, as a value to keep. */
    public Bytes readBytes(int length) {
        Bytes bytes = getBytes(0, length);
        chain.skip(length);
        return bytes;
    }

    /** Takes exactly {@code length} bytes into an array. */
    public void read(byte[] target, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, target.length);
        requireRange(0, length);
        copy(0, target, offset, length);
        chain.skip(length);
    }

    /** Takes bytes until the target is full or they run out, and returns how many. */
    public int read(ByteBuffer target) {
        int length = get(0, target);
        chain.skip(length);
        return length;
    }

    /**
     * Takes the first bytes as text.
     *
     * @throws MalformedTextException if they are not valid in the charset; none are then taken
     */
    public String readString(int length, Charset charset) {
        String text = getString(0, length, charset);
        chain.skip(length);
        return text;
    }

    /**
     * Takes the first bytes as a buffer of their own, for a decoder to return as a frame. From a lent buffer this
     * copies and allocates nothing, and the frame lasts only until the callback that it is passed to returns.
     */
    public Buffer lend(int length) {
        return lend(0, length);
    }

    /** Drops the first bytes, such as a header, and {@linkplain #lend(int) lends} the next. */
    public Buffer lend(int skipped, int length) {
        Buffer frame = lease == null ? null : lease.lendNext(checked(), skipped, length);
        return frame != null ? frame : lendFromNewSegment(skipped, length);
    }

    private Buffer lendFromNewSegment(int skipped, int length) {
        requireRange(skipped, length).skip(skipped);
        Buffer frame = lease == null ? null : lease.lend(chain, length);
        return frame != null ? frame : new Buffer().write(this, length);
    }

    /** Adds the low eight bits of a value. */
    public Buffer writeByte(int value) {
        Segment last = checked().writable(1);
        Memory.putByte(last, last.tail, (byte) value);
        return wrote(last, 1);
    }

    /** Adds the low sixteen bits of a value. */
    public Buffer writeShort(int value) {
        Segment last = checked().writable(Short.BYTES);
        last.memory.putShort(last.tail, (short) value);
        return wrote(last, Short.BYTES);
    }

    /** Adds four bytes. */
    public Buffer writeInt(int value) {
        Segment last = checked().writable(Integer.BYTES);
        Memory.putInt(last, last.tail, value);
        return wrote(last, Integer.BYTES);
    }

    /** Adds eight bytes. */
    public Buffer writeLong(long value) {
        Segment last = checked().writable(Long.BYTES);
        last.memory.putLong(last.tail, value);
        return wrote(last, Long.BYTES);
    }

    /**
     * Adds an unsigned number in 1 to 8 bytes.
     *
     * @throws IllegalArgumentException if it does not fit, as a negative one does only in eight
     */
    public Buffer writeUnsigned(int width, long value) {
        Numbers.requireFits(value, width);
        return switch (width) {
            case Byte.BYTES -> writeByte((int) value);
            case Short.BYTES -> writeShort((int) value);
            case Integer.BYTES -> writeInt((int) value);
            case Long.BYTES -> writeLong(value);
            default -> writeUnsigned(width - 1, value >>> Byte.SIZE).writeByte((int) value);
        };
    }

    /** As {@link #writeUnsigned}, little-endian. Pass a signed {@code int} through {@link Integer#toUnsignedLong}. */
    public Buffer writeUnsignedLe(int width, long value) {
        return writeUnsigned(width, Numbers.reverse(Numbers.requireFits(value, width), width));
    }

    /** Adds a number as {@link #getVarint} reads it. A negative one takes ten bytes. */
    public Buffer writeVarint(long value) {
        for (; value >>> 7 != 0; value >>>= 7) {
            writeByte((int) value | 0x80);
        }
        return writeByte((int) value);
    }

    /** Adds a number as {@link #getDecimal} reads it. */
    public Buffer writeDecimal(long value) {
        Numbers.writeDecimal(value, this);
        return this;
    }

    /** Adds a value. A large one is referred to, not copied. */
    public Buffer write(Bytes bytes) {
        checked().writeImmutable(bytes.array);
        return this;
    }

    /** Adds a copy of an array. */
    public Buffer write(byte[] source) {
        checked().write(source, 0, source.length);
        return this;
    }

    /** Adds a copy of part of an array. */
    public Buffer write(byte[] source, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, source.length);
        checked().write(source, offset, length);
        return this;
    }

    /** Adds the source's remaining bytes, and moves its position past them. */
    public Buffer write(ByteBuffer source) {
        checked().write(source, source.position(), source.remaining());
        source.position(source.limit());
        return this;
    }

    /** Moves every byte of another buffer to the end of this one. Large runs are relinked, not copied. */
    public Buffer write(Buffer source) {
        return move(source, source.checked().size);
    }

    /** Moves the first bytes of another buffer to the end of this one. */
    public Buffer write(Buffer source, int length) {
        source.requireRange(0, length);
        return move(source, length);
    }

    /**
     * Adds text.
     *
     * @throws MalformedTextException if the charset cannot represent it; nothing is then added
     */
    public Buffer writeString(String text, Charset charset) {
        return write(Text.encode(text, charset));
    }

    /**
     * Overwrites the 1 to 8 bytes at an index with an unsigned number, such as a length that was not known when its
     * place was written. An encoder's buffer may hold earlier messages, so take the index from {@link #size()}.
     *
     * @throws IllegalArgumentException if the number does not fit
     */
    public Buffer setUnsigned(int index, int width, long value) {
        Numbers.requireFits(value, width);
        Edit.setNumber(requireRange(index, width), index, width, value);
        return this;
    }

    /** As {@link #setUnsigned}, little-endian. */
    public Buffer setUnsignedLe(int index, int width, long value) {
        return setUnsigned(index, width, Numbers.reverse(Numbers.requireFits(value, width), width));
    }

    /**
     * XORs the bytes at an index with the four bytes of a key, repeated, as WebSocket does. The key's highest byte goes
     * with the first. Like {@code set}, it never changes a {@link Bytes} that was written to this buffer.
     */
    public Buffer mask(int index, int length, int key) {
        Edit.mask(requireRange(index, length), index, length, key);
        return this;
    }

    /** {@return a stream that takes from this buffer, and ends when it is empty} */
    public InputStream asInputStream() {
        return new BufferStreams.In(this);
    }

    /** {@return a stream that adds to this buffer} */
    public OutputStream asOutputStream() {
        return new BufferStreams.Out(this);
    }

    /** {@return the size, never the content} Any thread may call it at any time. */
    @Override
    public String toString() {
        return lease == null || lease.isHeld() ? "Buffer[" + chain.size + " bytes]" : "Buffer[no longer lent]";
    }

    /** The chain, once it is clear that the caller may use this buffer. */
    private Chain checked() {
        if (lease != null && !lease.isHeld()) {
            throw new IllegalStateException("this buffer was lent to a callback and is used outside it, or on another"
                    + " thread; take what you want to keep with readBytes()");
        }
        return chain;
    }

    private Chain requireRange(int index, int length) {
        if ((index | length) < 0 || (long) index + length > checked().size) {
            throw outOfRange(index, length);
        }
        return chain;
    }

    /** The first segment, if the bytes are all in it. */
    private @Nullable Segment firstIfItHolds(int index, int length) {
        Segment first = checked().first;
        return first != null && index >= 0 && index <= first.length() - length ? first : null;
    }

    private long getAcross(int index, int width) {
        return Scan.number(requireRange(index, width), index, width);
    }

    private IndexOutOfBoundsException outOfRange(int index, int length) {
        return new IndexOutOfBoundsException(
                "asked for " + length + " bytes at index " + index + " of a buffer that holds " + checked().size);
    }

    private void copy(int index, byte[] target, int offset, int length) {
        Segment first = chain.first;
        if (first != null && index <= first.length() - length) {
            Memory.copy(first, first.head + index, target, offset, length);
        } else {
            Scan.copy(chain, index, ByteBuffer.wrap(target), offset, length);
        }
    }

    private Buffer move(Buffer source, long length) {
        if (source == this) {
            throw new IllegalArgumentException("a buffer cannot be written to itself");
        }
        source.chain.moveTo(checked(), length);
        return this;
    }

    private Buffer wrote(Segment last, int length) {
        chain.wrote(last, length);
        return this;
    }
}
