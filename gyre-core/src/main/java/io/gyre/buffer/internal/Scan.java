package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Looks at a chain's bytes without consuming them. */
public final class Scan {
    private Scan() {}

    /** A segment, and the index in its chain of its first byte. */
    record Place(Segment segment, long index) {
        /** Where in the segment's memory an index of the chain is. */
        int offsetOf(long chainIndex) {
            return segment.head + (int) (chainIndex - index);
        }
    }

    /**
     * Walks from the nearer end, so that looking at what has just arrived does not cost more as a large frame grows.
     */
    static Place locate(Chain chain, long index) {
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
        int at = place.offsetOf(index);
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
        int at = place.offsetOf(index);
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

    /** The first index at or after {@code from} at which a whole pattern starts, or -1. */
    public static long indexOf(Chain chain, byte[] pattern, int from) {
        if (pattern.length > chain.size - from) {
            return -1;
        }
        if (pattern.length == 0) {
            return from;
        }
        Place place = locate(chain, from);
        long start = place.index;
        for (Segment segment = place.segment; segment != null; segment = segment.next) {
            int at = segment.head + (int) Math.max(from - start, 0);
            for (; (at = Memory.indexOf(segment, pattern[0], at)) >= 0; at++) {
                if (matches(segment, at, pattern)) {
                    return start + at - segment.head;
                }
            }
            start += segment.length();
        }
        return -1;
    }

    /** The first index of any of the values at or after {@code from}, or -1. */
    public static long indexOfAny(Chain chain, byte[] values, int from) {
        if (from >= chain.size) {
            return -1;
        }
        Place place = locate(chain, from);
        long start = place.index;
        for (Segment segment = place.segment; segment != null; segment = segment.next) {
            for (int at = segment.head + (int) Math.max(from - start, 0); at < segment.tail; at++) {
                if (contains(values, Memory.getByte(segment, at))) {
                    return start + at - segment.head;
                }
            }
            start += segment.length();
        }
        return -1;
    }

    private static boolean contains(byte[] values, byte wanted) {
        for (byte value : values) {
            if (value == wanted) {
                return true;
            }
        }
        return false;
    }

    /** Whether a whole pattern is at an index, which may be out of range. */
    public static boolean matches(Chain chain, int index, byte[] pattern) {
        if (index < 0 || pattern.length > chain.size - index) {
            return false;
        }
        if (pattern.length == 0) {
            return true;
        }
        Place place = locate(chain, index);
        return matches(place.segment, place.offsetOf(index), pattern);
    }

    private static boolean matches(Segment segment, int at, byte[] pattern) {
        for (byte expected : pattern) {
            if (at == segment.tail) {
                if (segment.next == null) {
                    return false;
                }
                segment = segment.next;
                at = segment.head;
            }
            if (Memory.getByte(segment, at++) != expected) {
                return false;
            }
        }
        return true;
    }

    /** A view of each segment's part of a range, or one empty view. They must never reach a user's code. */
    public static List<ByteBuffer> views(Chain chain, int index, int length) {
        if (length == 0) {
            return List.of(ByteBuffer.allocate(0));
        }
        List<ByteBuffer> views = new ArrayList<>();
        Place place = locate(chain, index);
        Segment segment = place.segment;
        int at = place.offsetOf(index);
        while (true) {
            int count = Math.min(length, segment.tail - at);
            views.add(segment.memory.slice(at, count));
            length -= count;
            if (length == 0) {
                return views;
            }
            segment = requireNonNull(segment.next);
            at = segment.head;
        }
    }
}
