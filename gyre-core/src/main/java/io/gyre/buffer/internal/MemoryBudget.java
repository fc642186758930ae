package io.gyre.buffer.internal;

import java.util.IdentityHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the pools of one group have allocated together, counted by slab so that loops rarely touch it, and the heap
 * arrays that wait in their chains.
 */
public final class MemoryBudget {
    private final AtomicLong allocated = new AtomicLong();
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

    /** Whether over three quarters of the limit are allocated. */
    public boolean isTight() {
        return allocated.get() > limit - limit / 4;
    }

    public boolean isExceeded() {
        return allocated.get() > limit;
    }

    synchronized void addHolder(byte[] array) {
        if (holders.merge(array, 1, Integer::sum) == 1) {
            add(array.length);
        }
    }

    synchronized int holdersOf(byte[] array) {
        return holders.getOrDefault(array, 0);
    }

    synchronized void removeHolder(byte[] array) {
        if (holders.computeIfPresent(array, (_, count) -> count == 1 ? null : count - 1) == null) {
            add(-array.length);
        }
    }

    /** Counts memory that was allocated, or with a negative number freed. */
    public void add(long bytes) {
        allocated.addAndGet(bytes);
    }
}
