package io.gyre.loop.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Reports a loop that has not looked at its clock for too long. One daemon thread serves a group. It looks four times
 * in a threshold while any loop is awake, and parks with no timeout while all of them sleep.
 */
final class Watchdog implements Runnable {
    private static final long MIN_PERIOD_NANOS = 1_000_000;

    private static final class Watched {
        final LoopCore core;
        long reported = LoopCounters.ASLEEP;

        Watched(LoopCore core) {
            this.core = core;
        }
    }

    private final String name;
    private final long thresholdNanos;
    private final List<Watched> loops = new CopyOnWriteArrayList<>();
    private volatile @Nullable Thread thread;
    private volatile boolean parked;
    private volatile boolean stopped;

    Watchdog(String groupName, long thresholdNanos) {
        this.name = groupName.concat("-watchdog");
        this.thresholdNanos = thresholdNanos;
    }

    /** Called by each loop as it starts. */
    synchronized void watch(LoopCore core) {
        loops.add(new Watched(core));
        if (thread == null) {
            Thread made = new Thread(null, this, name, 0, false);
            made.setDaemon(true);
            try {
                made.start();
                thread = made;
            } catch (OutOfMemoryError e) {
                core.report("the watchdog could not start", e);
            }
        }
    }

    /** Called in every turn, after the loop has said that it is awake. */
    void loopWoke() {
        if (parked) {
            parked = false;
            LockSupport.unpark(thread);
        }
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    void join(long timeoutNanos) throws InterruptedException {
        Thread started = thread;
        if (started != null && started != Thread.currentThread()) {
            started.join(Duration.ofNanos(timeoutNanos));
        }
    }

    @Override
    public void run() {
        long period = Math.max(thresholdNanos / 4, MIN_PERIOD_NANOS);
        while (!stopped) {
            Thread.interrupted();
            LockSupport.parkNanos(this, period);
            if (!inspect()) {
                // A loop that wakes now either sees this flag and unparks the watchdog, or shows in the second look.
                parked = true;
                if (!inspect() && !stopped) {
                    LockSupport.park(this);
                }
                parked = false;
            }
        }
    }

    /** Returns whether any loop is awake. */
    private boolean inspect() {
        boolean awake = false;
        for (Watched watched : loops) {
            // The clock is read first. Otherwise a pause of this thread between the two reads would be blamed on the
            // loop.
            long now = System.nanoTime();
            long since = watched.core.counters().busySince();
            if (since != LoopCounters.ASLEEP) {
                awake = true;
                if (now - since >= thresholdNanos && since != watched.reported) {
                    watched.reported = since;
                    report(watched.core, since, now - since);
                }
            }
        }
        return awake;
    }

    private static void report(LoopCore core, long since, long nanos) {
        Thread blocked = core.lifecycle().thread();
        if (blocked == null) {
            return;
        }
        Object subject = core.subject;
        StackTraceElement[] stack = blocked.getStackTrace();
        if (core.counters().busySince() != since) {
            return; // It has moved on, so this stack would blame the wrong code.
        }
        String culprit = describe(subject);
        BlockedLoopEvent.emit(core.name(), culprit, nanos, stack);
        Reporter.log(
                core.name() + " has been blocked for " + nanos / 1_000_000 + " ms by " + culprit,
                new BlockedHere(blocked, stack));
    }

    private static String describe(@Nullable Object subject) {
        try {
            return subject == null ? "a task or timer" : subject.toString();
        } catch (RuntimeException e) {
            return subject.getClass().getName(); // It belongs to the loop, and may be half changed.
        }
    }

    /** Carries the loop's stack to the logger. */
    private static final class BlockedHere extends Exception {
        private static final long serialVersionUID = 1;

        BlockedHere(Thread thread, StackTraceElement[] stack) {
            super("the stack of " + thread.getName());
            setStackTrace(stack);
        }
    }
}
