package io.gyre.loop;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

final class RoundRobin implements Chooser {
    // The count is unsigned and 64 bits wide, so even at one choice a nanosecond it wraps only after five centuries.
    private final AtomicLong choices;

    RoundRobin(long start) {
        choices = new AtomicLong(start);
    }

    @Override
    public EventLoop choose(List<EventLoop> loops) {
        return loops.get(nextIndex(loops.size()));
    }

    int nextIndex(int size) {
        long choice = choices.getAndIncrement();
        return (int) ((size & (size - 1)) == 0 ? choice & (size - 1) : Long.remainderUnsigned(choice, size));
    }
}
