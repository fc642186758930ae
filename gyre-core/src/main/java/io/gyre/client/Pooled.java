package io.gyre.client;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import java.util.concurrent.atomic.AtomicInteger;

/** One open connection of a pool, and how much of it is in use. Any thread may reserve and release, without a lock. */
final class Pooled<C> {
    /** The most that a connection's capacity may be. */
    static final int MAX_CAPACITY = 1_000_000;

    /** In the same word as the load, so that nothing is reserved after it is set. It exceeds every capacity. */
    private static final int RETIRED = 1 << 30;

    private final C connection;
    private final Channel<?> channel;
    private final EventLoop loop;
    private final PoolKeeper<C> keeper;
    private final AtomicInteger state = new AtomicInteger();
    private volatile long idleSince;
    private volatile boolean proven;
    private volatile boolean hasWaited;
    private volatile boolean detached;

    Pooled(Ready<C> ready, PoolKeeper<C> keeper) {
        connection = ready.connection();
        channel = ready.channel();
        this.keeper = keeper;
        loop = channel.loop();
        idleSince = loop.nanoTime();
    }

    C connection() {
        return connection;
    }

    Channel<?> channel() {
        return channel;
    }

    EventLoop loop() {
        return loop;
    }

    /** The weight that is reserved, or more than any capacity once it is retired. */
    int load() {
        return state.get();
    }

    /** Reserves weight, unless the load has changed since the caller looked. */
    boolean tryReserve(int expectedLoad, int weight) {
        return state.compareAndSet(expectedLoad, expectedLoad + weight);
    }

    void release(int weight) {
        int left = state.addAndGet(-weight);
        if (left == 0) {
            idleSince = loop.nanoTime();
        }
        if (left == RETIRED || keeper.hasWaiters()) {
            keeper.requestUpdate();
        }
    }

    /** Records that the connection has done real work. Only that shows a server to be well: accepting does not. */
    void prove() {
        if (!proven) {
            proven = true;
            keeper.connectionWorked();
        }
    }

    boolean isProven() {
        return proven;
    }

    /** Records that those who were waiting when it opened have had their chance of it. */
    void markWaiting() {
        hasWaited = true;
    }

    /** Whether it comes straight from being opened, and so has given the server no reason to close it. */
    boolean isNew() {
        return !proven && !hasWaited;
    }

    /** Stops new reservations. Those that exist run their course. */
    void retire() {
        state.accumulateAndGet(RETIRED, (word, bit) -> word | bit);
    }

    /**
     * Gives the connection to its user. Its weight stays reserved, so that the pool never finds it unused and closes
     * it.
     */
    void detach() {
        detached = true;
        keeper.requestUpdate();
    }

    boolean isDetached() {
        return detached;
    }

    boolean isRetired() {
        return (state.get() & RETIRED) != 0;
    }

    boolean isUnused() {
        return (state.get() & ~RETIRED) == 0;
    }

    long idleSince() {
        return idleSince;
    }
}
