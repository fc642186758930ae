package io.gyre.loop.internal;

import io.gyre.race.Race;
import java.util.ArrayList;
import java.util.List;

/** Two threads add tasks across the ends of chunks while a third takes them. */
public final class SubmittersAcrossChunks extends Race {
    private record Task(int number) implements Runnable {
        @Override
        public void run() {}
    }

    @Override
    public void run() {
        var queue = shared(new ChunkedTaskQueue(1));
        Runnable[] tasks = {new Task(0), new Task(1), new Task(2)};
        List<Runnable> taken = new ArrayList<>();
        concurrently(
                () -> {
                    queue.add(tasks[0]);
                    queue.add(tasks[1]);
                },
                () -> queue.add(tasks[2]),
                () -> take(queue, taken));

        check(queue.size() == tasks.length - taken.size(), "the size is exact once nobody is adding");
        take(queue, taken);
        check(taken.size() == tasks.length && taken.containsAll(List.of(tasks)), "every task is taken once");
        check(taken.indexOf(tasks[0]) < taken.indexOf(tasks[1]), "one thread's tasks keep their order");
    }

    private static void take(TaskQueue queue, List<Runnable> taken) {
        for (Runnable task = queue.poll(); task != null; task = queue.poll()) {
            taken.add(task);
        }
    }
}
