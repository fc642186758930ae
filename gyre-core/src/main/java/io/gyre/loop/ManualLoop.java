package io.gyre.loop;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.ManualSteps;
import io.gyre.loop.internal.Require;
import java.time.Duration;

/**
 * An event loop with no thread of its own, for a program that already has a main loop: a game, a user interface, a host
 * that embeds Gyre. Get one from {@link EventLoopGroup.Builder#buildManual()}. The thread that built it is its owner,
 * and alone may call {@link #step} and {@link #close()}. Any thread may call the rest.
 *
 * <p>Handlers, tasks and timers run on the owner's thread, inside a step, so they share its data with no locks. Between
 * steps the owner is like any other thread: what it writes or submits waits for the next step. If it waits for a future
 * of this loop, as with {@link LoopFuture#sync()}, the wait makes steps.
 */
public final class ManualLoop implements AutoCloseable {
    private final EventLoop loop;
    private final ManualSteps steps;

    ManualLoop(EventLoopGroup group) {
        loop = group.iterator().next();
        steps = requireNonNull(loop.core.manualSteps());
        steps.start();
    }

    /** {@return the group of this one loop, for a bootstrap} */
    public EventLoopGroup group() {
        return loop.parent();
    }

    /** {@return the loop, for tasks and timers} */
    public EventLoop loop() {
        return loop;
    }

    /**
     * Makes one turn: I/O, due timers, tasks, and the sending of what they wrote. If there is nothing to do, it first
     * waits for something, though it may return early with nothing. The thread's interrupt status is kept, and while
     * it is set a step does not wait.
     *
     * @param maxWait the longest wait, or zero for none; the work that follows takes as long as it takes
     * @return false once the loop has ended
     * @throws IllegalStateException on another thread than the owner's, or in a callback of any loop
     */
    public boolean step(Duration maxWait) {
        return steps.step(LoopCore.delayNanos(Require.notNegative("the wait", maxWait)));
    }

    /** Ends the wait of the current step, or else of the next. Tasks and writes do that by themselves. */
    public void wakeUp() {
        steps.wakeUp();
    }

    /** Shuts down as {@link EventLoopGroup#close()} does, and makes the steps that this takes. */
    @Override
    public void close() {
        if (!loop.isTerminated()) {
            steps.requireOwner();
            group().close();
        }
    }

    @Override
    public String toString() {
        return loop.name();
    }
}
