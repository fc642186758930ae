package io.gyre.loop;

import io.gyre.loop.internal.BlockingCalls;
import io.gyre.loop.internal.LoopCore;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One call off the loop. It holds up a graceful shutdown until it returns, or is interrupted. */
final class BlockingCall<T extends @Nullable Object> implements BlockingCalls.Call {
    private final LoopCore core;
    private final Callable<T> call;
    private final Promise<T> promise;
    private final boolean pins;

    // Guarded by this.
    private @Nullable Thread runner;
    private boolean interrupted;
    private boolean released;

    BlockingCall(LoopCore core, Callable<T> call, Promise<T> promise, boolean pins) {
        this.core = core;
        this.call = call;
        this.promise = promise;
        this.pins = pins;
    }

    /** Returns false if the loop has ended. */
    boolean start() {
        if (!core.track(this)) {
            return false;
        }
        core.hold();
        promise.addListener(_ -> settled());
        core.group().blockingCalls().submit(this);
        return true;
    }

    @Override
    public boolean pins() {
        return pins;
    }

    @Override
    public void run() {
        synchronized (this) {
            runner = Thread.currentThread();
        }
        SubmittedTask.call(call, promise);
        synchronized (this) {
            runner = null;
            if (interrupted) {
                Thread.interrupted(); // The thread may be an executor's, with other work to come.
            }
        }
        release();
    }

    /** The future is complete, though after a cancellation the call may be waiting or running yet. */
    private void settled() {
        core.group().blockingCalls().withdraw(this);
        if (promise.wasCancelledWithInterrupt()) {
            interrupt();
        }
        // The lookup of a name cannot be interrupted, and there is no harm in leaving it behind.
        if (pins || promise.wasCancelledWithInterrupt() || !isRunning()) {
            release();
        }
    }

    @Override
    public void abandon(Throwable cause) {
        promise.fail(cause);
        interrupt();
    }

    private synchronized boolean isRunning() {
        return runner != null;
    }

    private synchronized void interrupt() {
        if (runner != null && !core.isSimulated()) {
            interrupted = true;
            runner.interrupt();
        }
    }

    private void release() {
        synchronized (this) {
            if (released) {
                return;
            }
            released = true;
        }
        core.untrack(this);
        core.release();
    }
}
