package io.gyre.loop.internal;

import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * What a group with no threads takes from its surroundings. The simulator runs a loop with {@link LoopCore#step()}
 * when {@link LoopCore#nextDeadline()} has come, or when the loop's driver has events. It should read that deadline
 * again after each step and after {@link #workArrived}.
 */
public interface Simulator {
    /** The virtual clock. */
    long nanoTime();

    /** The virtual time of day. */
    default long currentTimeMillis() {
        return Math.floorDiv(nanoTime(), 1_000_000);
    }

    /** A seeded generator. Asked for once by each loop, in order, as the group is built. */
    RandomGenerator newRandom();

    /** Runs a blocking call later, outside any loop's step. */
    void runBlocking(Runnable call);

    /** Runs a task after a delay, outside any loop's step, even if the group has ended. Returns what cancels it. */
    Runnable runOffLoop(Runnable task, long delayNanos);

    /** The loop has been given a task. It may be in mid-step, so this only takes note. */
    void workArrived(LoopCore loop);

    /** The loop is about to log a failure that it has survived. */
    default void reported(LoopCore loop, String what, Throwable cause) {}

    /** A handler is about to be given an error, which it may swallow. */
    default void handlerFailed(Throwable cause) {}

    /** Throws if the calling thread is not the simulation's. */
    void checkThread();

    /**
     * Runs the simulation until a condition holds. Never called from inside a step.
     *
     * @param timeoutNanos in virtual time, or {@link Long#MAX_VALUE} for none
     * @param awaited what to name if the condition can never hold
     * @return false if the time ran out
     */
    boolean runUntil(BooleanSupplier done, long timeoutNanos, Object awaited);
}
