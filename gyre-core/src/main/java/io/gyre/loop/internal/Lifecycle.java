package io.gyre.loop.internal;

import io.gyre.driver.Driver;
import io.gyre.loop.EventLoop.State;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Takes a loop through its states, on a thread of its own or in the steps of a simulator or of a user's thread. */
public final class Lifecycle {
    private static final ThreadLocal<@Nullable LoopCore> CURRENT = new ThreadLocal<>();

    private final LoopCore core;
    private final @Nullable ThreadFactory threadFactory;
    private final @Nullable Executor executor;
    private final @Nullable RunWrapper wrapper;
    private final Promise<@Nullable Void> termination;

    // Written under this object's lock until the loop runs.
    private volatile State state = State.NOT_STARTED;
    private volatile boolean refusing;
    private volatile @Nullable Throwable failure;
    private volatile @Nullable Thread thread;
    private volatile @Nullable Thread ownThread;

    private boolean driverStarted;
    private boolean finished;
    private boolean stepping;

    Lifecycle(LoopCore core, Settings settings, Promise<@Nullable Void> termination) {
        this.core = core;
        this.termination = termination;
        threadFactory = settings.threadFactory;
        executor = settings.executor;
        wrapper = settings.wrapper;
    }

    static @Nullable LoopCore current() {
        return CURRENT.get();
    }

    public State state() {
        return state;
    }

    /** Whether users' tasks are refused. Gyre's own are taken for as long as the inbox is open. */
    public boolean isRefusing() {
        return refusing;
    }

    /** What killed the loop, or null. */
    public @Nullable Throwable failure() {
        return failure;
    }

    /** The thread that is running the loop, or null. */
    public @Nullable Thread thread() {
        return thread;
    }

    /** Refuses users' tasks from now on. */
    public void refuse() {
        refusing = true;
    }

    /** Throws {@link RejectedExecutionException} if the loop can get no thread. The next call then tries again. */
    void ensureStarted() {
        if (state == State.NOT_STARTED) {
            start();
        }
    }

    private synchronized void start() {
        if (state != State.NOT_STARTED) {
            return;
        }
        if (!core.isSimulated() && core.manualSteps() == null) {
            try {
                launch(new Run());
            } catch (RuntimeException | Error e) {
                throw new RejectedExecutionException(core.name() + " could not start its thread: " + e, e);
            }
        }
        state = State.STARTED;
    }

    private void launch(Runnable run) {
        if (executor != null) {
            executor.execute(run);
            return;
        }
        Thread made;
        if (threadFactory == null) {
            made = new Thread(null, run, core.name(), 0, false);
            // Otherwise the loop would be a daemon whenever its first task came from one, such as a virtual thread.
            made.setDaemon(false);
        } else {
            made = threadFactory.newThread(run);
            if (made == null) {
                throw new IllegalStateException("the thread factory returned null");
            }
        }
        made.start();
        ownThread = made;
    }

    /** Begins a graceful shutdown, from any thread. */
    public void shutDown(long quietNanos, long timeoutNanos) {
        core.checkThread();
        long deadline = core.nanoTime() + timeoutNanos;
        boolean running;
        synchronized (this) {
            if (state.compareTo(State.SHUT_DOWN) >= 0) {
                return;
            }
            running = state != State.NOT_STARTED || ((quietNanos > 0 || core.ending.holds.get() > 0) && tryStart());
            if (running) {
                state = State.SHUTTING_DOWN;
            } else {
                // Submitting a task starts the loop, so the inbox is empty. It is sealed before the state changes,
                // because
                // from then on a submitter would go straight to the inbox.
                core.inbox.seal();
                refusing = true;
                state = State.SHUT_DOWN;
            }
        }
        core.group().retire(core.loop());
        if (running) {
            // This is posted as a task, so that what the caller asked for earlier, such as a write, comes first.
            core.post(() -> core.ending.begin(quietNanos, deadline));
        } else {
            finished = true;
            core.ending.finish(List.of(), null);
            terminate();
        }
    }

    private boolean tryStart() {
        try {
            start();
            return true;
        } catch (RejectedExecutionException e) {
            core.report("shutting down at once", e);
            return false;
        }
    }

    /** Waits for the thread to exit, if it was made for this loop. Call it once the loop has ended. */
    public void join(long timeoutNanos) throws InterruptedException {
        Thread own = ownThread;
        if (own != null && own != Thread.currentThread()) {
            own.join(Duration.ofNanos(timeoutNanos));
        }
    }

    private final class Run implements Runnable {
        @Override
        public void run() {
            if (Thread.holdsLock(Lifecycle.this)) {
                throw new IllegalStateException("the executor ran the loop on the caller's thread");
            }
            LoopCore outer = enter();
            try {
                if (wrapper == null) {
                    repeat();
                } else {
                    wrapper.run(core.loop(), Lifecycle.this::repeat);
                }
                if (!finished) {
                    throw new IllegalStateException("the wrapper did not run the loop");
                }
            } catch (Throwable e) {
                fail(e);
            } finally {
                leave(outer);
                terminate();
            }
        }
    }

    private void repeat() {
        try {
            startDriver();
            while (!core.ending.isOver()) {
                core.turn.run(Driver.FOREVER);
            }
            finish();
        } catch (Throwable e) {
            fail(e);
        }
    }

    private void startDriver() throws IOException {
        core.driver().start();
        Watchdog watchdog = core.group().watchdog;
        if (watchdog != null) {
            watchdog.watch(core);
        }
    }

    /** One turn of a loop that has no thread, or its end. A simulated loop never waits. */
    void step(long maxWaitNanos) {
        if (stepping) {
            throw new IllegalStateException(core.name() + " is already in a step");
        }
        if (finished) {
            return;
        }
        ensureStarted();
        stepping = true;
        LoopCore outer = enter();
        try {
            if (!driverStarted) {
                driverStarted = true;
                startDriver();
            }
            if (failure == null && core.isSimulated()) {
                core.turn.run(0);
            } else if (failure == null) {
                core.turn.runManually(maxWaitNanos);
            }
            if (failure != null || core.ending.isOver()) {
                finish();
            }
        } catch (Throwable e) {
            fail(e);
        } finally {
            core.counters().sleeping();
            leave(outer);
            stepping = false;
        }
        if (finished) {
            terminate();
        }
    }

    /** Ends a simulated loop now, or as its step ends if it is in one. */
    void kill(Throwable cause) {
        if (!finished && failure == null) {
            failure = cause;
            if (!stepping) {
                step(0);
            }
        }
    }

    private void fail(Throwable cause) {
        if (!finished) {
            failure = cause;
            refusing = true;
            core.group().retire(core.loop());
        }
        core.report("the loop has died", cause);
        finish();
    }

    private void finish() {
        if (finished) {
            return;
        }
        finished = true;
        synchronized (this) {
            refusing = true;
            state = State.SHUT_DOWN;
        }
        core.group().retire(core.loop());
        core.ending.finish(core.inbox.seal(), failure);
    }

    private void terminate() {
        core.cleanUp();
        state = State.TERMINATED;
        Throwable cause = failure;
        if (cause == null) {
            termination.succeed(null);
        } else {
            termination.fail(cause);
        }
        core.group().loopEnded();
    }

    /** Makes this the one loop that is running on this thread, and returns the one that was. */
    private @Nullable LoopCore enter() {
        LoopCore outer = CURRENT.get();
        if (outer != null) {
            outer.lifecycle().runOn(null);
        }
        CURRENT.set(core);
        runOn(Thread.currentThread());
        return outer;
    }

    private void leave(@Nullable LoopCore outer) {
        runOn(null);
        CURRENT.set(outer);
        if (outer != null) {
            outer.lifecycle().runOn(Thread.currentThread());
        }
    }

    private void runOn(@Nullable Thread runner) {
        core.runner = runner;
        thread = runner;
    }
}
