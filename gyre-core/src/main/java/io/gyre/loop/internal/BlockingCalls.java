package io.gyre.loop.internal;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs a group's calls off its loops, so many at a time and the rest in order. It is thread-safe without locks, because
 * loops share it with virtual threads, which can wait for a carrier for seconds.
 */
public final class BlockingCalls {
    /** One call. It does not throw. */
    public interface Call extends Runnable, Abandonable {
        /** Whether it blocks in native code, where a virtual thread would keep its carrier from all the others. */
        boolean pins();
    }

    private final String threadName;
    private final int limit;
    private final @Nullable Executor executor;
    private final @Nullable Simulator simulator;
    private final AtomicLong tickets = new AtomicLong();
    private final ConcurrentSkipListMap<Long, Call> waiting = new ConcurrentSkipListMap<>();
    private final AtomicInteger running = new AtomicInteger();

    BlockingCalls(String groupName, int limit, @Nullable Executor executor, @Nullable Simulator simulator) {
        this.threadName = groupName.concat("-blocking");
        this.limit = limit;
        this.executor = executor;
        this.simulator = simulator;
    }

    /** Returns the next place in the order. */
    public long nextTicket() {
        return tickets.getAndIncrement();
    }

    /** Runs a call when its turn comes, or abandons it if it can get no thread. */
    public void submit(long ticket, Call call) {
        waiting.put(ticket, call);
        launchWaiting();
    }

    /** Forgets a call that is still waiting. */
    public void withdraw(long ticket) {
        waiting.remove(ticket);
    }

    /** Runs work where blocking calls run, but outside their bound. */
    public void runUnbounded(Runnable work) {
        spawn(work, false);
    }

    /** Whoever adds a call or frees a place comes here afterwards, so no call waits while a place is free. */
    private void launchWaiting() {
        while (!waiting.isEmpty() && running.getAndUpdate(count -> count < limit ? count + 1 : count) < limit) {
            Map.Entry<Long, Call> first = waiting.pollFirstEntry();
            if (first == null || !launch(first.getValue())) {
                running.decrementAndGet();
            }
        }
    }

    private boolean launch(Call call) {
        try {
            spawn(() -> runThenLaunchNext(call), call.pins());
            return true;
        } catch (RuntimeException | Error e) {
            call.abandon(e);
            return false;
        }
    }

    private void runThenLaunchNext(Call call) {
        try {
            call.run();
        } finally {
            running.decrementAndGet();
            launchWaiting();
        }
    }

    private void spawn(Runnable work, boolean pins) {
        if (simulator != null) {
            simulator.runBlocking(work);
        } else if (executor != null) {
            executor.execute(work);
        } else if (pins) {
            Thread.ofPlatform().daemon().name(threadName).start(work);
        } else {
            Thread.ofVirtual().name(threadName).start(work);
        }
    }
}
