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

    /** The first index of a value from {@code from} to the segment's tail, or -1. */
    static int indexOf(Segment segment, byte value, int from) {
        byte[] array = segment.array;
        long pattern = ONES * (value & 0xff);
        int to = segment.tail;
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            // Eight at a time: a matching byte becomes zero, and the lowest zero byte is the first to borrow.
            long word = array != null ? (long) WORDS.get(array, at) : Long.reverseBytes(segment.memory.getLong(at));
            word ^= pattern;
            long zeros = (word - ONES) & ~word & HIGH_BITS;
            if (zeros != 0) {
                return at + (Long.numberOfTrailingZeros(zeros) >>> 3);
            }
        }
        for (; at < to; at++) {
            if (getByte(segment, at) == value) {
                return at;
            }
        }
        return -1;
    }

    /** Copies from the head of one segment to the tail of another, and moves neither. */
    static void copy(Segment from, Segment to, int length) {
        if (from.array != null && to.array != null) {
            System.arraycopy(from.array, from.head, to.array, to.tail, length);
        } else {
            to.memory.put(to.tail, from.memory, from.head, length);
        }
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
