package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import java.util.List;

final class LeastLoaded implements Chooser {
    /** Busy shares are rounded to this many steps, so that noise does not break a tie. */
    private static final int STEPS = 20;

    // Each search starts one loop further on, which spreads ties.
    private final RoundRobin starts = new RoundRobin(0);

    @Override
    public EventLoop choose(List<EventLoop> loops) {
        int start = starts.nextIndex(loops.size());
        EventLoop best = loops.get(start);
        long now = best.nanoTime();
        double least = load(best.core, now);
        for (int i = 1; i < loops.size(); i++) {
            EventLoop loop = loops.get((start + i) % loops.size());
            double load = load(loop.core, now);
            if (load < least) {
                least = load;
                best = loop;
            }
        }
        return best;
    }

    /** The channels that would share the loop, for each step of time that it has to spare. */
    private static double load(LoopCore core, long now) {
        long spare = STEPS + 1 - Math.round(core.counters().busyShare(now) * STEPS);
        return (core.occupancy() + 1.0) / spare;
    }
}
