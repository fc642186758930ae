package io.gyre.sim;

import io.gyre.loop.internal.LoopCore;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** What all parts of one run share. */
final class World {
    final Scheduler clock = new Scheduler(this::describe);
    final Trace trace = new Trace(clock);
    final Dice dice;
    final SplittableRandom loopSeeds;
    final Faults faults;
    final Internet network;
    boolean ended;

    /** Whether an exception counts even if a handler's {@code onError} takes it. */
    boolean strict;

    /** Which of the exceptions that a loop survives end the run. */
    Predicate<Throwable> failsRun = AssertionError.class::isInstance;

    World(SplittableRandom source) {
        dice = new Dice(source.split());
        loopSeeds = source.split();
        network = new Internet(this);
        faults = new Faults(this, new Dice(source.split()));
    }

    void log(String text) {
        LoopCore loop = LoopCore.current();
        trace.add(loop == null ? "test" : loop.name(), text);
    }

    void perform(Simulation.Action action) {
        try {
            action.run();
        } catch (Exception e) {
            clock.fail(e);
        }
    }

    /** Ends every loop, which frees their native memory. */
    void end() {
        ended = true;
        trace.end();
        network.hosts().forEach(host -> host.powerOff("the simulation has ended"));
    }

    private String describe() {
        StringBuilder text = new StringBuilder();
        network.describe().forEach(line -> text.append("\n  ").append(line));
        return text.toString();
    }
}
