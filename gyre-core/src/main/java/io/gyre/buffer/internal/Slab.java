package io.gyre.buffer.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One allocation, cut into segments of one size. */
final class Slab {
    private static final int CACHE_LINE = 64;
    private static final int PAGE = 4096;

    final SizeClass sizeClass;
    final int bytes;

    private final @Nullable Arena arena;
    private final byte @Nullable [] array;
    private final ByteBuffer memory;
    private final long address;
    private final int segments;
    private int nextStart;
    private int inUse;

    /** Whether it is being emptied. Its free segments are then set aside, and not used again. */
    private boolean draining;

    private @Nullable Segment setAside;

    @SuppressWarnings("MustBeClosedChecker") // The arena lasts until free().
    Slab(SizeClass sizeClass, int bytes, boolean onHeap) {
        this.sizeClass = sizeClass;
        this.bytes = bytes;
        segments = (bytes - sizeClass.segmentBytes) / stride(sizeClass.segmentBytes) + 1;
        if (onHeap) {
            arena = null;
            array = new byte[bytes];
            memory = ByteBuffer.wrap(array);
            address = 0;
        } else {
            // The arena is confined, because closing a shared arena stops every thread in the JVM for a handshake.
            arena = Arena.ofConfined();
            MemorySegment allocation = arena.allocate(bytes, CACHE_LINE);
            array = null;
            memory = allocation.asByteBuffer();
            address = allocation.address();
        }
    }

    /** A segment that was never used, or null when all have been cut. */
    @Nullable
    Segment cut() {
        if (nextStart + sizeClass.segmentBytes > bytes) {
            return null;
        }
        int start = nextStart;
        int limit = start + sizeClass.segmentBytes;
        nextStart += stride(sizeClass.segmentBytes);
        return new Segment(memory, array, address, start, limit, this);
    }

    /**
     * Often only the start of a small segment is used. If the starts were a power of two apart, they would compete for
     * the same few sets of the CPU's cache, so a gap staggers them.
     */
    private static int stride(int segmentBytes) {
        return segmentBytes <= PAGE ? segmentBytes + CACHE_LINE : segmentBytes;
    }

    /** Returns whether the slab was unused until now. */
    boolean countTaken() {
        return inUse++ == 0;
    }

    int inUse() {
        return inUse;
    }

    /** How many more segments it has. */
    int room() {
        return segments - inUse;
    }

    /** What each segment in use costs. Those that could not leave a draining slab share the whole of it. */
    int bytesPerSegment() {
        return bytes / (draining ? inUse : segments);
    }

    boolean isDraining() {
        return draining;
    }

    void startDraining() {
        draining = true;
    }

    /** Returns the first of the segments that were set aside, which are linked to each other. */
    @Nullable
    Segment stopDraining() {
        Segment first = setAside;
        setAside = null;
        draining = false;
        return first;
    }

    void setAside(Segment segment) {
        segment.next = setAside;
        setAside = segment;
    }

    boolean isUnused() {
        return inUse == 0;
    }

    void recycle(Segment segment) {
        inUse--;
        sizeClass.recycle(segment, this);
    }

    void free() {
        if (arena != null) {
            arena.close();
        }
    }
}
