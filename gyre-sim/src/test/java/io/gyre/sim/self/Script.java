package io.gyre.sim.self;

import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;

/** The character of one run, drawn from its seed, and what its parties have in common. */
final class Script {
    final Simulation simulation;
    final RandomGenerator random;

    /** Whether anything may go wrong. If not, every byte must arrive. */
    final boolean rough;

    /** Whether the channels are movable, and are moved. */
    final boolean moves;

    /** How readily a party ends its connection. */
    final double impatience;

    private record Tracked(String what, LoopFuture<?> future, AtomicInteger notifications) {}

    private final List<Tracked> futures = new ArrayList<>();
    private final int longestWrite;
    private final int longestMoment;
    private boolean over;

    Script(Simulation simulation, boolean moves) {
        this.moves = moves;
        this.simulation = simulation;
        random = simulation.random();
        rough = chance(0.5);
        impatience = random.nextDouble();
        longestWrite = chance(0.3) ? 200_000 : 5000;
        longestMoment = chance(0.2) ? 2_000_000_000 : 20_000_000;
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    /** From 1 to {@code whole}, small as often as large; or 0 of nothing. */
    int part(int whole) {
        return whole == 0 ? 0 : 1 + random.nextInt(Math.max(1, whole >> (chance(0.5) ? 0 : random.nextInt(16))));
    }

    <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    int writeLength() {
        return chance(0.03) ? 0 : part(longestWrite);
    }

    Duration moment() {
        return Duration.ofNanos(part(longestMoment));
    }

    void soon(Runnable action) {
        simulation.schedule(action::run, moment());
    }

    /** From now on, the parties start nothing new. */
    void finish() {
        over = true;
    }

    boolean isOver() {
        return over;
    }

    <T> LoopFuture<T> track(String what, LoopFuture<T> future) {
        AtomicInteger notifications = new AtomicInteger();
        futures.add(new Tracked(what, future, notifications));
        return future.addListener(_ -> notifications.incrementAndGet());
    }

    /** The futures that have not completed, or whose listener has not run exactly once. */
    List<String> unfinished() {
        return futures.stream()
                .filter(tracked -> !tracked.future.isDone() || tracked.notifications.get() != 1)
                .map(tracked -> tracked.what + ": " + tracked.future)
                .toList();
    }

    /** Fails the run from outside the callback, whose caller would catch what it threw. */
    void fail(Throwable cause) {
        simulation.log("FAILS: " + cause);
        simulation.schedule(
                () -> {
                    throw new AssertionError(cause);
                },
                Duration.ZERO);
    }
}
