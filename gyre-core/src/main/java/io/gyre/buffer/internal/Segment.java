package io.gyre.buffer.internal;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A run of bytes, {@code head} to {@code tail} of {@link #memory}, with room to append up to {@code limit}.
 *
 * <p>A segment has one owner, which gives the memory back with {@link #release()}. Appending changes only what lies
 * behind the tail, so a range given to the kernel stays intact meanwhile. A <em>window</em> is a segment with no
 * memory of its own, which shows part of another: that is how a frame is lent.
 *
 * <p>The bounds and links are plain fields, because parsing and sending touch them for every message.
 */
public final class Segment {
    /** Big-endian, shared with the slab's other segments, and only ever accessed by absolute index. */
    public ByteBuffer memory;

    /** The array behind {@link #memory}, if that is on the heap. */
    public byte @Nullable [] array;

    public int head;
    public int tail;
    public @Nullable Segment next;

    @Nullable
    Segment previous;

    final int start;
    int limit;

    /** The owner, plus one for each window that is open on these bytes. */
    private int users = 1;

    final @Nullable Slab slab;

    /** Whether and where {@link HeapCharges} has recorded it. */
    int charge = HeapCharges.NONE;

    /** For a window, the segment that it looks into. */
    @Nullable
    Segment source;

    /** The address of {@link #memory}'s first byte, or 0 on the heap. */
    private final long base;

    private @Nullable ByteBuffer cursor;
    private boolean immutable;

    Segment(ByteBuffer memory, byte @Nullable [] array, long base, int start, int limit, @Nullable Slab slab) {
        this.memory = memory;
        this.array = array;
        this.base = base;
        this.start = start;
        this.limit = limit;
        this.slab = slab;
        head = start;
        tail = start;
    }

    /** An empty segment that the collector frees. */
    static Segment onHeap(int capacity) {
        byte[] array = new byte[capacity];
        return new Segment(ByteBuffer.wrap(array), array, 0, 0, capacity, null);
    }

    /** A full segment over part of an array that nobody will change. */
    public static Segment over(byte[] array, int offset, int length) {
        Segment segment = new Segment(ByteBuffer.wrap(array), array, 0, offset, offset + length, null);
        segment.tail = segment.limit;
        segment.immutable = true;
        return segment;
    }

    /** A full segment over a direct buffer's remaining bytes, which the caller keeps alive until they are sent. */
    public static Segment over(ByteBuffer direct) {
        ByteBuffer memory = direct.slice();
        Segment segment =
                new Segment(memory, null, MemorySegment.ofBuffer(memory).address(), 0, memory.capacity(), null);
        segment.tail = segment.limit;
        segment.immutable = true;
        return segment;
    }

    public int length() {
        return tail - head;
    }

    /** How many more bytes fit. */
    public int room() {
        return limit - tail;
    }

    public int capacity() {
        return limit - start;
    }

    /** The memory that it keeps from being freed. On the heap that is the whole array, however little of it is left. */
    int pinnedBytes() {
        if (source != null) {
            return source.pinnedBytes();
        }
        return array != null ? array.length : capacity();
    }

    /** Whether its bytes should move, so that its slab can be freed, and no window shows them where they are. */
    boolean shouldMove() {
        return slab != null && slab.isDraining() && users == 1;
    }

    /** Whether its memory belongs to somebody else, such as a Bytes, and so must not be changed. */
    boolean isImmutable() {
        return source == null ? immutable : source.immutable;
    }

    /** Whether the kernel can be given this segment's addresses. */
    public boolean isNative() {
        return base != 0;
    }

    /** Whether it is one of the few pooled segments that are on the heap: see {@link Chain}. */
    boolean isHeapScratch() {
        return slab != null && base == 0;
    }

    /** Where a send reads from. */
    public long headAddress() {
        return base + head;
    }

    /** Where a receive writes to. */
    public long tailAddress() {
        return base + tail;
    }

    /** The first {@code length} bytes, for a JDK call. Valid until the next call of this or {@link #roomView()}. */
    public ByteBuffer bytesView(int length) {
        return cursor().limit(head + length).position(head);
    }

    /** The room, for a JDK call; advance {@link #tail} by what it wrote. */
    public ByteBuffer roomView() {
        return cursor().limit(limit).position(tail);
    }

    private ByteBuffer cursor() {
        if (cursor == null) {
            cursor = memory.duplicate();
        }
        return cursor;
    }

    /** Keeps the memory from being reused until a window that shows it has been released too. */
    void addWindow() {
        users++;
    }

    /** Makes a released segment as good as new, for its next owner. */
    void reuse() {
        head = start;
        tail = start;
        next = null;
        users = 1;
    }

    /** Gives the memory back. A pooled segment may be released only on its pool's loop. */
    public void release() {
        Segment viewed = source;
        if (viewed != null) {
            source = null;
            viewed.release();
        } else if (--users == 0 && slab != null) {
            slab.recycle(this);
        }
    }
}
