package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;

/**
 * The heap segments in one pool's chains, such as large values in a write queue. Peers that do not read could fill the
 * heap with those, so they count against the budget. They are counted only after each turn, or once
 * many have gathered: most have been sent by then, which saves taking the budget's lock for them.
 */
final class HeapCharges {
    /** A segment's {@code charge} is one of these, or its index in {@link #uncharged}. */
    static final int NONE = -1;

    private static final int CHARGED = -2;

    private final MemoryBudget budget;
    private final List<Segment> uncharged = new ArrayList<>();

    /** The bytes of all the arrays, with a shared one counted for each segment. */
    private long bytes;

    /** The arrays' bytes as of the last charge, or less if some have gone since. */
    private long chargedUpTo;

    HeapCharges(MemoryBudget budget) {
        this.budget = budget;
    }

    void add(Segment segment) {
        byte[] array = requireNonNull(segment.array);
        if (!uncharged.isEmpty() && uncharged.getLast().array == array) {
            // A value that is being written to many channels takes no more memory for that.
            chargedUpTo += array.length;
        }
        segment.charge = uncharged.size();
        uncharged.add(segment);
        bytes += array.length;
        if (bytes - chargedUpTo > 2 * budget.grain()) {
            charge();
        }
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
        bytes -= requireNonNull(segment.array).length;
        chargedUpTo = Math.min(chargedUpTo, bytes);
    }

    long bytes() {
        return bytes;
    }

    void charge() {
        chargedUpTo = bytes;
        while (!uncharged.isEmpty()) {
            Segment segment = uncharged.removeLast();
            segment.charge = CHARGED;
            budget.addHolder(requireNonNull(segment.array));
        }
    }
}
