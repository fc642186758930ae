package io.gyre.loop;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Runs listeners in place once their loop has ended, one after another, so that a chain of them needs no stack. */
final class Trampoline {
    private static final ThreadLocal<@Nullable ArrayDeque<Runnable>> WAITING = new ThreadLocal<>();

    private Trampoline() {}

    static void run(Runnable first) {
        ArrayDeque<Runnable> waiting = WAITING.get();
        if (waiting != null) {
            waiting.add(first);
            return;
        }
        waiting = new ArrayDeque<>();
        WAITING.set(waiting);
        try {
            for (Runnable next = first; next != null; next = waiting.poll()) {
                next.run();
            }
        } finally {
            WAITING.remove();
        }
    }
}
