package io.gyre.connection;

import io.gyre.loop.internal.TaskRunner;
import io.gyre.race.Race;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/** A connection goes from one loop to another, and the first loop then ends, while a third thread gives it two tasks. */
public final class TasksAgainstHandOver extends Race {
    @Override
    public void run() {
        new Round().play();
    }

    private static final class Loop implements TaskRunner {
        private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
        private volatile Thread runner;
        private volatile boolean ended;

        @Override
        public boolean inLoop() {
            return runner == Thread.currentThread();
        }

        @Override
        public boolean post(Runnable task) {
            return !ended && inbox.add(task);
        }

        void takeTurn() {
            runner = Thread.currentThread();
            for (Runnable task = inbox.poll(); task != null; task = inbox.poll()) {
                task.run();
            }
            runner = null;
        }
    }

    private static final class Round {
        private final Loop from = shared(new Loop());
        private final Loop to = shared(new Loop());
        private final Ownership<Loop> ownership = shared(new Ownership<>(from, this::callback));
        private final AtomicInteger callbacks = new AtomicInteger();
        private final List<String> ran = new ArrayList<>();
        private volatile boolean overlapped;
        private volatile boolean strayed;
        private volatile boolean refused;

        void play() {
            from.post(this::leave);
            concurrently(
                    () -> {
                        from.takeTurn();
                        from.ended = true;
                    },
                    to::takeTurn,
                    () -> {
                        submit("first");
                        submit("second");
                    });
            from.takeTurn();
            to.takeTurn();

            check(!refused, "a connection that lives takes every task");
            check(ran.contains("moved") && ran.size() == 3, "every task runs once");
            check(ran.indexOf("first") < ran.indexOf("second"), "one thread's tasks run in order");
            check(!overlapped, "callbacks never overlap");
            check(!strayed, "callbacks run on the owner, and there only once it has heard of the move");
        }

        private void leave() {
            ownership.leave(to);
            to.post(() -> {
                ownership.arrive(to);
                callback(() -> ran.add("moved"));
                ownership.runWaitingTasks();
            });
        }

        private void submit(String name) {
            boolean taken = ownership.post(() -> {
                Loop owner = ran.contains("moved") ? to : from;
                if (!owner.inLoop() || !ownership.inLoop()) {
                    strayed = true;
                }
                ran.add(name);
            });
            if (!taken) {
                refused = true;
            }
        }

        private void callback(Runnable work) {
            if (callbacks.incrementAndGet() > 1) {
                overlapped = true;
            }
            work.run();
            callbacks.decrementAndGet();
        }
    }
}
