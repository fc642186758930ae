package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;

/** Looks at a chain's bytes without consuming them. */
public final class Scan {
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
    public static long indexOf(Chain chain, byte value, int from) {
        Segment first = chain.first;
        if (first != null && from < first.length()) {
            int found = Memory.indexOf(first, value, first.head + from);
            if (found >= 0) {
                return (long) found - first.head;
            }
            from = first.length();
        }
        return from < chain.size ? indexAfterFirst(chain, value, from) : -1;
    }

    private static long indexAfterFirst(Chain chain, byte value, long from) {
        Place place = locate(chain, from);
        long start = place.index;
        for (Segment segment = place.segment; segment != null; segment = segment.next) {
            int found = Memory.indexOf(segment, value, segment.head + (int) Math.max(from - start, 0));
            if (found >= 0) {
                return start + found - segment.head;
            }
            start += segment.length();
        }
        return -1;
    }
}
