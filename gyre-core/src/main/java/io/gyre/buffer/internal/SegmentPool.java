package io.gyre.buffer.internal;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** One loop's pooled memory. It may be built anywhere, allocates on first use, and is then used on that loop alone. */
public final class SegmentPool {
    public static final int SMALLEST = 512;
    public static final int LARGEST = 64 * 1024;

    /** Room for one full read, and for the start of a small message that was left from the read before. */
    static final int HEAP_SCRATCH_BYTES = LARGEST + 1024;

    private static final int MAX_HEAP_SCRATCH_SEGMENTS = 4;
    private static final int WORKING_CACHE_BYTES = LARGEST + 2 * HEAP_SCRATCH_BYTES;
    private static final int MIN_SLAB_BYTES = 128 * 1024;

    /**
     * Each power of two from the smallest size to the largest, so that bytes always fill over half of their segment.
     */
    private final SizeClass[] nativeClasses = new SizeClass[classIndex(LARGEST) + 1];

    private final SizeClass heapScratch = new SizeClass(this, HEAP_SCRATCH_BYTES, HEAP_SCRATCH_BYTES, true);
    private final ArrayDeque<Chain> spareChains = new ArrayDeque<>();
    private final MemoryBudget budget;

    final HeapCharges heapCharges;
    private long usedBytes;
    private long slabBytes;
    private long otherBytes;

    public SegmentPool(MemoryBudget budget) {
        this.budget = budget;
        budget.addPool();
        heapCharges = new HeapCharges(budget);
        for (int i = 0; i < nativeClasses.length; i++) {
            int segmentBytes = SMALLEST << i;
            nativeClasses[i] = new SizeClass(this, segmentBytes, Math.max(MIN_SLAB_BYTES, 8 * segmentBytes), false);
        }
    }

    /**
     * The smallest empty segment that holds {@code bytes}, or the largest there is. The budget never refuses one: a
     * driver must have somewhere to put what has arrived, so the layers above keep the limit by shedding load.
     */
    public Segment take(long bytes) {
        return classFor(bytes).take();
    }

    /** One of the few heap segments on which the running callback's small messages are handled, if one is free. */
    @Nullable
    Segment takeHeapScratch() {
        return heapScratch.hasSpare(MAX_HEAP_SCRATCH_SEGMENTS) ? heapScratch.take() : null;
    }

    /** An empty chain of this pool. Connections borrow these too, so that an idle one has none. */
    public Chain takeChain() {
        Chain chain = spareChains.pollLast();
        return chain != null ? chain : new Chain(this);
    }

    /** Takes back an empty chain that nothing refers to any more. */
    public void recycle(Chain chain) {
        chain.mayUseHeapScratch = false;
        spareChains.add(chain);
    }

    int capacityFor(long bytes) {
        return classFor(bytes).segmentBytes;
    }

    private SizeClass classFor(long bytes) {
        return nativeClasses[classIndex(Math.clamp(bytes, SMALLEST, LARGEST))];
    }

    private static int classIndex(int bytes) {
        return Integer.numberOfLeadingZeros(SMALLEST - 1) - Integer.numberOfLeadingZeros(bytes - 1);
    }

    public MemoryBudget budget() {
        return budget;
    }

    /** Counts against the budget the heap arrays that this pool's chains still refer to. Call it after each turn. */
    public void chargeHeap() {
        heapCharges.charge();
    }

    /**
     * Counts against the budget what waits on the heap in no chain, such as messages, or no longer does if negative.
     */
    public void chargeOther(long bytes) {
        otherBytes += bytes;
        budget.add(bytes);
    }

    /**
     * All that this loop holds, on the heap too, apart from the cache that even one short read needs. A value in many
     * chains counts for each.
     */
    public long heldBytes() {
        return Math.max(usedBytes, slabBytes - WORKING_CACHE_BYTES) + heapCharges.bytes() + otherBytes;
    }

    /** The capacity of the segments that have been taken and not released. */
    public long usedBytes() {
        return usedBytes;
    }

    /** The memory that is allocated but not in use. */
    public long cachedBytes() {
        return slabBytes - usedBytes;
    }

    /** Whether {@link #trim()} would free anything. */
    public boolean canTrim() {
        for (SizeClass sizeClass : nativeClasses) {
            if (sizeClass.hasEmptySlab()) {
                return true;
            }
        }
        return heapScratch.hasEmptySlab();
    }

    /** Frees every slab with no segment in use. One that the kernel may still write to is thus never freed. */
    public void trim() {
        spareChains.clear();
        for (SizeClass sizeClass : nativeClasses) {
            sizeClass.trim();
        }
        heapScratch.trim();
    }

    /**
     * Picks the slabs whose segments would fit into the others, and returns whether there are any. {@link
     * Chain#defragment} then moves bytes out of them, and {@link #trim()} frees those that have become empty.
     */
    public boolean drainSparseSlabs() {
        boolean any = false;
        for (SizeClass sizeClass : nativeClasses) {
            any |= sizeClass.drainSparseSlabs();
        }
        return any;
    }

    void usedChanged(int bytes) {
        usedBytes += bytes;
    }

    void slabsChanged(long bytes) {
        slabBytes += bytes;
        budget.add(bytes);
    }
}
