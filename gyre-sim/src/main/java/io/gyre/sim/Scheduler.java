package io.gyre.sim;

import io.gyre.loop.internal.LoopCore;
import java.time.Duration;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The virtual clock, and everything that is going to happen, by time and then in the order it was planned. */
final class Scheduler {
    static final long FOREVER = Long.MAX_VALUE;

    private static final int FREE_SPINS = 1000;
    private static final int SPINS_FOR_DOUBLING = 50;
    private static final int MAX_DOUBLINGS = 26;

    final class Event implements Comparable<Event> {
        final long time;
        private final long order = planned++;
        private final Runnable action;
        private final boolean background;

        private Event(long time, Runnable action, boolean background) {
            this.time = time;
            this.action = action;
            this.background = background;
        }

        void cancel() {
            if (events.remove(this) && background) {
                backgroundEvents--;
            }
        }

        @Override
        public int compareTo(Event other) {
            return time != other.time ? Long.compare(time, other.time) : Long.compare(order, other.order);
        }
    }

    Duration limit = Duration.ofDays(1);

    /** How many steps in a row the loops have taken with no I/O and no wait. */
    int spins;

    private final NavigableSet<Event> events = new TreeSet<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final Supplier<String> state;
    private volatile Thread thread = Thread.currentThread();
    private long now;
    private long planned;
    private int backgroundEvents;

    Scheduler(Supplier<String> state) {
        this.state = state;
    }

    long now() {
        return now;
    }

    /** Has the work that is running take this long. All else waits meanwhile, as on one processor. */
    void spend(long nanos) {
        advanceTo(now + nanos, "work to finish");
    }

    Event after(long nanos, Runnable action) {
        return add(new Event(now + nanos, action, false));
    }

    /** Plans something that recurs for ever, and so is no sign that a wait could still end. */
    Event inBackground(long nanos, Runnable action) {
        backgroundEvents++;
        return add(new Event(now + nanos, action, true));
    }

    private Event add(Event event) {
        events.add(event);
        return event;
    }

    /**
     * Work takes no time, until there is so much that it may be endless. Then it must let the clock reach the limit.
     */
    long spinCost() {
        return spins < FREE_SPINS ? 0 : 1000L << Math.min((spins - FREE_SPINS) / SPINS_FOR_DOUBLING, MAX_DOUBLINGS);
    }

    /** Returns false if the timeout came first. */
    boolean runUntil(BooleanSupplier done, long timeoutNanos, Object awaited) {
        checkThread();
        if (LoopCore.current() != null) {
            throw new IllegalStateException("cannot drive the simulation from the event loop " + LoopCore.current());
        }
        long deadline = timeoutNanos > LoopCore.MAX_DELAY_NANOS ? FOREVER : now + timeoutNanos;
        spins = 0;
        for (throwIfFailed(); !done.getAsBoolean(); throwIfFailed()) {
            if (Thread.currentThread().isInterrupted()) {
                throw giveUp("was interrupted", awaited);
            }
            if (deadline == FOREVER && events.size() == backgroundEvents) {
                throw giveUp("can make no progress", awaited);
            }
            if (events.isEmpty() || events.first().time > deadline) {
                advanceTo(deadline, awaited);
                return false;
            }
            run(events.first(), awaited);
        }
        return true;
    }

    private void run(Event event, Object awaited) {
        advanceTo(event.time, awaited);
        event.cancel();
        try {
            event.action.run();
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    private void advanceTo(long time, Object awaited) {
        long end = LoopCore.delayNanos(limit);
        now = Math.max(now, Math.min(time, end));
        if (time > end) {
            throw giveUp("passed its time limit of " + limit, awaited);
        }
    }

    private AssertionError giveUp(String why, Object awaited) {
        var error = new AssertionError("the simulation " + why + " while waiting for " + awaited + state.get());
        fail(error);
        return error;
    }

    /** Fails the run for good, even if the code under test catches what is thrown. Any thread. */
    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    @Nullable
    Throwable failure() {
        return failure.get();
    }

    void throwIfFailed() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new AssertionError("the simulation has failed: " + cause, cause);
        }
    }

    void adoptThread() {
        thread = Thread.currentThread();
    }

    void checkThread() {
        if (Thread.currentThread() != thread) {
            var error = new IllegalStateException("a simulation was called from the foreign thread \""
                    + Thread.currentThread().getName() + "\", which no seed could replay: use the group's own"
                    + " executors and timers, and EventLoop.blocking for blocking work");
            fail(error);
            throw error;
        }
    }
}
