package io.gyre.buffer.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Reads and writes a segment's bytes at an absolute index. An array is used as such where there is one: each access to
 * a ByteBuffer checks its bounds, owner and lifetime, which costs several times the access itself.
 */
public final class Memory {
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private Memory() {}

    public static byte getByte(Segment segment, int at) {
        return segment.array != null ? segment.array[at] : segment.memory.get(at);
    }

    public static void putByte(Segment segment, int at, byte value) {
        if (segment.array != null) {
            segment.array[at] = value;
        } else {
            segment.memory.put(at, value);
        }
    }

    public static int getInt(Segment segment, int at) {
        return segment.array != null ? (int) INTS.get(segment.array, at) : segment.memory.getInt(at);
    }

    public static void putInt(Segment segment, int at, int value) {
        if (segment.array != null) {
            INTS.set(segment.array, at, value);
        } else {
            segment.memory.putInt(at, value);
        }
    }

    /** XORs eight bytes with a big-endian value. */
    static void xorLong(Segment segment, int at, long value) {
        if (segment.array != null) {
            WORDS.set(segment.array, at, (long) WORDS.get(segment.array, at) ^ Long.reverseBytes(value));
        } else {
            segment.memory.putLong(at, segment.memory.getLong(at) ^ value);
        }
    }

    /** The first index of a value from {@code from} to the segment's tail, or -1. */
    static int indexOf(Segment segment, byte value, int from) {
        byte[] array = segment.array;
        long pattern = ONES * (value & 0xff);
        int to = segment.tail;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long word = array != null ? (long) WORDS.get(array, at) : Long.reverseBytes(segment.memory.getLong(at));
            long matches = matches(word, pattern);
            if (matches != 0) {
                return at + (Long.numberOfTrailingZeros(matches) >>> 3);
            }
        }
        for (; at < to; at++) {
            if (getByte(segment, at) == value) {
                return at;
            }
        }
        return -1;
    }

    /**
     * Whether an array holds a value. The last bytes are read one by one, because JDK 25.0.3 miscompiles a last word that
     * overlaps the others: see {@code CompiledCodeTest}.
     */
    public static boolean contains(byte[] array, byte value) {
        long pattern = ONES * (value & 0xff);
        int at = 0;
        for (; at <= array.length - Long.BYTES; at += Long.BYTES) {
            if (matches((long) WORDS.get(array, at), pattern) != 0) {
                return true;
            }
        }
        for (; at < array.length; at++) {
            if (array[at] == value) {
                return true;
            }
        }
        return false;
    }

    /**
     * Tests eight bytes at once. The XOR turns a matching byte into zero, and subtracting one from each byte then sets
     * the high bit of the lowest zero byte.
     */
    private static long matches(long word, long pattern) {
        long difference = word ^ pattern;
        return (difference - ONES) & ~difference & HIGH_BITS;
    }

    /** Copies between segments, and moves the bounds of neither. */
    static void copy(Segment from, int at, Segment to, int offset, int length) {
        if (from.array != null && to.array != null) {
            copy(from.array, at, to.array, offset, length);
        } else {
            to.memory.put(offset, from.memory, at, length);
        }
    }

    /** Copies 8 to 32 bytes as four overlapping words, because calling arraycopy makes the JIT spill its registers. */
    private static void copy(byte[] from, int at, byte[] to, int offset, int length) {
        if (length < Long.BYTES || length > 4 * Long.BYTES) {
            System.arraycopy(from, at, to, offset, length);
            return;
        }
        int fourth = length - Long.BYTES;
        int second = Math.min(Long.BYTES, fourth);
        int third = fourth - second;
        long a = (long) WORDS.get(from, at);
        long b = (long) WORDS.get(from, at + second);
        long c = (long) WORDS.get(from, at + third);
        long d = (long) WORDS.get(from, at + fourth);
        WORDS.set(to, offset, a);
        WORDS.set(to, offset + second, b);
        WORDS.set(to, offset + third, c);
        WORDS.set(to, offset + fourth, d);
    }

    public static void copy(Segment from, int at, byte[] target, int offset, int length) {
        if (from.array != null) {
            System.arraycopy(from.array, at, target, offset, length);
        } else {
            from.memory.get(at, target, offset, length);
        }
    }

    /** Copies to the tail of a segment, and does not move it. */
    static void copy(byte[] source, int offset, Segment to, int length) {
        if (to.array != null) {
            System.arraycopy(source, offset, to.array, to.tail, length);
        } else {
            to.memory.put(to.tail, source, offset, length);
        }
    }
}
