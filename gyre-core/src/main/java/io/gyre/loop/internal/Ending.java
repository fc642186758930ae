package io.gyre.loop.internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** How a loop ends: it drains, aborts what is left, and frees everything. On the loop, except where noted. */
final class Ending {
    /** How long aborted sockets get to report that they have closed. */
    static final long ABORT_WAIT_NANOS = 1_000_000_000;

    private enum Phase {
        SERVING,
        DRAINING,
        ABORTING,
        OVER
    }

    /** Work off the loop that a graceful shutdown waits for. Raised by any thread, lowered on the loop. */
    final AtomicInteger holds = new AtomicInteger();

    private final LoopCore core;
    private Phase phase = Phase.SERVING;
    private long quietNanos;
    private long lastTask;
    private long deadline;

    // Guarded by this, and null once the loop is past needing them.
    private @Nullable Set<Abandonable> outstanding = new LinkedHashSet<>();
    private @Nullable List<Runnable> lateListeners = new ArrayList<>();

    Ending(LoopCore core) {
        this.core = core;
    }

    /** Starts to drain. A second request can shorten the quiet period and the timeout, but not lengthen them. */
    void begin(long quiet, long newDeadline) {
        if (phase == Phase.SERVING) {
            phase = Phase.DRAINING;
            quietNanos = quiet;
            deadline = newDeadline;
            core.members.beginShutdown();
        } else if (phase == Phase.DRAINING) {
            quietNanos = Math.min(quietNanos, quiet);
            deadline = newDeadline - deadline < 0 ? newDeadline : deadline;
        }
    }

    /** Whether the loop has had its last turn. */
    boolean isOver() {
        return phase == Phase.OVER;
    }

    /** How long until the next phase is due, or {@link Long#MAX_VALUE}. */
    long delay(long now) {
        if (phase == Phase.SERVING) {
            return Long.MAX_VALUE;
        }
        long delay = deadline - now;
        if (phase == Phase.DRAINING && isDrained()) {
            delay = Math.min(delay, lastTask + quietNanos - now);
        }
        return Math.max(0, delay);
    }

    private boolean isDrained() {
        return core.members.isEmpty() && holds.get() == 0;
    }

    void afterTurn(long now, boolean ranTasks) {
        if (phase == Phase.SERVING) {
            return;
        }
        if (ranTasks) {
            lastTask = now;
        }
        core.members.tell();
        core.members.flush();
        if (phase == Phase.DRAINING && delay(now) == 0) {
            phase = Phase.ABORTING;
            deadline = now + ABORT_WAIT_NANOS;
            if (!core.members.isEmpty()) {
                core.members.beginAbort(unfinishedError());
                core.members.tell();
            }
        }
        if (phase == Phase.ABORTING && (core.members.isEmpty() || now - deadline >= 0)) {
            phase = Phase.OVER;
        }
    }

    private IOException unfinishedError() {
        return new IOException(core.name().concat(" shut down before this had finished"));
    }

    /**
     * The loop's last work, after its inbox was sealed.
     *
     * @param accepted the tasks that the inbox still held
     * @param failure what killed the loop, or null
     */
    void finish(List<Runnable> accepted, @Nullable Throwable failure) {
        phase = Phase.OVER;
        try {
            finishShutdown(accepted, failure);
        } finally {
            runLateListeners();
        }
        core.pool().trim();
        core.counters().publish(0, core.pool(), core.driver());
    }

    private void finishShutdown(List<Runnable> accepted, @Nullable Throwable failure) {
        Throwable cause = failure != null ? failure : unfinishedError();
        core.members.beginAbort(cause);
        core.members.tell();
        for (Runnable task : accepted) {
            if (failure != null && task instanceof Abandonable abandonable) {
                abandonable.abandon(failure);
            } else {
                core.runSafely(task);
            }
        }
        // Those tasks may have brought sockets, which must be closed while there is a driver.
        core.members.tell();
        try {
            core.driver().close();
        } catch (Throwable e) {
            core.report("closing the transport failed", e);
        }
        core.members.forceAllClosed();
        core.timers.discardAll(failure);
        for (Abandonable work : takeOutstanding()) {
            work.abandon(cause);
        }
    }

    private void runLateListeners() {
        for (List<Runnable> late = takeLateListeners(); !late.isEmpty(); late = takeLateListeners()) {
            for (Runnable listeners : late) {
                core.runSafely(listeners);
            }
        }
    }

    /** From any thread. Returns false if it is too late. */
    synchronized boolean track(Abandonable work) {
        return outstanding != null && outstanding.add(work);
    }

    /** From any thread. */
    synchronized void untrack(Abandonable work) {
        if (outstanding != null) {
            outstanding.remove(work);
        }
    }

    private synchronized Set<Abandonable> takeOutstanding() {
        Set<Abandonable> taken = outstanding;
        outstanding = null;
        return taken == null ? Set.of() : taken;
    }

    /** From any thread: has listeners run on a loop that refuses tasks but has not yet ended. False if it has. */
    synchronized boolean addLate(Runnable listeners) {
        return lateListeners != null && lateListeners.add(listeners);
    }

    private synchronized List<Runnable> takeLateListeners() {
        List<Runnable> taken = lateListeners == null ? List.of() : lateListeners;
        lateListeners = taken.isEmpty() ? null : new ArrayList<>();
        return taken;
    }
}
