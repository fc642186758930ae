package io.gyre.buffer.internal;

import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the pools of one group have allocated together, counted by slab so that loops rarely touch it, and the heap
 * arrays that wait in their chains.
 */
public final class MemoryBudget {
    /** The objects through which a chain refers to an array. Each queue that shares the array has its own. */
    private static final int REFERENCE_BYTES = 128;

    private static final int SMALLEST_GRAIN = 4096;

    private final AtomicInteger pools = new AtomicInteger();
    private final AtomicLong allocated = new AtomicLong();
    private final AtomicLong peak = new AtomicLong();
    private final long limit;

    /** How many segments wait on each array. A value written to many channels takes its memory only once. */
    private final IdentityHashMap<byte[], Integer> holders = new IdentityHashMap<>();

    public MemoryBudget(long limit) {
        if (limit <= 0) {
            throw new IllegalArgumentException("the buffer memory limit must be positive, not " + limit);
        }
        this.limit = limit;
    }

    /** Half of the JVM's maximum heap. */
    public static long defaultLimit() {
        return Runtime.getRuntime().maxMemory() / 2;
    }

    public long limit() {
        return limit;
    }

    public long allocated() {
        return allocated.get();
    }

    /** The most that was ever allocated. */
    public long peak() {
        return peak.get();
    }

    void addPool() {
        pools.incrementAndGet();
    }

    /**
     * The most that a pool should allocate in one step. Each pool has a partly used slab of each size, and under a
     * small limit or with many loops, those must not add up to much of it.
     */
    public long grain() {
        return Math.max(SMALLEST_GRAIN, Long.highestOneBit(limit / 128 / pools.get()));
    }

    /** Whether over three quarters of the limit are allocated. */
    public boolean isTight() {
        return allocated.get() > limit - limit / 4;
    }

    public boolean isExceeded() {
        return allocated.get() > limit;
    }

    synchronized void addHolder(byte[] array) {
        boolean first = holders.merge(array, 1, Integer::sum) == 1;
        add(REFERENCE_BYTES + (first ? (long) array.length : 0));
    }

    synchronized int holdersOf(byte[] array) {
        return holders.getOrDefault(array, 0);
    }

    /** What one of the array's holders answers for. */
    long shareOf(byte[] array) {
        return REFERENCE_BYTES + (long) array.length / Math.max(1, holdersOf(array));
    }

    synchronized void removeHolder(byte[] array) {
        boolean last = holders.computeIfPresent(array, (_, count) -> count == 1 ? null : count - 1) == null;
        add(-REFERENCE_BYTES - (last ? (long) array.length : 0));
    }

    /** Counts memory that was allocated, or with a negative number freed. */
    public void add(long bytes) {
        long now = allocated.addAndGet(bytes);
        if (now > peak.get()) {
            peak.accumulateAndGet(now, Math::max);
        }
    }
}
