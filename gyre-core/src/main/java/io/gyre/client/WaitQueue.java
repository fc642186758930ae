package io.gyre.client;

import io.gyre.loop.EventLoop;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Those that wait for a connection, oldest first. Any thread may take a place; the rest is for the pool's own loop. */
final class WaitQueue<C> {
    private final int bound;

    /** Also counts those that are on their way to the pool's loop, so that nobody overtakes them. */
    private final AtomicInteger places = new AtomicInteger();

    private final SequencedMap<Waiter<C>, Future<?>> timers = new LinkedHashMap<>();
    private long weight;

    WaitQueue(int bound) {
        this.bound = bound;
    }

    boolean tryTakePlace() {
        return places.getAndUpdate(taken -> taken < bound ? taken + 1 : taken) < bound;
    }

    void givePlaceBack() {
        places.decrementAndGet();
    }

    boolean hasPlacesTaken() {
        return places.get() > 0;
    }

    /** Adds a waiter that has a place, with the timer of its deadline. */
    void add(Waiter<C> waiter, Future<?> timer) {
        timers.put(waiter, timer);
        weight += waiter.weight();
    }

    /** Removes a waiter and frees its place, and returns false if it had left already. */
    boolean remove(Waiter<C> waiter) {
        Future<?> timer = timers.remove(waiter);
        if (timer == null) {
            return false;
        }
        timer.cancel(false);
        weight -= waiter.weight();
        givePlaceBack();
        return true;
    }

    @Nullable
    Waiter<C> oldest() {
        return timers.isEmpty() ? null : timers.firstEntry().getKey();
    }

    @Nullable
    EventLoop newestCaller() {
        return timers.isEmpty() ? null : timers.lastEntry().getKey().caller();
    }

    /** The weight of all the waiters together. */
    long weight() {
        return weight;
    }

    void failAll(ClientException.Reason reason, String message, @Nullable Throwable cause) {
        for (Waiter<C> waiter = oldest(); waiter != null; waiter = oldest()) {
            remove(waiter);
            waiter.fail(reason, message, cause);
        }
    }
}
