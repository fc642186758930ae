package io.gyre.connection;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Everybody who waits for one thing. Each has a future of their own, so that one's cancel or timeout is not all's.
 * Thread-safe.
 */
public final class Waiters {
    private static final int FIRST_SWEEP = 16;

    private List<Promise<@Nullable Void>> promises = List.of();
    private int nextSweep = FIRST_SWEEP;
    private boolean finished;
    private @Nullable Throwable failure;

    public Promise<@Nullable Void> add(EventLoop loop) {
        return add(loop.<@Nullable Void>newPromise());
    }

    public Promise<@Nullable Void> add(Promise<@Nullable Void> promise) {
        Throwable outcome;
        synchronized (this) {
            if (!finished) {
                keep(promise);
                return promise;
            }
            outcome = failure;
        }
        complete(promise, outcome);
        return promise;
    }

    private void keep(Promise<@Nullable Void> promise) {
        if (promises.isEmpty()) {
            promises = new ArrayList<>(2);
        } else if (promises.size() == nextSweep) {
            promises.removeIf(Promise::isDone);
            nextSweep = Math.max(FIRST_SWEEP, 2 * promises.size());
        }
        promises.add(promise);
    }

    /** Lets those who wait now succeed. */
    public void succeedAll() {
        completeAll(null);
    }

    /** Completes those who wait now and all who come later, with the first outcome given. */
    public void finish(@Nullable Throwable cause) {
        synchronized (this) {
            if (finished) {
                return;
            }
            finished = true;
            failure = cause;
        }
        completeAll(cause);
    }

    private void completeAll(@Nullable Throwable cause) {
        for (Promise<@Nullable Void> promise : take()) {
            complete(promise, cause);
        }
    }

    private synchronized List<Promise<@Nullable Void>> take() {
        List<Promise<@Nullable Void>> taken = promises;
        promises = List.of();
        return taken;
    }

    private static void complete(Promise<@Nullable Void> promise, @Nullable Throwable cause) {
        if (cause == null) {
            promise.succeed(null);
        } else {
            promise.fail(cause);
        }
    }
}
