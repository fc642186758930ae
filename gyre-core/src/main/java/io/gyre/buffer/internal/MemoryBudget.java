package io.gyre.buffer.internal;

import java.util.concurrent.atomic.AtomicLong;

/** What the pools of one group have allocated together, counted by slab so that loops rarely touch it. */
public final class MemoryBudget {
    private final AtomicLong allocated = new AtomicLong();
    private final long limit;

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

    /** Whether three quarters are spent. */
    public boolean isTight() {
        return allocated.get() > limit - limit / 4;
    }

    public boolean isExceeded() {
        return allocated.get() > limit;
    }

    void add(long bytes) {
        allocated.addAndGet(bytes);
    }
}
