package io.gyre.loop.internal;

import io.gyre.transport.internal.Interrupts;
import java.util.concurrent.Future;

/** Runs a loop that has no thread of its own, in steps on the thread that owns it. */
public final class ManualSteps {
    /** An interrupt does not end a native wait, so a wait for a future looks for one this often. */
    private static final long INTERRUPT_CHECK_NANOS = 50_000_000;

    private final LoopCore core;
    private final Thread owner;

    ManualSteps(LoopCore core, Thread owner) {
        this.core = core;
        this.owner = owner;
    }

    /** Marks the loop as started, so that its end too happens in a step, and never on a thread that shuts it down. */
    public void start() {
        core.lifecycle().ensureStarted();
    }

    public boolean isOwner() {
        return Thread.currentThread().equals(owner);
    }

    /** Throws unless the caller may make a step now. */
    public void requireOwner() {
        if (!isOwner()) {
            throw new IllegalStateException(
                    core.name() + " is driven by the thread that built it, " + owner + ", and by no other");
        }
        LoopCore running = LoopCore.current();
        if (running != null) {
            throw new IllegalStateException("cannot drive " + core.name() + " from a callback of " + running.name());
        }
    }

    /** Returns false once the loop has ended. */
    public boolean step(long maxWaitNanos) {
        requireOwner();
        boolean interrupted = Interrupts.clear();
        try {
            core.lifecycle().step(interrupted ? 0 : maxWaitNanos);
        } finally {
            Interrupts.restore();
        }
        return !core.loop().isTerminated();
    }

    /** Any thread. A task does it, because a bare wake-up could be used up by the poll that ends a step. */
    public void wakeUp() {
        core.post(() -> {});
    }

    /**
     * On the owner's thread, makes steps until the future is done, the time is up or the loop has ended. Returns the
     * time that is left, in which another thread may yet complete the future.
     */
    public long stepUntil(Future<?> awaited, long timeoutNanos) throws InterruptedException {
        long start = core.nanoTime();
        long left = timeoutNanos;
        for (boolean stepping = isOwner(); stepping; ) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            boolean alive = step(Math.min(left, INTERRUPT_CHECK_NANOS));
            left = Math.max(0, timeoutNanos - (core.nanoTime() - start));
            stepping = alive && left > 0 && !awaited.isDone();
        }
        return left;
    }
}
