package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/**
 * The heap segments in one pool's chains, such as large values in a write queue. Peers that do not read could fill the
 * heap with those, so they count against the budget. They are counted only after each turn: most have
 * been sent by then, which saves taking the budget's lock for them.
 */
final class HeapCharges {
    /** A segment's {@code charge} is one of these, or its index in {@link #uncharged}. */
    static final int NONE = -1;

    private static final int CHARGED = -2;

    private final MemoryBudget budget;
    private final List<Segment> uncharged = new ArrayList<>();

    HeapCharges(MemoryBudget budget) {
        this.budget = budget;
    }

    void add(Segment segment) {
        segment.charge = uncharged.size();
        uncharged.add(segment);
    }

    void remove(Segment segment) {
        if (segment.charge == CHARGED) {
            budget.removeHolder(requireNonNull(segment.array));
        } else {
            Segment moved = uncharged.removeLast();
            if (moved != segment) {
                moved.charge = segment.charge;
                uncharged.set(moved.charge, moved);
            }
        }
        segment.charge = NONE;
    }

    void charge() {
        while (!uncharged.isEmpty()) {
            Segment segment = uncharged.removeLast();
            segment.charge = CHARGED;
            budget.addHolder(requireNonNull(segment.array));
        }
    }
}
