package io.gyre.connection;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.loop.LoopLocal;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One loop's part in keeping its group's memory within the limit. It takes this loop's steps of each round of {@link
 * Shedding}, and keeps the loop from growing much further while the round waits for the others.
 *
 * <p>One turn can read a thousand sockets, and one callback can write to as many. So connections call {@link #check()}
 * after each read and write while the group is over its limit, and the steps are taken there and then.
 */
final class MemoryGuard extends Timer {
    /** How often paused connections are looked at again, and the longest that the whole loop stops reading. */
    private static final long REVIEW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final long NO_MARK = -1;
    private static final LoopLocal<MemoryGuard> GUARDS = new LoopLocal<>(loop -> new MemoryGuard(LoopCore.of(loop)));

    private enum Reading {
        ON,

        /** Every connection is paused until the round is over. */
        STOPPED,

        /** The round is waiting for a loop that is blocked, and this one serves its connections without it. */
        GAVE_UP_WAITING
    }

    private final LoopCore core;
    private final SegmentPool pool;
    private final MemoryBudget budget;
    private final Shedding shedding;

    /** What the round asks of this loop. Each step also posts a task, in case no connection checks first. */
    private final Queue<Runnable> steps = new ConcurrentLinkedQueue<>();

    /** The round's victims here that have yet to close. The kernel may still have some of their memory. */
    private final Set<Connection> leaving = Collections.newSetFromMap(new IdentityHashMap<>());

    /** Victims that were in the middle of a call, so that their memory could not be freed at once. */
    private final List<Connection> unfreed = new ArrayList<>();

    private Reading reading = Reading.ON;

    /** What this loop held when it first saw the round or last shed, from which its growth is measured. */
    private long mark = NO_MARK;

    /** An abort runs the listeners of futures, whose writes come back here. */
    private boolean working;

    private MemoryGuard(LoopCore core) {
        this.core = core;
        pool = core.pool();
        budget = pool.budget();
        shedding = core.group().shared(Shedding.class, () -> new Shedding(budget, core.nanoTime() - REVIEW_NANOS));
        core.onMemoryPressure(this::afterTightTurn);
        shedding.join(this);
    }

    /** The running loop's guard. */
    static MemoryGuard current() {
        return GUARDS.get();
    }

    void opened(Connection connection) {
        if (reading == Reading.STOPPED) {
            connection.setStoppedForMemory(true);
        }
    }

    void closed(Connection connection) {
        unfreed.remove(connection);
        if (!leaving.isEmpty() && leaving.remove(connection) && leaving.isEmpty() && !ask(this::finishClosing)) {
            shedding.closed();
        }
    }

    /** A connection has paused for memory. Memory freed on another loop is no event here, so it takes a timer. */
    void reviewLater() {
        if (!isArmed()) {
            core.arm(this, core.turnNanos() + REVIEW_NANOS);
        }
    }

    private void afterTightTurn() {
        reviewLater();
        check();
    }

    @Override
    protected void expire() {
        if (reading == Reading.STOPPED) {
            setReading(Reading.GAVE_UP_WAITING);
        }
        if (budget.isTight() && pool.cachedBytes() > shedding.loopMargin()) {
            reclaim();
        }
        shedding.review(core.turnNanos(), REVIEW_NANOS);
        for (Connection connection : connections()) {
            if (connection.state().isPaused()) {
                connection.requestService();
            }
        }
    }

    /** Does whatever the group's memory calls for. Callbacks may be running. */
    void check() {
        if (working) {
            return;
        }
        working = true;
        try {
            if (unfreed.removeIf(MemoryGuard::free)) {
                pool.trim();
            }
            shedding.beginIfGrown(core.turnNanos());
            for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
                step.run();
            }
            if (shedding.isUnderWay()) {
                limitGrowth();
            }
        } finally {
            working = false;
        }
    }

    /** Only a loop that grows is held back, so one that serves light connections goes on whatever the others hold. */
    private void limitGrowth() {
        long held = pool.heldBytes();
        mark = mark == NO_MARK ? held : Math.min(mark, held);
        if (held - mark <= shedding.loopMargin() / 4) {
            return;
        }
        if (reading == Reading.ON && budget.allocated() > shedding.stopLevel()) {
            setReading(Reading.STOPPED);
            core.arm(this, core.nanoTime() + REVIEW_NANOS);
        }
        if (budget.allocated() > shedding.lastResortLevel()) {
            // Writes cannot be stopped as reads can, and there is no time to wait for memory that is on its way back.
            List<Holder> holders = weigh();
            holders.removeIf(holder -> holder.connection().state().isTerminating());
            long allocated = budget.allocated();
            long level = shedding.stopLevel();
            var choice = Holder.choose(holders, allocated, level, level, shedding.loopMargin());
            shedAll(choice.victims(), allocated, _ -> {});
            reclaim();
            mark = pool.heldBytes();
        }
    }

    private void setReading(Reading next) {
        boolean changes = (reading == Reading.STOPPED) != (next == Reading.STOPPED);
        reading = next;
        if (changes) {
            connections().forEach(connection -> connection.setStoppedForMemory(next == Reading.STOPPED));
        }
    }

    // The steps of a round. Any loop may ask for them, and false means that this one has ended.

    boolean askToWeigh() {
        return ask(() -> {
            List<Holder> holders = List.of();
            try {
                holders = weigh();
            } finally {
                shedding.weighed(holders);
            }
        });
    }

    boolean askToClose(List<Holder> victims, long allocated) {
        return ask(() -> {
            try {
                shedAll(victims, allocated, leaving::add);
                reclaim();
            } finally {
                if (leaving.isEmpty()) {
                    shedding.closed();
                }
            }
        });
    }

    private void finishClosing() {
        try {
            reclaim();
        } finally {
            shedding.closed();
        }
    }

    void roundEnded() {
        ask(() -> {
            mark = NO_MARK;
            // If much has come meanwhile, reading on would add to it with every round.
            shedding.beginIfGrown(core.turnNanos());
            if (reading != Reading.STOPPED || !shedding.isUnderWay() || budget.allocated() <= shedding.stopLevel()) {
                setReading(Reading.ON);
            }
        });
    }

    private boolean ask(Runnable step) {
        steps.add(step);
        // If the step is no longer there, the loop took it just before it ended.
        return core.post(this::check) || !steps.remove(step);
    }

    /** A round and the last resort both come through here, so the log, which compares stacks, merges their lines. */
    private void shedAll(List<Holder> victims, long allocated, Consumer<Connection> onAborted) {
        for (Holder victim : victims) {
            if (shed(victim, allocated)) {
                onAborted.accept(victim.connection());
            }
        }
    }

    private boolean shed(Holder victim, long allocated) {
        boolean aborted = victim.shed(budget, allocated);
        if (aborted && !free(victim.connection())) {
            unfreed.add(victim.connection());
        }
        return aborted;
    }

    /** An aborted socket's last event is a turn or more away, and a thousand others may be read before it. */
    private static boolean free(Connection aborted) {
        if (aborted.listener().isRunning()) {
            return false;
        }
        aborted.listener().dropInput();
        aborted.sender().dropUnsent();
        return true;
    }

    private List<Holder> weigh() {
        pool.chargeHeap();
        reclaim();
        List<Holder> holders = new ArrayList<>();
        for (Connection connection : connections()) {
            long weight = connection.weight();
            if (weight > 0) {
                holders.add(new Holder(this, connection, weight));
            }
        }
        return holders;
    }

    /** Frees what can be freed without a close. The limit is counted by slab, so bytes are moved out of sparse ones. */
    private void reclaim() {
        pool.trim();
        if (pool.drainSparseSlabs()) {
            for (Connection connection : connections()) {
                if (!connection.listener().isRunning()) {
                    connection.listener().defragment();
                    connection.sender().defragment();
                }
            }
            pool.trim();
        }
    }

    private List<Connection> connections() {
        List<Connection> connections = new ArrayList<>();
        for (LoopMember member : core.members()) {
            if (member instanceof Connection connection) {
                connections.add(connection);
            }
        }
        return connections;
    }
}
