package io.gyre.loop;

import io.gyre.loop.internal.Abandonable;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Settings;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Lets users' tasks into a loop, or says why not. Tasks are counted only if the loop has a bound on them. */
final class Admission {
    private final LoopCore core;
    private final int bound;
    private final @Nullable RejectionHandler handler;
    private final boolean counted;
    private final AtomicInteger pending = new AtomicInteger();

    Admission(LoopCore core, Settings settings) {
        this.core = core;
        bound = settings.maxPendingTasks;
        handler = settings.rejectionHandler;
        // A simulated crash has to tell users' tasks, which it drops, from Gyre's own.
        counted = bound != Integer.MAX_VALUE || core.isSimulated();
    }

    void admit(Runnable task, boolean wake) {
        Objects.requireNonNull(task, "task");
        checkOpen();
        if (counted) {
            admitCounted(task, wake);
        } else if (!core.offer(task, wake)) {
            throw refusal();
        }
    }

    private void admitCounted(Runnable task, boolean wake) {
        if (!reserve()) {
            if (handler == null) {
                throw new RejectedExecutionException(
                        core.name() + " already has " + bound + " tasks pending, the limit set by maxPendingTasks");
            }
            handler.rejected(task, core.loop());
            return;
        }
        boolean accepted = false;
        try {
            accepted = core.offer(new Counted(task), wake);
        } finally {
            if (!accepted) {
                pending.decrementAndGet();
            }
        }
        if (!accepted) {
            throw refusal();
        }
    }

    private boolean reserve() {
        for (int seen = pending.get(); seen < bound; seen = pending.get()) {
            if (pending.compareAndSet(seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    void checkOpen() {
        if (core.lifecycle().isRefusing()) {
            throw refusal();
        }
    }

    RejectedExecutionException refusal() {
        Throwable failure = core.lifecycle().failure();
        if (failure != null) {
            return new RejectedExecutionException(core.name() + " has died of " + failure, failure);
        }
        String why = core.isShuttingDown() ? " has shut down" : " could not start its thread";
        return new RejectedExecutionException(core.name() + why);
    }

    private final class Counted implements Runnable, Abandonable {
        private final Runnable task;

        Counted(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            pending.decrementAndGet();
            task.run();
        }

        @Override
        public void abandon(Throwable cause) {
            if (task instanceof Abandonable abandonable) {
                abandonable.abandon(cause);
            } else if (!core.isSimulated()) {
                core.runSafely(task); // It has no future to fail, and its submitter was not refused.
            }
        }
    }
}
