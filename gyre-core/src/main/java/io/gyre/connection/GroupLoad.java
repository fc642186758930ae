package io.gyre.connection;

import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * What the balancers of one group share: its loops by index, and their claims. A loop that is about to gain or lose
 * connections is claimed for a while, since its figures are out of date until the moves show in them. That keeps
 * several busy loops from all choosing the same idle one. Thread-safe, without locks.
 */
final class GroupLoad {
    /** One review for the moves to finish, and one to see their effect. */
    private static final long CLAIM_NANOS = 2 * LoopBalancer.REVIEW_NANOS;

    private final List<LoopCore> loops = new ArrayList<>();
    private final AtomicLongArray claimedUntil;

    /** A reading of every loop's total of busy time. */
    static final class Reading {
        private final long time;
        private final long[] busyNanos;

        private Reading(long time, long[] busyNanos) {
            this.time = time;
            this.busyNanos = busyNanos;
        }

        long time() {
            return time;
        }

        /** The share of the time since an earlier reading that a loop was busy. */
        double busySince(Reading earlier, int loop) {
            double busy = (double) (busyNanos[loop] - earlier.busyNanos[loop]);
            return Math.clamp(busy / Math.max(1, time - earlier.time), 0.0, 1.0);
        }
    }

    GroupLoad(EventLoopGroup group, long now) {
        group.forEach(loop -> loops.add(LoopCore.of(loop)));
        claimedUntil = new AtomicLongArray(loops.size());
        for (int i = 0; i < loops.size(); i++) {
            claimedUntil.set(i, now);
        }
    }

    int size() {
        return loops.size();
    }

    LoopCore loop(int index) {
        return loops.get(index);
    }

    int indexOf(LoopCore loop) {
        return loops.indexOf(loop);
    }

    Reading read(long now) {
        long[] busyNanos = new long[loops.size()];
        for (int i = 0; i < busyNanos.length; i++) {
            busyNanos[i] = loops.get(i).counters().busyNanos(now);
        }
        return new Reading(now, busyNanos);
    }

    boolean isClaimed(int loop, long now) {
        return now - claimedUntil.get(loop) < 0;
    }

    /** Returns false if somebody else has the loop. */
    boolean claim(int loop, long now) {
        long until = claimedUntil.get(loop);
        return now - until >= 0 && claimedUntil.compareAndSet(loop, until, now + CLAIM_NANOS);
    }
}
