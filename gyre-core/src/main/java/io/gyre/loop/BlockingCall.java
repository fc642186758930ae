package io.gyre.loop;

import io.gyre.loop.internal.BlockingCaller;
import io.gyre.loop.internal.BlockingCalls;
import io.gyre.loop.internal.LoopCore;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One call off the loop. It holds up a graceful shutdown until it returns, or is interrupted. It takes no lock, since a
 * loop that queued for one behind a virtual thread would wait until that thread was next given a carrier.
 */
final class BlockingCall<T extends @Nullable Object> implements BlockingCalls.Call {
    private enum Phase {
        WAITING,
        RUNNING,
        INTERRUPTING,
        INTERRUPTED,
        RETURNED
    }

    private final LoopCore core;
    private final BlockingCalls queue;
    private final long ticket;
    private final Callable<T> call;
    private final Promise<T> promise;
    private final boolean pins;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.WAITING);
    private final AtomicBoolean holdsShutdown = new AtomicBoolean(true);
    private volatile @Nullable Thread runner;

    BlockingCall(LoopCore core, BlockingCalls queue, Callable<T> call, Promise<T> promise, boolean pins) {
        this.core = core;
        this.queue = queue;
        this.call = call;
        this.promise = promise;
        this.pins = pins;
        ticket = queue.nextTicket();
    }

    /** Returns false if the loop has ended. */
    boolean start() {
        if (!core.track(this)) {
            return false;
        }
        core.hold();
        if (core.inLoop() && core.subject() instanceof BlockingCaller caller) {
            caller.blockingCallStarted(promise);
        }
        promise.addListener(_ -> completed());
        queue.submit(ticket, this);
        return true;
    }

    @Override
    public boolean pins() {
        return pins;
    }

    @Override
    public void run() {
        runner = Thread.currentThread();
        phase.set(Phase.RUNNING);
        SubmittedTask.call(call, promise);
        if (!phase.compareAndSet(Phase.RUNNING, Phase.RETURNED)) {
            // The thread may be a pool's, and the interrupt must not reach the work that it does next.
            while (!phase.compareAndSet(Phase.INTERRUPTED, Phase.RETURNED)) {
                Thread.onSpinWait();
            }
            Thread.interrupted();
        }
        stopHoldingShutdown();
    }

    /** The future is complete, though after a cancellation the call may be waiting or running yet. */
    private void completed() {
        queue.withdraw(ticket);
        if (promise.wasCancelledWithInterrupt()) {
            interrupt();
        }
        // There is no harm in leaving behind the lookup of a name, or a call that ignores its caller's interrupt.
        if (pins || promise.wasCancelledWithInterrupt() || phase.get() != Phase.RUNNING) {
            stopHoldingShutdown();
        }
    }

    @Override
    public void abandon(Throwable cause) {
        promise.fail(cause);
        interrupt();
    }

    private void interrupt() {
        Thread thread = runner;
        if (thread != null && !core.isSimulated() && phase.compareAndSet(Phase.RUNNING, Phase.INTERRUPTING)) {
            try {
                thread.interrupt();
            } finally {
                phase.set(Phase.INTERRUPTED);
            }
        }
    }

    private void stopHoldingShutdown() {
        if (holdsShutdown.getAndSet(false)) {
            // Tracking takes a lock that the loop needs too, so the call's own thread keeps away from it.
            if (core.inLoop() || !core.post(() -> core.untrack(this))) {
                core.untrack(this);
            }
            core.release();
        }
    }
}
