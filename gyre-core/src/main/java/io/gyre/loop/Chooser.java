package io.gyre.loop;

import java.util.List;

/** Picks the loop for a group's next channel or task. Any thread may call it, and several at once. */
@FunctionalInterface
public interface Chooser {
    /**
     * {@return one of the loops}
     *
     * @param loops the group's loops, less any that have died or been shut down, and for a movable channel less any
     *     that a {@linkplain EventLoopGroup.Builder#shrinkAfter quiet group} has parked; never empty
     */
    EventLoop choose(List<EventLoop> loops);

    /** {@return a chooser for one group that takes the loops in turn} This is the default. */
    static Chooser roundRobin() {
        return new RoundRobin(0);
    }

    /**
     * {@return a chooser for one group that takes the loop with the most to spare} It weighs a loop's channels by how
     * busy it has recently been. A channel counts from the moment that its loop is chosen, so a burst spreads.
     */
    static Chooser leastLoaded() {
        return new LeastLoaded();
    }
}
