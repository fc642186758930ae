package io.gyre.loop.internal;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A list of chunks, each of which is filled once. A submitter claims a slot with one atomic addition, which unlike a
 * compare-and-set cannot fail, and it never waits for another thread.
 *
 * <p>A chunk's array is used again once the loop has emptied it. That is safe even if a submitter has stood still with
 * the old chunk in hand, because that chunk stays full.
 */
final class ChunkedTaskQueue implements TaskQueue {
    /** The loop's count is the middle of an array, so that submitters read nothing on its cache lines. */
    private static final int MIDDLE = 16;

    private static final class Chunk {
        /** How many tasks came before this chunk's first. */
        private final long start;

        private final AtomicReferenceArray<@Nullable Runnable> slots;
        private final AtomicReference<@Nullable Chunk> next = new AtomicReference<>();

        /** How many slots have been asked for. Those who come too late push it past the number that there are. */
        private final AtomicLong claimed = new AtomicLong();

        Chunk(long start, AtomicReferenceArray<@Nullable Runnable> slots) {
            this.start = start;
            this.slots = slots;
        }
    }

    private final int chunkLength;
    private final AtomicLongArray taken = new AtomicLongArray(2 * MIDDLE);
    private final AtomicReference<@Nullable AtomicReferenceArray<@Nullable Runnable>> spare = new AtomicReference<>();

    /** No slot is claimed in a chunk until this has reached it. */
    private final AtomicReference<Chunk> tail;

    private Chunk head;

    // Copies of the head's fields, which lie next to a count that submitters keep changing.
    private long headStart;
    private AtomicReferenceArray<@Nullable Runnable> headSlots;

    ChunkedTaskQueue(int chunkLength) {
        this.chunkLength = chunkLength;
        headSlots = new AtomicReferenceArray<>(chunkLength);
        head = new Chunk(0, headSlots);
        tail = new AtomicReference<>(head);
    }

    @Override
    public void add(Runnable task) {
        while (true) {
            Chunk chunk = tail();
            long slot = chunk.claimed.getAndIncrement();
            if (slot < chunkLength) {
                chunk.slots.lazySet((int) slot, task);
                return;
            }
            movePast(chunk);
        }
    }

    /** Everybody who finds a chunk full does both steps, so nobody waits for a thread that has stopped between them. */
    private void movePast(Chunk full) {
        if (full.next.get() == null) {
            var slots = spare.getAndSet(null);
            var next = new Chunk(
                    full.start + chunkLength, slots != null ? slots : new AtomicReferenceArray<>(chunkLength));
            full.next.compareAndSet(null, next);
        }
        tail.compareAndSet(full, requireNonNull(full.next.get()));
    }

    @Override
    public @Nullable Runnable poll() {
        long position = taken.get(MIDDLE);
        if (position - headStart == chunkLength && !moveHead()) {
            return null;
        }
        int slot = (int) (position - headStart);
        Runnable task = headSlots.get(slot);
        if (task != null) {
            headSlots.lazySet(slot, null);
            taken.lazySet(MIDDLE, position + 1);
        }
        return task;
    }

    private boolean moveHead() {
        Chunk next = head.next.get();
        if (next == null) {
            return false;
        }
        spare.set(headSlots);
        head = next;
        headStart = next.start;
        headSlots = next.slots;
        return true;
    }

    @Override
    public int size() {
        // This count is read first, so that it cannot have passed the other.
        long gone = taken.get(MIDDLE);
        Chunk chunk = tail();
        long added = chunk.start + Math.min(chunk.claimed.get(), chunkLength);
        return (int) Math.min(added - gone, Integer.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return size() == 0;
    }

    private Chunk tail() {
        return requireNonNull(tail.get());
    }
}
