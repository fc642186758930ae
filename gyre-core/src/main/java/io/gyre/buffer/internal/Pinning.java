package io.gyre.buffer.internal;

/** A stage that holds memory outside its buffers, and charges it to the {@link MemoryBudget} itself. */
public interface Pinning {
    /** How much, which adds to its connection's weight when the group is at its limit. It is asked on the loop. */
    long pinnedBytes();
}
