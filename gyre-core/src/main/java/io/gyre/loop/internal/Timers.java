package io.gyre.loop.internal;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A loop's timers: the wheel, and the changes to it that other threads have asked for. */
final class Timers implements Runnable {
    private static final int MAX_CHANGES_AT_ONCE = 4096;

    private final LoopCore core;
    private final TimerWheel wheel = new TimerWheel();
    private final long origin;

    // These have a queue of their own. Behind a backlog of tasks, a new timer could miss its place among those due.
    private final Queue<Runnable> changes = new ConcurrentLinkedQueue<>();

    Timers(LoopCore core, long origin) {
        this.core = core;
        this.origin = origin;
    }

    int size() {
        return wheel.size();
    }

    void arm(Timer timer, long deadline) {
        wheel.add(timer, Math.clamp(deadline - origin, 0, TimerWheel.NONE - 1));
    }

    void disarm(Timer timer) {
        wheel.remove(timer);
    }

    /** From any thread. Returns false if the change will never be made. */
    boolean change(Runnable change) {
        changes.add(change);
        return core.post(this) || !changes.remove(change);
    }

    /** Makes the changes that were asked for. Each has also posted this task, so none is left waiting. */
    @Override
    public void run() {
        for (int i = 0; i < MAX_CHANGES_AT_ONCE; i++) {
            Runnable change = changes.poll();
            if (change == null) {
                return;
            }
            change.run();
        }
    }

    /** How long until a timer may be due, or {@link Long#MAX_VALUE}. */
    long delay(long now) {
        long key = wheel.nextKey();
        return key == TimerWheel.NONE ? Long.MAX_VALUE : Math.max(0, key - (now - origin));
    }

    /** Fires up to {@code limit} timers that are due, and returns how many. */
    int fire(long now, int limit) {
        run();
        int fired = 0;
        while (fired < limit) {
            Timer timer = wheel.poll(now - origin);
            if (timer == null) {
                break;
            }
            fired++;
            core.counters().recordLag(now - origin - timer.key);
            try {
                timer.expire();
            } catch (Throwable e) {
                core.report("a timer threw", e);
            }
        }
        return fired;
    }

    void discardAll(@Nullable Throwable failure) {
        for (Timer timer = wheel.poll(TimerWheel.NONE); timer != null; timer = wheel.poll(TimerWheel.NONE)) {
            try {
                timer.discard(failure);
            } catch (Throwable e) {
                core.report("cancelling a timer failed", e);
            }
        }
    }
}
