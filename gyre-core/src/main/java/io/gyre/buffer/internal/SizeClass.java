package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's segments of one size. The last one freed is the next one taken, as it is still in the CPU's cache. */
final class SizeClass {
    final SegmentPool pool;
    final int segmentBytes;

    private final int maxSlabBytes;
    private final boolean onHeap;
    private final List<Slab> slabs = new ArrayList<>();

    /** The slabs that are being emptied, the fullest last. */
    private final List<Slab> draining = new ArrayList<>();

    /** The slab that may have segments that were never used. */
    private @Nullable Slab newest;

    private @Nullable Segment free;
    private int slabsInUse;

    SizeClass(SegmentPool pool, int segmentBytes, int maxSlabBytes, boolean onHeap) {
        this.pool = pool;
        this.segmentBytes = segmentBytes;
        this.maxSlabBytes = maxSlabBytes;
        this.onHeap = onHeap;
    }

    /** Whether a segment can be taken without going past this many slabs. */
    boolean hasSpare(int maxSlabs) {
        return free != null || slabs.size() < maxSlabs;
    }

    Segment take() {
        Segment segment = free != null ? free : refill();
        free = segment.next;
        segment.reuse();
        if (requireNonNull(segment.slab).countTaken()) {
            slabsInUse++;
        }
        pool.usedChanged(segmentBytes);
        return segment;
    }

    /** Finds the start of a new free list. Room in a slab that was being emptied is better than another slab. */
    private Segment refill() {
        Segment segment = newest == null ? null : newest.cut();
        while (segment == null && !draining.isEmpty()) {
            segment = draining.removeLast().stopDraining();
        }
        if (segment != null) {
            return segment;
        }
        Slab slab = new Slab(this, Math.clamp(pool.budget().grain(), segmentBytes, maxSlabBytes), onHeap);
        slabs.add(slab);
        newest = slab;
        pool.slabsChanged(slab.bytes);
        return requireNonNull(slab.cut());
    }

    void recycle(Segment segment, Slab slab) {
        if (slab.isUnused()) {
            slabsInUse--;
        }
        addFree(segment, slab);
        pool.usedChanged(-segmentBytes);
    }

    private void addFree(Segment segment, Slab slab) {
        if (slab.isDraining()) {
            slab.setAside(segment);
        } else {
            segment.next = free;
            free = segment;
        }
    }

    boolean hasEmptySlab() {
        return slabsInUse < slabs.size();
    }

    /**
     * Marks the emptiest slabs as draining, as many as the others have room for, and returns whether there are any.
     */
    boolean drainSparseSlabs() {
        for (Slab slab : draining) {
            addAllFree(slab.stopDraining());
        }
        draining.clear();
        for (Segment unused; newest != null && (unused = newest.cut()) != null; ) {
            addFree(unused, newest);
        }
        long room = slabs.stream().mapToLong(Slab::room).sum();
        slabs.sort(Comparator.comparingInt(Slab::inUse));
        for (Slab slab : slabs) {
            // Its own room is lost, and its segments take as much of the others' as they are many.
            room -= slab.room() + slab.inUse();
            if (room < 0) {
                break;
            }
            slab.startDraining();
            draining.add(slab);
        }
        Segment all = free;
        free = null;
        addAllFree(all);
        return !draining.isEmpty();
    }

    private void addAllFree(@Nullable Segment first) {
        while (first != null) {
            Segment following = first.next;
            addFree(first, requireNonNull(first.slab));
            first = following;
        }
    }

    /** Frees the slabs that have no segment in use. */
    void trim() {
        if (!hasEmptySlab()) {
            return;
        }
        for (Slab slab : slabs) {
            if (slab.isUnused()) {
                // This takes its segments off the free list below.
                slab.startDraining();
                slab.free();
                pool.slabsChanged(-slab.bytes);
            }
        }
        Segment all = free;
        free = null;
        addAllFree(all);
        slabs.removeIf(Slab::isUnused);
        draining.removeIf(Slab::isUnused);
        if (newest != null && newest.isUnused()) {
            newest = null;
        }
    }
}
