package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A queue of bytes in linked segments: the storage behind a Buffer and a write queue. No segment is empty, except the
 * window of a lent frame. The callers check indexes and lengths.
 *
 * <p>A chain pins at most about twice its bytes, so that a limit on bytes is also a limit on memory. Every segment is
 * filled before another is added, unless the new one is {@linkplain #worthLinking large enough} to pay for the room
 * that stays empty. Only the two ends can waste more, and {@link #compact()} and {@link #prepareSend} shrink those.
 *
 * <p>Small messages are parsed and written several times faster in an array than in native memory. So during a batch of
 * callbacks a chain may keep its last bytes on a <em>heap scratch</em> segment, at the price of one bulk copy. A pool
 * has only a few of those, and one is never passed to another chain.
 */
public final class Chain {
    /** Below this, copying is cheaper than another segment to walk and send. */
    private static final int LINK_BYTES = 2048;

    /** Stands in for the chain of an idle connection's buffer, which so needs none. It is shared, and stays empty. */
    public static final Chain RESTING = new Chain(null);

    private static final int FIRST_HEAP_BYTES = 64;

    /** Null for a chain that grows on the heap. */
    public final @Nullable SegmentPool pool;

    // These are plain fields, because parsing and sending touch them for every message.
    public @Nullable Segment first;
    public @Nullable Segment last;
    public long size;

    /**
     * Whether small writes may go to a heap scratch segment. Whoever sets it must empty the chain, or call
     * {@link #leaveHeapScratch()}.
     */
    public boolean mayUseHeapScratch;

    private int preparedBytes;

    public Chain(@Nullable SegmentPool pool) {
        this.pool = pool;
    }

    /**
     * A last segment with room for up to eight bytes. The caller must write to it, or call {@link #dropLastIfEmpty}.
     */
    public Segment writable(int bytes) {
        Segment segment = last;
        return segment != null && segment.room() >= bytes ? segment : grow(bytes, true);
    }

    private Segment grow(int expected, boolean fromHeap) {
        // Segments grow with the chain. Behind a linked value they start small again, since what comes next is often
        // just the header of another value.
        long wanted = last != null && last.isImmutable() ? expected : Math.max(expected, size / 2);
        Segment segment;
        if (pool == null) {
            segment = Segment.onHeap(Math.clamp(wanted, FIRST_HEAP_BYTES, SegmentPool.LARGEST));
        } else {
            segment = mayUseHeapScratch && fromHeap && expected < LINK_BYTES ? pool.takeHeapScratch() : null;
            if (segment == null) {
                segment = pool.take(wanted);
            }
        }
        link(segment);
        return segment;
    }

    public void write(byte[] source, int offset, int length) {
        Segment segment = last == null && length > 0 ? grow(length, true) : last;
        if (segment != null && length <= segment.room()) {
            Memory.copy(source, offset, segment, length);
            wrote(segment, length);
        } else {
            write(ByteBuffer.wrap(source), offset, length);
        }
    }

    public void write(ByteBuffer source, int offset, int length) {
        while (length > 0) {
            Segment segment = last != null && last.room() > 0 ? last : grow(length, !source.isDirect());
            int count = Math.min(length, segment.room());
            segment.memory.put(segment.tail, source, offset, count);
            wrote(segment, count);
            offset += count;
            length -= count;
        }
    }

    /** Adds an array that nobody will change. A large one is referred to, and not copied. */
    public void writeImmutable(byte[] array) {
        if (worthLinking(array.length, array.length)) {
            link(Segment.over(array, 0, array.length));
        } else {
            write(array, 0, array.length);
        }
    }

    /** Counts bytes that were just put at the tail of the last segment. */
    public void wrote(Segment segment, int length) {
        segment.tail += length;
        size += length;
    }

    /**
     * Takes over a segment that a driver filled. If it is mostly empty and bytes are waiting, it is copied and
     * released.
     */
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
        if (this == RESTING) {
            throw new IllegalStateException("this buffer can be written to only in a call that it is passed to");
        }
        leaveHeapScratch();
        charge(segment);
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
        Segment from = first;
        Segment to = target.last;
        int count = (int) length;
        if (from == null || to == null || length >= LINK_BYTES || count > from.length() || count > to.room()) {
            moveSegments(target, length);
            return;
        }
        boolean stays = staysLinked(from, count);
        int head = from.head;
        int tail = to.tail;
        from.head = head + count;
        size -= count;
        target.wrote(to, count);
        // The copy comes after the bookkeeping, because the JIT has to reload every field after a copy.
        Memory.copy(from, head, to, tail, count);
        if (!stays) {
            dropFirst();
        }
    }

    private void moveSegments(Chain target, long length) {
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
        leaveHeapScratch();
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

    private boolean worthLinking(Segment segment) {
        // Pooled memory never leaves its pool, and a window or a heap scratch segment never leaves its chain.
        return worthLinking(segment.length(), segment.pinnedBytes())
                && segment.source == null
                && (segment.slab == null || (segment.isNative() && segment.slab.sizeClass.pool == pool));
    }

    /** Whether bytes are at least half of what linking them pins: their own memory, and the last segment's room. */
    private boolean worthLinking(int length, int pinnedBytes) {
        return length >= LINK_BYTES && (long) pinnedBytes + roomLostByLinking() <= 2L * length;
    }

    private int roomLostByLinking() {
        if (last == null) {
            return 0;
        }
        if (last.isHeapScratch()) {
            // Linking first moves these bytes to a native segment of their size.
            return Math.max(0, requireNonNull(pool).capacityFor(last.length()) - last.length());
        }
        return last.room();
    }

    /**
     * The memory that this chain keeps from being freed: the capacity of its segments. A value that other chains refer
     * to as well counts in full. It walks the segments, of which there is at most about one for each KiB.
     */
    public long pinnedBytes() {
        long bytes = 0;
        for (Segment segment = first; segment != null; segment = segment.next) {
            bytes += segment.pinnedBytes();
        }
        return bytes;
    }

    /** This chain's part of what the budget counts. A value that other chains refer to as well is split among them. */
    public long weight() {
        long bytes = 0;
        for (Segment segment = first; segment != null && pool != null; segment = segment.next) {
            if (segment.slab != null) {
                bytes += segment.slab.bytesPerSegment();
            } else if (segment.charge != HeapCharges.NONE) {
                bytes += pool.budget().shareOf(requireNonNull(segment.array));
            }
        }
        return bytes;
    }

    /** Moves bytes out of the slabs that the pool is emptying, except the first so many, which the kernel is using. */
    public void defragment(long bytesInFlight) {
        long position = 0;
        for (Segment segment = first; segment != null; segment = segment.next) {
            if (position >= bytesInFlight && segment.shouldMove()) {
                segment = replace(segment, requireNonNull(pool).take(segment.capacity()));
            }
            position += segment.length();
        }
    }

    /** Drops bytes that all lie in the first segment, which the caller has at hand. */
    public void consume(Segment segment, int length) {
        if (staysLinked(segment, length)) {
            segment.head += length;
            size -= length;
        } else {
            dropFirst();
        }
    }

    /**
     * Whether the first segment stays linked once so many bytes are taken. A window does even when empty, for reuse.
     */
    private static boolean staysLinked(Segment segment, int length) {
        return length < segment.length() || (segment.source != null && segment.next == null);
    }

    public void skip(long length) {
        Segment segment = first;
        if (segment != null && length < segment.length()) {
            segment.head += (int) length;
            size -= length;
        } else {
            skipSegments(length);
        }
    }

    private void skipSegments(long length) {
        while (length > 0) {
            Segment segment = requireNonNull(first);
            int count = (int) Math.min(length, segment.length());
            consume(segment, count);
            length -= count;
        }
    }

    private void dropFirst() {
        unlinkFirst().release();
    }

    public void clear() {
        while (first != null) {
            dropFirst();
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
        discharge(segment);
        return segment;
    }

    private void charge(Segment linked) {
        if (linked.slab == null && linked.source == null && pool != null) {
            pool.heapCharges.add(linked);
        }
    }

    private void discharge(Segment unlinked) {
        if (unlinked.charge != HeapCharges.NONE) {
            requireNonNull(pool).heapCharges.remove(unlinked);
        }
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
                segment.limit = segment.tail;
            }
            if (segment.length() == 0) {
                remove(segment);
            }
        }
    }

    /** Gives back a segment from {@link #writable} that the caller found nothing to write to. */
    public void dropLastIfEmpty() {
        if (last != null && last.length() == 0) {
            remove(last);
        }
    }

    /** Puts a heap segment with the same bytes in a segment's place, and returns it. */
    Segment replaceWithCopy(Segment original) {
        return replace(original, Segment.onHeap(original.length()));
    }

    private Segment replace(Segment original, Segment copy) {
        Memory.copy(original, original.head, copy, copy.tail, original.length());
        copy.tail += original.length();
        insertBefore(original, copy);
        remove(original);
        return copy;
    }

    void insertBefore(Segment successor, Segment segment) {
        charge(segment);
        segment.previous = successor.previous;
        segment.next = successor;
        if (successor.previous == null) {
            first = segment;
        } else {
            successor.previous.next = segment;
        }
        successor.previous = segment;
        size += segment.length();
    }

    /** Unlinks and releases a segment from anywhere in the chain. */
    void remove(Segment segment) {
        if (segment.previous == null) {
            first = segment.next;
        } else {
            segment.previous.next = segment.next;
        }
        if (segment.next == null) {
            last = segment.previous;
        } else {
            segment.next.previous = segment.previous;
        }
        segment.next = null;
        size -= segment.length();
        discharge(segment);
        segment.release();
    }

    /** Moves all the bytes onto a heap scratch segment, if they fit and one is free. {@link #compact()} must follow. */
    public void moveToHeapScratch() {
        if (pool != null && last != null && size <= SegmentPool.HEAP_SCRATCH_BYTES && !last.isHeapScratch()) {
            Segment heapScratch = pool.takeHeapScratch();
            if (heapScratch != null) {
                gatherInto(heapScratch);
            }
        }
    }

    /** Moves what is on a heap scratch segment to native memory, so that the next connection can use the scratch. */
    public void leaveHeapScratch() {
        while (last != null && last.isHeapScratch()) {
            Staging.stage(this, last, last.length());
        }
    }

    /** Moves bytes that have to wait into a smaller segment, if there is one that holds them all. */
    public void compact() {
        if (pool != null
                && first != null
                && size <= SegmentPool.LARGEST
                && pool.capacityFor(size) < first.pinnedBytes()) {
            gatherInto(pool.take(size));
        }
        leaveHeapScratch();
    }

    private void gatherInto(Segment target) {
        while (first != null) {
            Memory.copy(first, first.head, target, target.tail, first.length());
            target.tail += first.length();
            dropFirst();
        }
        link(target);
    }

    /**
     * Makes a prefix of at most {@code limit} bytes native, and returns its length. It may move any of the bytes, so no
     * send from this chain may be in flight.
     */
    public long prepareSend(long limit) {
        // No kernel takes more than this in one call.
        preparedBytes = (int) Staging.prepareSend(this, Math.min(limit, Integer.MAX_VALUE));
        return preparedBytes;
    }

    /** What {@link #prepareSend} last returned. */
    public long preparedBytes() {
        return preparedBytes;
    }
}
