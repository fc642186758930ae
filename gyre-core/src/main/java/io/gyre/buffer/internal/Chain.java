package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A queue of bytes in linked segments, none of them empty: the storage behind a Buffer and a write queue. It trusts
 * its callers' indexes and lengths.
 */
public final class Chain {
    /** Below this, copying is cheaper than another segment to walk and send. */
    public static final int LINK_BYTES = 2048;

    private static final int FIRST_POOLED_BYTES = 4096;
    private static final int FIRST_HEAP_BYTES = 64;

    // Enough to fill a socket's buffer, and little enough to pin for a peer that has stalled.
    private static final int STAGED_BYTES = 128 * 1024;
    private static final int GATHERED_SEGMENTS = 64;

    /** Null for a chain that grows on the heap. */
    public final @Nullable SegmentPool pool;

    public @Nullable Segment first;
    public @Nullable Segment last;
    public long size;

    public Chain(@Nullable SegmentPool pool) {
        this.pool = pool;
    }

    /** The last segment, or a new one if it has less room than {@code needed}. The caller must then write to it. */
    public Segment writable(int needed, long expected) {
        Segment segment = last;
        return segment != null && segment.room() >= needed ? segment : grow(expected);
    }

    private Segment grow(long expected) {
        long wanted = Math.max(expected, size);
        Segment segment = pool != null
                ? pool.take(Math.max(wanted, FIRST_POOLED_BYTES))
                : Segment.onHeap(Math.clamp(wanted, FIRST_HEAP_BYTES, SegmentPool.LARGEST));
        link(segment);
        return segment;
    }

    public void write(byte[] source, int offset, int length) {
        while (length > 0) {
            Segment segment = writable(1, length);
            int count = Math.min(length, segment.room());
            segment.memory.put(segment.tail, source, offset, count);
            segment.tail += count;
            size += count;
            offset += count;
            length -= count;
        }
    }

    public void write(ByteBuffer source, int offset, int length) {
        while (length > 0) {
            Segment segment = writable(1, length);
            int count = Math.min(length, segment.room());
            segment.memory.put(segment.tail, source, offset, count);
            segment.tail += count;
            size += count;
            offset += count;
            length -= count;
        }
    }

    /** Takes over a segment that a driver filled. A few bytes behind others are copied, so as not to pin it. */
    public void append(Segment segment) {
        if (first == null || worthLinking(segment)) {
            link(segment);
        } else {
            write(segment.memory, segment.head, segment.length());
            segment.release();
        }
    }

    /** Takes over a segment as it is. */
    public void link(Segment segment) {
        segment.previous = last;
        if (last == null) {
            first = segment;
        } else {
            last.next = segment;
        }
        last = segment;
        size += segment.length();
    }

    /** Moves bytes from the front to the end of another chain. */
    public void moveTo(Chain target, long length) {
        while (length > 0) {
            Segment segment = requireNonNull(first);
            int count = (int) Math.min(length, segment.length());
            if (count == segment.length() && target.worthLinking(segment)) {
                target.link(unlinkFirst());
            } else {
                target.write(segment.memory, segment.head, count);
                consume(segment, count);
            }
            length -= count;
        }
    }

    /** Moves everything to another chain of the same pool, with no copy if that one is empty. */
    public void drainTo(Chain target) {
        if (target.first != null) {
            moveTo(target, size);
            return;
        }
        target.first = first;
        target.last = last;
        target.size = size;
        first = null;
        last = null;
        size = 0;
    }

    // Half full at least, so that a limit on bytes is also a limit on memory. Pooled memory never leaves its pool.
    private boolean worthLinking(Segment segment) {
        int length = segment.length();
        return length >= LINK_BYTES
                && length >= segment.capacity() / 2
                && segment.source == null
                && (segment.slab == null || segment.slab.sizeClass.pool == pool);
    }

    /** Drops bytes that all lie in the first segment, which the caller has at hand. */
    public void consume(Segment segment, int length) {
        if (length == segment.length()) {
            unlinkFirst().release();
        } else {
            segment.head += length;
            size -= length;
        }
    }

    public void skip(long length) {
        while (length > 0) {
            Segment segment = requireNonNull(first);
            int count = (int) Math.min(length, segment.length());
            consume(segment, count);
            length -= count;
        }
    }

    public void clear() {
        while (first != null) {
            unlinkFirst().release();
        }
    }

    private Segment unlinkFirst() {
        Segment segment = requireNonNull(first);
        Segment following = segment.next;
        first = following;
        if (following == null) {
            last = null;
        } else {
            following.previous = null;
            segment.next = null;
        }
        size -= segment.length();
        return segment;
    }

    /** Drops bytes from the end, until at most {@code length} remain. */
    public void truncate(long length) {
        while (size > length) {
            Segment segment = requireNonNull(last);
            int count = (int) Math.min(size - length, segment.length());
            segment.tail -= count;
            size -= count;
            if (segment.slab == null) {
                // The array may be a Bytes', so what was cut off must not become room.
                segment.end = segment.tail;
            }
            if (segment.length() == 0) {
                last = segment.previous;
                if (last == null) {
                    first = null;
                } else {
                    last.next = null;
                }
                segment.release();
            }
        }
    }

    /** Moves bytes that have to wait into a smaller segment, if there is one that holds them all. */
    public void compact() {
        if (pool == null || first == null || pool.capacityFor(size) >= first.capacity() || size > SegmentPool.LARGEST) {
            return;
        }
        Segment snug = pool.take(size);
        while (first != null) {
            Segment segment = unlinkFirst();
            snug.memory.put(snug.tail, segment.memory, segment.head, segment.length());
            snug.tail += segment.length();
            segment.release();
        }
        link(snug);
    }

    /** Makes a prefix of at most {@code limit} bytes native, copying from heap segments, and returns its length. */
    public long prepareSend(long limit) {
        long ready = 0;
        Segment segment = first;
        for (int count = 0; segment != null && ready < limit && count < GATHERED_SEGMENTS; count++) {
            if (!segment.isNative()) {
                if (ready >= STAGED_BYTES) {
                    break;
                }
                segment = stage(segment);
            }
            ready += segment.length();
            segment = segment.next;
        }
        return Math.min(ready, limit);
    }

    /** Puts a pooled copy of a heap segment's first bytes in their place. */
    private Segment stage(Segment heap) {
        Segment copy = requireNonNull(pool).take(heap.length());
        int count = Math.min(heap.length(), copy.room());
        copy.memory.put(copy.tail, heap.memory, heap.head, count);
        copy.tail += count;
        heap.head += count;

        Segment before = heap.previous;
        Segment after = heap.length() == 0 ? heap.next : heap;
        copy.previous = before;
        copy.next = after;
        if (before == null) {
            first = copy;
        } else {
            before.next = copy;
        }
        if (after == null) {
            last = copy;
        } else {
            after.previous = copy;
        }
        return copy;
    }
}
