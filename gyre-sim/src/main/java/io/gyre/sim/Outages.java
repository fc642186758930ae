package io.gyre.sim;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Breaks something at random times, one outage at a time, and mends it again. */
final class Outages {
    private final World world;

    /** Breaks something, and returns what mends it, or null if there was nothing to break. */
    private final Supplier<@Nullable Runnable> strike;

    private Scheduler.@Nullable Event next;
    private long gap;
    private long longest;

    Outages(World world, Supplier<@Nullable Runnable> strike) {
        this.world = world;
        this.strike = strike;
    }

    /** An outage that has begun still ends at its time. */
    void set(long gap, long longest) {
        this.gap = gap;
        this.longest = longest;
        plan();
    }

    private void plan() {
        if (next != null) {
            next.cancel();
        }
        next = gap == 0 ? null : world.clock.inBackground(1 + world.dice.upTo(2 * gap), this::begin);
    }

    private void begin() {
        Runnable mend = strike.get();
        if (mend == null) {
            plan();
            return;
        }
        world.clock.after(world.dice.upTo(longest), () -> {
            mend.run();
            plan();
        });
    }
}
