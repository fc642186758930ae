package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.connection.GroupLoad.Reading;
import io.gyre.connection.Move.Reason;
import io.gyre.loop.LoopLocal;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One loop's part in balancing its group. While its movable connections are active, it compares its busy time with the
 * other loops' ten times a second, and sends connections away when it has stayed overloaded, or quiet for long.
 *
 * <p>Connections are timed only from the first review that finds the loop overloaded, so an even load reads no clock.
 */
final class LoopBalancer extends Timer {
    static final long REVIEW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    static final long NOT_MEASURED = Long.MIN_VALUE;

    /** How many more reviews in a row must find it overloaded after the first, so that a burst moves nothing. */
    private static final int CONFIRMATIONS = 2;

    /** Two loops that are together no busier than this can be one. It is half of what makes a loop spread again. */
    private static final double QUIET = 0.25;

    private static final int NONE = -1;
    private static final LoopLocal<LoopBalancer> BALANCERS =
            new LoopLocal<>(loop -> new LoopBalancer(LoopCore.of(loop)));

    /** A spell of overload, and what the connections have cost during it. */
    private static final class Overload {
        private final Reading start;
        private final LoadSample sample = new LoadSample();
        private int confirmations;

        Overload(Reading start) {
            this.start = start;
        }
    }

    private final LoopCore core;
    private final GroupLoad group;
    private final int index;

    private Reading last;
    private @Nullable Overload overload;
    private long quietSince;

    /** Whether a movable connection has done anything since the last review. */
    private boolean active;

    private LoopBalancer(LoopCore core) {
        this.core = core;
        long now = core.nanoTime();
        group = core.group()
                .shared(GroupLoad.class, () -> new GroupLoad(core.loop().parent(), now));
        index = group.indexOf(core);
        last = group.read(now);
    }

    /** The running loop's balancer, or null if its group does not rebalance. */
    static @Nullable LoopBalancer of(LoopCore running) {
        return running.group().rebalances() ? BALANCERS.get() : null;
    }

    /** A movable connection is about to work. Returns the time for {@link #endWork}, or {@link #NOT_MEASURED}. */
    long beginWork() {
        active = true;
        if (!isArmed()) {
            startReviews();
        }
        return overload == null ? NOT_MEASURED : core.nanoTime();
    }

    void endWork(Mover connection, long began, long bytes) {
        requireNonNull(overload).sample.add(connection, core.nanoTime() - began, bytes);
    }

    private void startReviews() {
        last = group.read(core.nanoTime());
        quietSince = last.time();
        core.arm(this, last.time() + REVIEW_NANOS);
    }

    @Override
    protected void expire() {
        Reading before = last;
        last = group.read(core.nanoTime());
        reviewOverload(before);
        boolean mayYetShrink = core.group().shrinkAfterNanos() > 0 && reviewQuiet(before);
        if (active || overload != null || mayYetShrink) {
            core.arm(this, last.time() + REVIEW_NANOS);
        }
        active = false;
    }

    // Spreading.

    private void reviewOverload(Reading before) {
        if (!active || group.isClaimed(index, last.time()) || leastBusy(before, false) == NONE) {
            overload = null;
        } else if (overload == null) {
            overload = new Overload(last);
        } else if (++overload.confirmations >= CONFIRMATIONS) {
            spread(overload);
            overload = null;
        }
    }

    /** The least busy loop since a reading, if this one is overloaded beside it. */
    private int leastBusy(Reading since, boolean unclaimedOnly) {
        int best = NONE;
        for (int i = 0; i < group.size(); i++) {
            boolean usable = !group.loop(i).isShuttingDown() && !(unclaimedOnly && group.isClaimed(i, last.time()));
            if (usable && (best == NONE || last.busySince(since, i) < last.busySince(since, best))) {
                best = i;
            }
        }
        return best != NONE && SpreadPlan.isOverloaded(last.busySince(since, index), last.busySince(since, best))
                ? best
                : NONE;
    }

    private void spread(Overload spell) {
        int target = leastBusy(spell.start, true);
        if (target == NONE) {
            return;
        }
        long now = last.time();
        double busy = last.busySince(spell.start, index);
        var loads = spell.sample.loads(busy, now - spell.start.time(), now);
        List<Mover> chosen = SpreadPlan.choose(loads, busy - last.busySince(spell.start, target));
        if (spell.sample.connections() > 1) {
            // Connections that are too short to be moved spread by being placed there.
            core.group().setParked(group.loop(target).loop(), false);
        }
        if (!chosen.isEmpty() && group.claim(target, now)) {
            var _ = group.claim(index, now);
            send(chosen, target, Reason.BUSY);
        }
    }

    private void send(List<Mover> connections, int target, Reason reason) {
        connections.forEach(connection -> connection.add(new Move(group.loop(target), reason, null)));
    }

    // Shrinking.

    /** Parks the loop once it has been quiet for long enough, and empties it. Returns whether that is still to do. */
    private boolean reviewQuiet(Reading before) {
        long now = last.time();
        int target = firstWithRoom(before);
        boolean parked = !core.group().unparked().contains(core.loop());
        if (target == NONE || group.isClaimed(index, now)) {
            quietSince = now;
            if (parked) {
                core.group().setParked(core.loop(), false);
            }
            return core.group().serving().getFirst() != core.loop();
        }
        if (!parked && now - quietSince < core.group().shrinkAfterNanos()) {
            return true;
        }
        if (!parked) {
            core.group().setParked(core.loop(), true);
        }
        // The quiet period has done the damping that a rest is for. After that, only those that refuse get one.
        List<Mover> leaving = toEvacuate(!parked, now);
        if (!leaving.isEmpty() && group.claim(target, now)) {
            send(leaving, target, Reason.QUIET);
        }
        quietSince = now;
        return !leaving.isEmpty();
    }

    /** The first loop that comes before this one, is not parked, and could do the work of both with ease. */
    private int firstWithRoom(Reading since) {
        for (int i = 0; i < index; i++) {
            if (last.busySince(since, i) + last.busySince(since, index) <= QUIET
                    && core.group().unparked().contains(group.loop(i).loop())) {
                return i;
            }
        }
        return NONE;
    }

    private List<Mover> toEvacuate(boolean endRests, long now) {
        List<Mover> leaving = new ArrayList<>();
        for (LoopMember member : core.members()) {
            if (member instanceof MovableConnection connection) {
                Mover mover = connection.mover();
                if (endRests) {
                    mover.rest().end();
                }
                if (leaving.size() < SpreadPlan.MOST_MOVES
                        && mover.isSettledHere()
                        && mover.rest().isOver(now)) {
                    leaving.add(mover);
                }
            }
        }
        return leaving;
    }
}
