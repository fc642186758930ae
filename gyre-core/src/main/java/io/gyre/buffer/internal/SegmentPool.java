package io.gyre.buffer.internal;

/** One loop's off-heap memory. It may be built anywhere, allocates on first use, and is then used on that loop alone. */
public final class SegmentPool {
    public static final int SMALLEST = 512;
    public static final int LARGEST = 64 * 1024;

    private static final int SCRATCH_BYTES = 4096;

    // Each size is at most eight times the last, which bounds what a few waiting bytes can pin.
    private final SizeClass tiny = new SizeClass(this, SMALLEST, 128 * 1024);
    private final SizeClass small = new SizeClass(this, 4 * 1024, 256 * 1024);
    private final SizeClass medium = new SizeClass(this, 16 * 1024, 256 * 1024);
    private final SizeClass large = new SizeClass(this, LARGEST, 512 * 1024);
    private final SizeClass[] all = {tiny, small, medium, large};
    private final MemoryBudget budget;

    /** Where text passes on its way to a String, which can only be made from an array. */
    public final byte[] scratch = new byte[SCRATCH_BYTES];

    long usedBytes;
    private long slabBytes;

    public SegmentPool(MemoryBudget budget) {
        this.budget = budget;
    }

    /**
     * The smallest empty segment that holds {@code bytes}, or the largest there is. The budget never refuses one: a
     * driver must have somewhere to put what has arrived, so the layers above keep the limit by shedding load.
     */
    public Segment take(long bytes) {
        return classFor(bytes).take();
    }

    int capacityFor(long bytes) {
        return classFor(bytes).segmentBytes;
    }

    private SizeClass classFor(long bytes) {
        if (bytes <= small.segmentBytes) {
            return bytes <= SMALLEST ? tiny : small;
        }
        return bytes <= medium.segmentBytes ? medium : large;
    }

    public MemoryBudget budget() {
        return budget;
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
        for (SizeClass sizeClass : all) {
            if (sizeClass.hasEmptySlab()) {
                return true;
            }
        }
        return false;
    }

    /** Frees every slab with no segment in use. One that the kernel may still write to is thus never freed. */
    public void trim() {
        for (SizeClass sizeClass : all) {
            sizeClass.trim();
        }
    }

    void slabsChanged(long bytes) {
        slabBytes += bytes;
        budget.add(bytes);
    }
}
