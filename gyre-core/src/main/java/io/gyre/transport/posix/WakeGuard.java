package io.gyre.transport.posix;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps a descriptor open while other threads use it to wake a loop. A late wake-up would otherwise write to whatever
 * has been given the number since, such as somebody's connection.
 */
public final class WakeGuard {
    private static final int CLOSED = Integer.MIN_VALUE;

    /** How many threads are inside, plus {@link #CLOSED}. */
    private final AtomicInteger state = new AtomicInteger();

    /** Whether the descriptor may be used. If so, {@link #exit()} must follow. */
    public boolean enter() {
        for (int seen = state.get(); seen >= 0; seen = state.get()) {
            if (state.compareAndSet(seen, seen + 1)) {
                return true;
            }
        }
        return false;
    }

    public void exit() {
        state.decrementAndGet();
    }

    /** Lets nobody else in, and waits out those inside, who make one quick call. Only the first caller gets true. */
    @SuppressWarnings("ThreadPriorityCheck") // The thread inside may need this processor to finish.
    public boolean close() {
        int seen;
        do {
            seen = state.get();
            if (seen < 0) {
                return false;
            }
        } while (!state.compareAndSet(seen, seen | CLOSED));
        while (state.get() != CLOSED) {
            Thread.yield();
        }
        return true;
    }
}
