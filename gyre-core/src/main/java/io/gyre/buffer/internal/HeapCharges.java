package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/**
 * The heap segments in one pool's chains, such as large values in a write queue. Peers that do not read could fill the
 * heap with those, so they count against the budget. Most are sent in the turn that links them, and never touch it.
 */
final class HeapCharges {
    /** A segment's {@code charge} is one of these, or its index in {@link #fresh}. */
    static final int NONE = -1;

    private static final int CHARGED = -2;

    private final MemoryBudget budget;
    private final List<Segment> fresh = new ArrayList<>();

    HeapCharges(MemoryBudget budget) {
        this.budget = budget;
    }

    void add(Segment segment) {
        segment.charge = fresh.size();
        fresh.add(segment);
    }

    void remove(Segment segment) {
        if (segment.charge == CHARGED) {
            budget.letGo(requireNonNull(segment.array));
        } else {
            Segment moved = fresh.removeLast();
            if (moved != segment) {
                moved.charge = segment.charge;
                fresh.set(moved.charge, moved);
            }
        }
        segment.charge = NONE;
    }

    void charge() {
        while (!fresh.isEmpty()) {
            Segment segment = fresh.removeLast();
            segment.charge = CHARGED;
            budget.hold(requireNonNull(segment.array));
        }
    }
}
