package io.gyre.connection;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopLocal;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One loop's part in keeping its group's buffers within their limit. {@link Connection} pauses connections as the limit nears;
 * this lets them go again, and at the limit closes the group's heaviest connection.
 */
final class MemoryGuard extends Timer {
    private static final long REVIEW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final LoopLocal<MemoryGuard> GUARDS = new LoopLocal<>(loop -> new MemoryGuard(LoopCore.of(loop)));

    private final LoopCore core;
    private final MemoryBudget budget;

    /** Set while a search started here is going round the loops, or has found nothing and need not be repeated yet. */
    private volatile boolean searching;

    private volatile boolean foundNothing;

    private MemoryGuard(LoopCore core) {
        this.core = core;
        budget = core.pool().budget();
        core.onMemoryPressure(this::underPressure);
    }

    static void install() {
        var _ = GUARDS.get();
    }

    /** A connection of this loop has paused for memory. The shortage may be over before the turn is. */
    static void reviewLater() {
        GUARDS.get().armReview();
    }

    private void armReview() {
        if (!isArmed()) {
            core.arm(this, core.turnNanos() + REVIEW_NANOS);
        }
    }

    private void underPressure() {
        armReview();
        if (budget.isExceeded() && !searching && !foundNothing) {
            searching = true;
            visit(core.loop().parent().iterator(), null, 0);
        }
    }

    /** Memory freed on another loop is no event here, so the paused connections are looked at again. */
    @Override
    protected void expire() {
        foundNothing = false;
        for (LoopMember member : core.members()) {
            if (member instanceof Connection connection && connection.state().isPaused()) {
                connection.requestService();
            }
        }
    }

    /** Goes from loop to loop with the heaviest so far, since only its own loop may weigh a connection. */
    private void visit(Iterator<EventLoop> loops, @Nullable Connection heaviest, long weight) {
        while (loops.hasNext()) {
            LoopCore next = LoopCore.of(loops.next());
            if (next.post(() -> weigh(next, loops, heaviest, weight))) {
                return;
            }
        }
        foundNothing = heaviest == null;
        if (heaviest == null || !heaviest.onLoop(() -> close(heaviest, weight))) {
            searching = false;
        }
    }

    private void weigh(LoopCore here, Iterator<EventLoop> loops, @Nullable Connection heaviest, long weight) {
        here.pool().trim();
        for (LoopMember member : here.members()) {
            // One that is already aborted still counts, so that no second is closed before its memory is back.
            if (member instanceof Connection connection) {
                long bytes = connection.weight();
                if (bytes > weight) {
                    heaviest = connection;
                    weight = bytes;
                }
            }
        }
        visit(loops, heaviest, weight);
    }

    private void close(Connection heaviest, long weight) {
        long allocated = budget.allocated();
        if (allocated > budget.limit()) {
            String what = "this channel is the heaviest, with " + weight + " bytes, and the group's buffer memory";
            heaviest.listener().overLimit(what, allocated, "maxBufferBytes", budget.limit());
        }
        searching = false;
        // Ends in a turn of this loop, which looks at the budget again.
        core.post(() -> {});
    }
}
