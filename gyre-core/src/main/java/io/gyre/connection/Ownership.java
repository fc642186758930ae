package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.internal.TaskRunner;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Which loop owns a movable connection, and the tasks that wait to run there. Between two loops, none owns it.
 *
 * <p>A task that went straight to a loop could be overtaken by a later one that went to the next loop. So tasks wait in
 * the connection's own queue, and a loop is only told to look there. A submitter queues its task and then reads the
 * place; a new owner writes the place and then empties the queue. So either the submitter tells the right loop, or the
 * new owner finds the task.
 *
 * @param <L> a loop
 */
final class Ownership<L extends TaskRunner> {
    /** Each change makes a new one, so that a submitter can tell whether there has been any. */
    private record Place<L>(L loop, @Nullable L destination) {}

    private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();
    private final Consumer<Runnable> runner;
    private volatile Place<L> place;

    /**
     * Starts on a loop.
     *
     * @param runner runs a task on the owner, and does not throw
     */
    Ownership(L loop, Consumer<Runnable> runner) {
        this.runner = runner;
        place = new Place<>(loop, null);
    }

    /** Whether the caller is the owner. Only the owner can end that, so it holds until the caller does. Any thread. */
    boolean inLoop() {
        Place<L> seen = place;
        return seen.destination == null && seen.loop.inLoop();
    }

    /**
     * The owner. Between two loops it is one of them that is not the caller's, so that code which asks whether it is on
     * the returned loop learns whether it may touch the connection. Any thread.
     */
    L loop() {
        Place<L> seen = place;
        return seen.destination == null || seen.destination.inLoop() ? seen.loop : seen.destination;
    }

    /** Queues a task behind the caller's earlier ones. Returns false if it will never run. Any thread. */
    boolean post(Runnable work) {
        Task task = new Task(work);
        tasks.add(task);
        Place<L> seen = place;
        if (seen.destination != null) {
            // The arrival finds the task. This only has it counted in that loop's backlog, which paces producers.
            var _ = seen.destination.post(task);
            return true;
        }
        // A loop that has ended hands nothing over, so the connection either left before that or has ended with it.
        return seen.loop.post(task) || place != seen || !tasks.remove(task);
    }

    /** The owner lets go. It must then have some loop call {@link #arrive} and {@link #runWaitingTasks()}. */
    void leave(L destination) {
        assert inLoop();
        place = new Place<>(place.loop, destination);
    }

    /** The calling loop becomes the owner. */
    void arrive(L loop) {
        assert loop.inLoop() && place.destination != null;
        place = new Place<>(loop, null);
    }

    /** Runs the tasks that are there now. Later ones have told this loop themselves. */
    void runWaitingTasks() {
        Task last = new Task(() -> {});
        tasks.add(last);
        last.run();
    }

    /** A task in the queue, and also what tells a loop of it. */
    private final class Task implements Runnable {
        /** Null once it has run. Only owners touch it. */
        private @Nullable Runnable work;

        Task(Runnable work) {
            this.work = work;
        }

        /** Runs the queue up to this task, unless the connection has left the loop that was told. */
        @Override
        public void run() {
            while (inLoop() && work != null) {
                Task first = tasks.remove();
                Runnable next = requireNonNull(first.work);
                first.work = null;
                runner.accept(next);
            }
        }
    }
}
