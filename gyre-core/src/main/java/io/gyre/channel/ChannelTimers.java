package io.gyre.channel;

import static io.gyre.connection.Progress.later;

import io.gyre.connection.Connection;
import io.gyre.connection.ConnectionState;
import io.gyre.connection.ConnectionTimer;
import io.gyre.connection.Progress;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.Loops;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A channel's timeouts and scheduled tasks, all of which end with it. */
final class ChannelTimers {
    private static final @Nullable Watch[] NO_WATCHES = {};

    private final PipelineRunner runner;
    private final Connection connection;

    /** Empty until a timeout is set, as every TLS channel has had a task and most never have a timeout. */
    private @Nullable Watch[] watches = NO_WATCHES;

    private @Nullable Set<Task> tasks;

    ChannelTimers(PipelineRunner runner) {
        this.runner = runner;
        connection = runner.connection();
    }

    @SuppressWarnings("EnumOrdinal") // It is an array, as an EnumMap would allocate at each look through it.
    void setTimeout(Timeout timeout, long nanos) {
        if (watches.length == 0) {
            watches = new Watch[Timeout.values().length];
        }
        Watch old = watches[timeout.ordinal()];
        if (old != null) {
            old.timer.stop();
        }
        watches[timeout.ordinal()] = nanos == 0 || runner.state().isClosed() ? null : new Watch(timeout, nanos);
        update();
    }

    /** Starts and stops the timeouts, after the connection's state has changed. */
    void update() {
        for (Watch watch : watches) {
            if (watch != null) {
                watch.update();
            }
        }
    }

    /**
     * Schedules a task. One with a delay may be a deadline, so it runs behind the input that had arrived by then.
     *
     * @param owner the stage whose callback it is, or the handler whose upgrade cancels it, or null
     */
    void schedule(@Nullable Node owner, Runnable action, long now, long delay, Promise<@Nullable Void> done) {
        if (runner.state().isClosed()) {
            done.cancel(false);
            return;
        }
        if (tasks == null) {
            tasks = new LinkedHashSet<>(2);
        }
        Task task = new Task(owner, action, done);
        tasks.add(task);
        if (delay > 0) {
            task.timer.start(now + delay);
        } else {
            task.timer.startWithoutLook(now);
        }
        done.addListener(task);
    }

    /** Returns false if the task was gone already. The set goes with its last task, or it would outlast a handshake. */
    private boolean forget(Task task) {
        if (tasks == null || !tasks.remove(task)) {
            return false;
        }
        task.timer.stop();
        if (tasks.isEmpty()) {
            tasks = null;
        }
        return true;
    }

    void cancelTasksOf(Node owner) {
        for (Task task : tasks == null ? List.<Task>of() : List.copyOf(tasks)) {
            if (task.owner == owner) {
                task.cancel();
            }
        }
    }

    void cancelAll() {
        for (Watch watch : watches) {
            if (watch != null) {
                watch.timer.stop();
            }
        }
        watches = NO_WATCHES;
        if (tasks != null) {
            List.copyOf(tasks).forEach(Task::cancel);
        }
    }

    private final class Task implements Consumer<Object> {
        private final ConnectionTimer timer = new ConnectionTimer(connection, _ -> expire());
        private final @Nullable Node owner;
        private final Runnable action;
        private final Promise<@Nullable Void> done;
        private boolean started;

        Task(@Nullable Node owner, Runnable action, Promise<@Nullable Void> done) {
            this.owner = owner;
            this.action = action;
            this.done = done;
        }

        /** Hears that its future has completed, which its holder may have done by cancelling it. */
        @Override
        public void accept(Object future) {
            // Once the connection has closed this may be any thread, and there is nothing left to do.
            if (!runner.state().isClosed()) {
                forget(this);
            }
        }

        /** A task that removes its own stage, or upgrades its own handler, is left to finish. */
        void cancel() {
            if (!started && forget(this)) {
                // The listener would wait in the loop's queue, and keep a removed stage until the callback had
                // returned.
                Loops.removeListener(done, this);
                done.cancel(false);
            }
        }

        private void expire() {
            if (owner instanceof StageNode stage && (stage.isRemoved() || stage.hasFailed())) {
                cancel();
            } else {
                runner.input().defer(owner instanceof StageNode stage ? stage : null, this::run);
            }
        }

        private void run() {
            if (done.isDone()) {
                return;
            }
            started = true;
            try {
                action.run();
            } catch (Throwable error) {
                done.fail(error);
                throw error;
            }
            done.succeed(null);
        }
    }

    /** One timeout. Traffic never touches its timer, which compares the times when it fires and moves itself. */
    private final class Watch {
        private final ConnectionTimer timer = new ConnectionTimer(connection, this::expire);
        private final Progress progress = connection.timing().progress();
        private final Timeout timeout;
        private final long period;
        private long since;

        /** How much of the period had passed when a pause stopped the clock. */
        private long spent;

        /** Whether the timer was started with a look at the socket. */
        private boolean looks;

        Watch(Timeout timeout, long period) {
            this.timeout = timeout;
            this.period = period;
        }

        void update() {
            ConnectionState state = runner.state();
            boolean applies = !state.isClosing()
                    && switch (timeout) {
                        case READ -> !state.isPaused() && !state.hasInputEnded();
                        case WRITE -> connection.sender().hasQueuedOutput();
                        case IDLE -> true;
                    };
            if (applies && !timer.isRunning()) {
                since = connection.nanoTime() - spent;
                spent = 0;
                waitUntil(nextLook(since));
            } else if (!applies && timer.isRunning()) {
                spent = timeout == Timeout.READ ? Math.clamp(connection.nanoTime() - lastProgress(), 0, period) : 0;
                timer.stop();
            }
        }

        private long lastProgress() {
            return later(
                    since,
                    switch (timeout) {
                        case READ -> progress.lastInput();
                        case WRITE -> progress.lastOutput();
                        case IDLE -> later(progress.lastInput(), progress.lastOutput());
                    });
        }

        /** The deadline, or an earlier time if output may be moving in the kernel, which only looking can tell. */
        private long nextLook(long lastLook) {
            long deadline = lastProgress() + period;
            long sample = later(lastLook, lastProgress()) + Progress.samplingStep(period);
            return timeout != Timeout.READ && connection.timing().isSending() && sample - deadline < 0
                    ? sample
                    : deadline;
        }

        /** A look costs system calls, so the timer first fires without one, to see whether traffic has made it moot. */
        private void waitUntil(long time) {
            looks = false;
            timer.startWithoutLook(time);
        }

        private void expire(long now) {
            if (!looks) {
                long next = nextLook(since);
                if (next - now > 0) {
                    waitUntil(next);
                } else {
                    looks = true;
                    timer.start(now);
                }
                return;
            }
            if (timeout != Timeout.READ) {
                connection.timing().sampleDelivery();
            }
            if (timeout != Timeout.WRITE && isBehindWithInput()) {
                since = now;
            }
            if (lastProgress() + period - now > 0) {
                waitUntil(nextLook(now));
            } else {
                runner.input().defer(null, () -> runner.nodes().handler().timedOut(timeout));
            }
        }

        /** The socket is not read until the waiting input has been delivered, so a look cannot find the peer's bytes. */
        private boolean isBehindWithInput() {
            return !runner.state().isPaused() && runner.input().hasInputDue();
        }
    }
}
