package io.gyre.connection;

import io.gyre.buffer.internal.MemoryBudget;
import java.util.ArrayList;
import java.util.List;

/**
 * Brings one group's memory back within its limit, in rounds. In a round every loop weighs its connections, the last to
 * answer chooses the heaviest of all, and every loop closes its part of them. No loop waits for another: each has a
 * {@link MemoryGuard} that takes the steps as they are asked of it. Thread-safe, and only loops take its lock.
 */
final class Shedding {
    private enum Phase {
        IDLE,
        WEIGHING,
        CLOSING
    }

    private final MemoryBudget budget;

    /** A round makes this much room below the limit, so that its cost is spread over that much growth. */
    private final long margin;

    private final List<MemoryGuard> guards = new ArrayList<>();
    private List<Holder> holders = new ArrayList<>();
    private volatile Phase phase = Phase.IDLE;
    private volatile int loops;
    private int awaited;
    private long lastBegan;
    private long allocatedAtStart;

    /** What the last round had to leave. It is over the limit only for memory that no close would free. */
    private volatile long left;

    /** The group's memory when the last round chose its victims. */
    private volatile long allocatedAtChoice;

    Shedding(MemoryBudget budget, long now) {
        this.budget = budget;
        margin = budget.limit() / 16;
        lastBegan = now;
    }

    synchronized void join(MemoryGuard guard) {
        guards.add(guard);
        loops = guards.size();
    }

    boolean isUnderWay() {
        return phase != Phase.IDLE;
    }

    /** One loop's part of the margin. */
    long loopMargin() {
        return margin / loops;
    }

    /** Above this, a loop that keeps growing stops reading until the round is over. */
    long stopLevel() {
        return Math.max(budget.limit(), left) + margin + margin / 2;
    }

    /** Above this, a loop that keeps growing closes its own heaviest connections without waiting for the round. */
    long lastResortLevel() {
        return Math.max(budget.limit(), left) + 2 * margin + margin / 2;
    }

    /**
     * Begins a round if the memory is over the limit, and has grown by the margin since the last. A round that changed
     * nothing is left to {@link #review}. The memory may be an aborted connection's, which comes back only when its
     * loop goes on, so rounds that followed each other at once would hold that loop for ever.
     */
    void beginIfGrown(long now) {
        long allocated = budget.allocated();
        if (!isUnderWay() && allocated != allocatedAtChoice && allocated > Math.max(budget.limit(), left + margin)) {
            begin(now);
        }
    }

    /** Begins a round if the memory is over the limit, however little, and none has begun for this long. */
    synchronized void review(long now, long intervalNanos) {
        left = Math.min(left, budget.allocated());
        if (budget.isExceeded() && now - lastBegan >= intervalNanos) {
            begin(now);
        }
    }

    private synchronized void begin(long now) {
        if (phase != Phase.IDLE) {
            return;
        }
        phase = Phase.WEIGHING;
        lastBegan = now;
        allocatedAtStart = budget.allocated();
        // A loop that has ended refuses, and has no connections left.
        guards.removeIf(guard -> !guard.askToWeigh());
        awaited = guards.size();
        if (awaited == 0) {
            phase = Phase.IDLE;
        }
    }

    /** One loop's answer to {@link MemoryGuard#askToWeigh()}. */
    synchronized void weighed(List<Holder> more) {
        assert phase == Phase.WEIGHING : phase;
        holders.addAll(more);
        if (--awaited > 0) {
            return;
        }
        long allocated = budget.allocated();
        allocatedAtChoice = allocated;
        Holder.Choice choice = Holder.choose(holders, allocated, budget.limit(), budget.limit() - margin, margin);
        // Growth during the round is in nobody's weight, and must not pass for memory that no close would free.
        long unweighed =
                allocatedAtStart - holders.stream().mapToLong(Holder::weight).sum();
        left = Math.min(choice.remaining(), Math.max(budget.limit(), unweighed + margin));
        holders = new ArrayList<>();
        phase = Phase.CLOSING;
        for (MemoryGuard guard : guards) {
            List<Holder> part = choice.victims().stream()
                    .filter(victim -> victim.guard() == guard)
                    .toList();
            if (!part.isEmpty() && guard.askToClose(part, allocated)) {
                awaited++;
            }
        }
        endIfDone();
    }

    /** One loop's answer to {@link MemoryGuard#askToClose}, once the memory is back. */
    synchronized void closed() {
        assert phase == Phase.CLOSING : phase;
        awaited--;
        endIfDone();
    }

    private void endIfDone() {
        if (awaited == 0) {
            phase = Phase.IDLE;
            guards.forEach(MemoryGuard::roundEnded);
        }
    }
}
