package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;

/** Looks at a chain's bytes without consuming them. */
public final class Scan {
    private static final long ONES = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private Scan() {}

    /** A segment, and the index in its chain of its first byte. */
    private record Place(Segment segment, long index) {}

    // From the nearer end, so that looking at what has just arrived does not cost more as a large frame grows.
    private static Place locate(Chain chain, long index) {
        Segment segment;
        long start;
        if (index < chain.size / 2) {
            segment = requireNonNull(chain.first);
            for (start = 0; start + segment.length() <= index; segment = requireNonNull(segment.next)) {
                start += segment.length();
            }
        } else {
            segment = requireNonNull(chain.last);
            for (start = chain.size - segment.length(); start > index; start -= segment.length()) {
                segment = requireNonNull(segment.previous);
            }
        }
        return new Place(segment, start);
    }

    /** The big-endian number in {@code width} bytes, which may span segments. */
    public static long number(Chain chain, long index, int width) {
        Place place = locate(chain, index);
        Segment segment = place.segment;
        int at = segment.head + (int) (index - place.index);
        long value = 0;
        for (int i = 0; i < width; i++) {
            if (at == segment.tail) {
                segment = requireNonNull(segment.next);
                at = segment.head;
            }
            value = value << 8 | (segment.memory.get(at++) & 0xff);
        }
        return value;
    }

    /** Copies into a buffer at an absolute offset. */
    public static void copy(Chain chain, long index, ByteBuffer target, int offset, int length) {
        if (length == 0) {
            return;
        }
        Place place = locate(chain, index);
        Segment segment = place.segment;
        int at = segment.head + (int) (index - place.index);
        while (true) {
            int count = Math.min(length, segment.tail - at);
            target.put(offset, segment.memory, at, count);
            offset += count;
            length -= count;
            if (length == 0) {
                return;
            }
            segment = requireNonNull(segment.next);
            at = segment.head;
        }
    }

    /** The first index of a value at or after {@code from}, or -1. */
    public static long indexOf(Chain chain, byte value, long from) {
        Segment segment = chain.first;
        if (segment == null || from >= chain.size) {
            return -1;
        }
        long start = 0;
        if (from >= segment.length()) {
            Place place = locate(chain, from);
            segment = place.segment;
            start = place.index;
        }
        int skipped = (int) (from - start);
        do {
            int found = indexOf(segment.memory, value, segment.head + skipped, segment.tail);
            if (found >= 0) {
                return start + found - segment.head;
            }
            start += segment.length();
            skipped = 0;
            segment = segment.next;
        } while (segment != null);
        return -1;
    }

    private static int indexOf(ByteBuffer memory, byte value, int from, int to) {
        long pattern = ONES * (value & 0xff);
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            // Eight at a time: a matching byte becomes zero, and the lowest zero byte is the first to borrow.
            long word = Long.reverseBytes(memory.getLong(at)) ^ pattern;
            long zeros = (word - ONES) & ~word & HIGH_BITS;
            if (zeros != 0) {
                return at + (Long.numberOfTrailingZeros(zeros) >>> 3);
            }
        }
        for (; at < to; at++) {
            if (memory.get(at) == value) {
                return at;
            }
        }
        return -1;
    }
}
