package io.gyre.client;

import io.gyre.loop.LoopLocal;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs actions when the calling loop has ended. A listener of its termination future would do, but cannot be removed,
 * so it would keep every pool that was ever closed in memory.
 */
final class LoopEnd {
    private static final LoopLocal<Set<Runnable>> ACTIONS = new LoopLocal<>(loop -> {
        Set<Runnable> actions = new LinkedHashSet<>();
        loop.terminationFuture().addListener(_ -> List.copyOf(actions).forEach(Runnable::run));
        return actions;
    });

    private LoopEnd() {}

    static void add(Runnable action) {
        ACTIONS.get().add(action);
    }

    static void remove(Runnable action) {
        ACTIONS.get().remove(action);
    }
}
