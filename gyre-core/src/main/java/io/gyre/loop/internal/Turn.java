package io.gyre.loop.internal;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.loop.WaitStrategy;
import io.gyre.transport.internal.Interrupts;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The step that a loop repeats: wait, I/O, due timers, tasks, flush. It reads the clock after the wait, after the I/O
 * if there was any, after the timers and tasks if there were any, and before a sleep that has a deadline.
 */
final class Turn {
    /** Timers, and tasks, that run between two looks at the clock. */
    static final int BATCH = 64;

    /** Limits the batches of a turn by count as well as by time, since a simulated clock stands still during a turn. */
    static final int MAX_BATCHES = 64;

    /** The time for tasks in a turn with no I/O. It is much longer than a poll, and shorter than a network's delay. */
    static final long QUIET_BUDGET_NANOS = 50_000;

    static final long TRIM_AFTER_NANOS = 2_000_000_000;

    /**
     * The time between trims near the memory limit. Trimming in every turn would allocate and zero a slab for every
     * read.
     */
    static final long TIGHT_TRIM_NANOS = 100_000_000;

    private final LoopCore core;
    private final Driver driver;
    private final SegmentPool pool;
    private final Inbox inbox;
    private final Timers timers;
    private final LoopMembers members;
    private final LoopCounters counters;
    private final @Nullable Watchdog watchdog;
    private final @Nullable WaitStrategy waitStrategy;
    private final int ioRatio;

    /** On io_uring small sends are most of a loop's work, and a balancer that missed them would think it idle. */
    private final boolean timesDeferredSends;

    final Coalescing coalescing;

    /** The clock after this turn's wait. */
    long began;

    @Nullable
    Runnable onMemoryPressure;

    private long now;
    private long lastWork;

    /** The last I/O, task or trim. Timers do not count, so that a loop that only ticks gives its memory back too. */
    private long lastUse;

    private long nextTightTrim;

    Turn(LoopCore core, Settings settings, long now) {
        this.core = core;
        driver = core.driver();
        pool = core.pool();
        inbox = core.inbox;
        timers = core.timers;
        members = core.members;
        counters = core.counters();
        watchdog = core.group().watchdog;
        waitStrategy = settings.waitStrategy;
        ioRatio = settings.ioRatio;
        timesDeferredSends = core.group().rebalances();
        coalescing = new Coalescing(settings.coalesceNanos, now);
        began = now;
        this.now = now;
        lastWork = now;
        lastUse = now;
        nextTightTrim = now;
    }

    /** How long the loop has nothing to do, I/O aside: 0, a time, or {@link Driver#FOREVER}. */
    long delay(long from) {
        if (members.hasWork() || !inbox.isEmpty()) {
            return 0;
        }
        long delay = Math.min(timers.delay(from), core.ending.delay(from));
        return pool.canTrim() ? Math.min(delay, Math.max(0, lastUse + TRIM_AFTER_NANOS - from)) : delay;
    }

    /** A turn for a thread that does other things between turns. */
    void runManually(long maxWaitNanos) throws IOException {
        now = core.nanoTime();
        run(maxWaitNanos);
        // A driver may keep sends for its next call, which here can be a long time away.
        driver.await(0);
    }

    /** One turn, which waits for no longer than this: 0, a time, or {@link Driver#FOREVER}. */
    void run(long maxWaitNanos) throws IOException {
        boolean sends = timesDeferredSends && driver.hasDeferredSends();
        boolean ready = maxWaitNanos > 0 ? await(maxWaitNanos) : driver.await(0);
        began = core.nanoTime();
        if (sends) {
            counters.addIoTime(began - now);
        }
        now = began;
        counters.wokeAt(now);
        if (watchdog != null) {
            watchdog.loopWoke();
        }
        long budget = QUIET_BUDGET_NANOS;
        if (ready) {
            driver.dispatch();
            members.flush();
            readClock();
            counters.addIoTime(now - began);
            budget = (now - began) * (100 - ioRatio) / ioRatio;
            lastWork = now;
            lastUse = now;
        }
        long tasksBefore = counters.tasksRun();
        runTimersAndTasks(budget);
        boolean ranTasks = counters.tasksRun() > tasksBefore;
        if (ranTasks) {
            lastUse = now;
        }
        trimPool();
        core.ending.afterTurn(now, ranTasks);
        counters.turnEnded(began, now, timers.size(), pool, driver);
    }

    private boolean await(long maxWaitNanos) throws IOException {
        // A loop ignores interrupts. Left set, the flag would make a selector return from every wait at once.
        Interrupts.clear();
        long timeout = Math.min(delay(now), maxWaitNanos);
        long pause = coalescing.nextPause(now);
        if (timeout == 0) {
            return driver.await(0);
        }
        if (waitStrategy != null && waitStrategy.shouldSpin(now - lastWork)) {
            Thread.onSpinWait();
            return driver.await(0);
        }
        if (pause > 0 && driver.canGather()) {
            // The pause is too short to be worth a submitter's wake-up call, so the loop does not say that it sleeps.
            pause = Math.min(pause, remaining(timeout));
            return pause == 0 ? driver.await(0) : driver.gather(pause, Coalescing.FULL_TURN);
        }
        if (!inbox.trySleep()) {
            return driver.await(0);
        }
        counters.sleeping();
        boolean ready = driver.await(remaining(timeout));
        inbox.awake();
        return ready;
    }

    /** Takes off the time since the clock was last read. Without that, a timer would be late by as much. */
    private long remaining(long timeout) {
        return timeout == Driver.FOREVER ? timeout : Math.max(0, timeout - (core.nanoTime() - now));
    }

    private void runTimersAndTasks(long budget) {
        long start = now;
        boolean worked = ioRatio == 100 ? runAllPresent() : runBatches(budget);
        if (worked || members.hasWork()) {
            members.flush();
            readClock();
            counters.addTaskTime(now - start);
            lastWork = now;
        }
    }

    private boolean runAllPresent() {
        int fired = timers.fire(now, timers.size());
        return fired + runTasks(inbox.size()) > 0;
    }

    private boolean runBatches(long budget) {
        long start = now;
        for (int batches = 1; ; batches++) {
            int fired = timers.fire(now, BATCH);
            int ran = runTasks(BATCH);
            if (fired < BATCH && ran < BATCH) {
                return batches > 1 || fired + ran > 0;
            }
            readClock();
            if (now - start >= budget || batches == MAX_BATCHES) {
                counters.recordBacklog(inbox, now);
                return true;
            }
        }
    }

    private int runTasks(int limit) {
        int ran = 0;
        while (ran < limit) {
            Runnable task = inbox.poll();
            if (task == null) {
                break;
            }
            ran++;
            core.runSafely(task);
        }
        counters.addTasksRun(ran);
        return ran;
    }

    private void readClock() {
        now = core.nanoTime();
        counters.progressedAt(now);
        // Other threads read the core to submit tasks, and a needless store would evict it from their caches.
        if (core.subject != null) {
            core.subject = null;
        }
    }

    private void trimPool() {
        pool.chargeHeap();
        if (pool.budget().isTight()) {
            if (now - nextTightTrim >= 0 || pool.budget().isExceeded()) {
                pool.trim();
                nextTightTrim = now + TIGHT_TRIM_NANOS;
            }
            if (onMemoryPressure != null && pool.budget().isTight()) {
                core.runSafely(onMemoryPressure);
            }
        } else if (now - lastUse >= TRIM_AFTER_NANOS) {
            pool.trim();
            lastUse = now;
        }
    }
}
