package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * One run: hosts, the network between them and a virtual clock, all decided by a seed. Nothing happens until the body
 * waits, with {@code sync()}, a group's {@code close()}, {@link #runFor} or {@link #runUntil}; the clock then jumps
 * from one event to the next. Only the thread that runs the body may use it, or anything made from it.
 */
public final class Simulation {
    private static final int EVENTS_IN_FAILURE = 40;

    /** What a run does. It is called on the thread that starts the run. */
    @FunctionalInterface
    public interface Body {
        /** Sets up hosts, waits and checks. Whatever it throws fails the run. */
        void run(Simulation simulation) throws Throwable;
    }

    /** Something that happens outside any loop, and so may wait. It is called on the simulation's thread. */
    @FunctionalInterface
    public interface Action {
        /** Whatever it throws fails the run. */
        void run() throws Exception;
    }

    final World world;
    private final long seed;
    private final RandomGenerator random;

    Simulation(long seed) {
        this.seed = seed;
        SplittableRandom source = new SplittableRandom(seed);
        random = source.split();
        world = new World(source);
    }

    /**
     * Runs a body on this thread, then ends every group that it left running.
     *
     * @return the finished run, for its trace
     * @throws SimulationFailure if the body throws, an assertion fails in a callback, a wait can never end or passes
     *     the time limit, or another thread calls in
     */
    public static Simulation run(long seed, Body body) {
        Simulation simulation = new Simulation(seed);
        simulation.execute(body, "");
        return simulation;
    }

    void execute(Body body, String advice) {
        world.clock.adoptThread();
        try {
            body.run(this);
        } catch (Throwable e) {
            world.clock.fail(e);
        }
        // Taken first, as handlers may well object to being torn down.
        Throwable failure = world.clock.failure();
        world.end();
        if (failure != null) {
            throw new SimulationFailure(seed, advice, failure, world.trace.last(EVENTS_IN_FAILURE));
        }
    }

    /** {@return the seed} */
    public long seed() {
        return seed;
    }

    /** {@return seeded randomness for the test's own choices} Drawing from it does not change the network's. */
    public RandomGenerator random() {
        return random;
    }

    /** {@return the virtual time since the run began} */
    public Duration elapsed() {
        return Duration.ofNanos(world.clock.now());
    }

    /** {@return the host of this name} The first call creates it, and from then on every host can resolve the name. */
    public Host host(String name) {
        return checked().network.host(name);
    }

    /** Has a name resolve to these hosts, in this order, in place of what it did. With none, it is unknown. */
    public void alias(String name, Host... hosts) {
        checked().network.alias(name, List.of(hosts));
    }

    /** {@return the network's faults, which can be changed at any time} */
    public Faults faults() {
        return checked().faults;
    }

    /** Stops everything between two hosts, silently, until it is healed. */
    public void partition(Host a, Host b) {
        partitionOneWay(a, b);
        partitionOneWay(b, a);
    }

    /** Stops what one host sends to another. The other way still flows, until it needs an acknowledgement. */
    public void partitionOneWay(Host from, Host to) {
        if (from == to) {
            throw new IllegalArgumentException(from + " cannot be partitioned from itself");
        }
        checked().network.cut(from, to);
    }

    /** Ends the partitions between two hosts. TCP carries on where it stopped, if it has not given up. */
    public void heal(Host a, Host b) {
        checked().network.heal(a, b);
        world.network.heal(b, a);
    }

    /** Resets every TCP connection between two hosts, at both ends. What was on its way is lost. */
    public void resetConnections(Host a, Host b) {
        checked();
        a.machine().resetConnectionsTo(b);
    }

    /** Runs an action after a delay, while the body waits. */
    public void schedule(Action action, Duration delay) {
        requireNonNull(action, "action");
        checked().clock.after(Faults.nanos("a delay", delay), () -> world.perform(action));
    }

    /** Lets virtual time pass. */
    public void runFor(Duration duration) {
        checked().clock.runUntil(() -> false, Faults.nanos("a duration", duration), duration + " to pass");
    }

    /**
     * Runs until a condition holds, which is checked after every event.
     *
     * @param awaited what a failure says that the run was waiting for
     */
    public void runUntil(String awaited, BooleanSupplier condition) {
        checked().clock.runUntil(condition, Scheduler.FOREVER, awaited);
    }

    /** Sets the virtual time, from the run's start, at which it fails. The default is one day. */
    public void setTimeLimit(Duration limit) {
        Faults.nanos("the time limit", limit);
        checked().clock.limit = limit;
    }

    /**
     * Makes the run strict. From now on it fails on every exception from a handler, stage, codec, task, timer or
     * listener, and on a limit that is exceeded, even if a handler's {@code onError} takes it. A connection's own
     * failures, such as a reset or a timeout, do not count, and nor does one that only fails a future.
     *
     * @param expected the types that are still allowed, with their subtypes, in place of those of an earlier call
     */
    @SafeVarargs
    public final void failOnExceptions(Class<? extends Throwable>... expected) {
        List<Class<? extends Throwable>> allowed = new ArrayList<>();
        for (Class<? extends Throwable> type : expected) {
            allowed.add(requireNonNull(type, "an expected type"));
        }
        checked().strict = true;
        world.failsRun =
                cause -> cause instanceof AssertionError || allowed.stream().noneMatch(type -> type.isInstance(cause));
    }

    /** Adds a line to the trace, under the name of the loop that is running. */
    public void log(String text) {
        checked().log(requireNonNull(text, "text"));
    }

    /** {@return the last 10,000 events, one line each, oldest first} */
    public List<String> trace() {
        return checked().trace.last(Integer.MAX_VALUE);
    }

    /** {@return a hash of every event so far} If two runs of one seed differ in it, something escapes the seed. */
    public long fingerprint() {
        return checked().trace.fingerprint();
    }

    private World checked() {
        world.clock.checkThread();
        return world;
    }

    @Override
    public String toString() {
        return "seed " + seed;
    }
}
