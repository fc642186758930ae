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

    private final @Nullable Arena arena;
    private final byte @Nullable [] array;
    private final ByteBuffer memory;
    private final long address;
    private int nextStart;
    private int inUse;

    @SuppressWarnings("MustBeClosedChecker") // The arena lasts until free().
    Slab(SizeClass sizeClass, boolean onHeap) {
        this.sizeClass = sizeClass;
        if (onHeap) {
            arena = null;
            array = new byte[sizeClass.slabBytes];
            memory = ByteBuffer.wrap(array);
            address = 0;
        } else {
            // The arena is confined, because closing a shared arena stops every thread in the JVM for a handshake.
            arena = Arena.ofConfined();
            MemorySegment allocation = arena.allocate(sizeClass.slabBytes, CACHE_LINE);
            array = null;
            memory = allocation.asByteBuffer();
            address = allocation.address();
        }
    }

    /** A segment that was never used, or null when all have been cut. */
    @Nullable
    Segment cut() {
        if (nextStart + sizeClass.segmentBytes > sizeClass.slabBytes) {
            return null;
        }
        int start = nextStart;
        int limit = start + sizeClass.segmentBytes;
        // Often only the start of a small segment is used. If the starts were a power of two apart, they would compete
        // for the same few sets of the CPU's cache, so a gap staggers them.
        nextStart = sizeClass.segmentBytes <= PAGE ? limit + CACHE_LINE : limit;
        return new Segment(memory, array, address, start, limit, this);
    }

    void countTaken() {
        inUse++;
    }

    boolean isUnused() {
        return inUse == 0;
    }

    void recycle(Segment segment) {
        inUse--;
        sizeClass.recycle(segment);
    }

    void free() {
        if (arena != null) {
            arena.close();
        }
    }
}
