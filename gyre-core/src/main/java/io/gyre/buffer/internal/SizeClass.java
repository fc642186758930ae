package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool's segments of one size. The last one freed is the next one taken, as it is still in the CPU's cache. */
final class SizeClass {
    final SegmentPool pool;
    final int segmentBytes;
    final int slabBytes;

    private final boolean onHeap;
    private final List<Slab> slabs = new ArrayList<>();
    private @Nullable Segment free;

    SizeClass(SegmentPool pool, int segmentBytes, int slabBytes, boolean onHeap) {
        this.pool = pool;
        this.segmentBytes = segmentBytes;
        this.slabBytes = slabBytes;
        this.onHeap = onHeap;
    }

    /** Whether a segment can be taken without going past this many slabs. */
    boolean hasSpare(int maxSlabs) {
        return free != null || slabs.size() < maxSlabs;
    }

    Segment take() {
        Segment segment = free;
        if (segment == null) {
            segment = cut();
        } else {
            free = segment.next;
            segment.reuse();
        }
        requireNonNull(segment.slab).countTaken();
        pool.usedChanged(segmentBytes);
        return segment;
    }

    private Segment cut() {
        Segment segment = slabs.isEmpty() ? null : slabs.getLast().cut();
        if (segment != null) {
            return segment;
        }
        Slab slab = new Slab(this, onHeap);
        slabs.add(slab);
        pool.slabsChanged(slabBytes);
        return requireNonNull(slab.cut());
    }

    void recycle(Segment segment) {
        segment.next = free;
        free = segment;
        pool.usedChanged(-segmentBytes);
    }

    boolean hasEmptySlab() {
        // This runs in every turn, so it loops by index and allocates no iterator.
        for (int i = 0; i < slabs.size(); i++) {
            if (slabs.get(i).isUnused()) {
                return true;
            }
        }
        return false;
    }

    /** Frees the slabs that have no segment in use. */
    void trim() {
        if (!hasEmptySlab()) {
            return;
        }
        Segment candidate = free;
        free = null;
        while (candidate != null) {
            Segment following = candidate.next;
            if (!requireNonNull(candidate.slab).isUnused()) {
                candidate.next = free;
                free = candidate;
            }
            candidate = following;
        }
        for (Slab slab : slabs) {
            if (slab.isUnused()) {
                slab.free();
                pool.slabsChanged(-slabBytes);
            }
        }
        slabs.removeIf(Slab::isUnused);
    }
}
