package io.gyre.connection;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Decides whether a loop is too busy beside another, and which connections even that out. It only computes. */
final class SpreadPlan {
    /** The most connections that one loop sends off in one review, which bounds the time that takes. */
    static final int MOST_MOVES = 1024;

    /** Below this share of its time, a loop's connections seldom wait for each other. */
    private static final double BUSY = 0.5;

    /** Well above the noise of a busy machine, and above {@link #EVEN}, so that an evened load stays where it is. */
    private static final double UNEVEN = 0.3;

    private static final double EVEN = 0.1;

    /** A connection that is more of the gap than this would mostly take the problem with it. */
    private static final double LARGEST_PART = 0.75;

    /**
     * A connection that may move.
     *
     * @param share of its loop's time, from 0 to 1
     */
    record Load<T>(T connection, double share) {}

    private SpreadPlan() {}

    /** Takes the shares of their time that two loops were busy. */
    static boolean isOverloaded(double own, double other) {
        return own >= BUSY && own - other >= UNEVEN;
    }

    /**
     * Chooses the heaviest connections that narrow the gap between two loops. One that fills its loop by itself stays,
     * and the lighter ones leave it.
     */
    static <T> List<T> choose(List<Load<T>> loads, double gap) {
        List<Load<T>> heaviestFirst = new ArrayList<>(loads);
        heaviestFirst.sort(Comparator.<Load<T>>comparingDouble(Load::share).reversed());
        List<T> chosen = new ArrayList<>();
        double left = gap;
        for (Load<T> load : heaviestFirst) {
            if (left > EVEN && load.share <= LARGEST_PART * left && chosen.size() < MOST_MOVES) {
                chosen.add(load.connection);
                left -= 2 * load.share;
            }
        }
        return chosen;
    }
}
