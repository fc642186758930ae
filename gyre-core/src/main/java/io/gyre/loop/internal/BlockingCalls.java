package io.gyre.loop.internal;

import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs a group's blocking calls off its loops, so many at a time and the rest in order. Thread-safe. */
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
    private final SequencedSet<Call> waiting = new LinkedHashSet<>();
    private int running;

    BlockingCalls(String groupName, int limit, @Nullable Executor executor, @Nullable Simulator simulator) {
        this.threadName = groupName.concat("-blocking");
        this.limit = limit;
        this.executor = executor;
        this.simulator = simulator;
    }

    /** Runs a call when its turn comes, or abandons it if it can get no thread. */
    public void submit(Call call) {
        synchronized (this) {
            if (running == limit) {
                waiting.add(call);
                return;
            }
            running++;
        }
        launch(call);
    }

    /** Forgets a call that is still waiting. */
    public synchronized void withdraw(Call call) {
        waiting.remove(call);
    }

    /** Runs work where blocking calls run, but outside their bound. */
    public void runUnbounded(Runnable work) {
        spawn(work, false);
    }

    private void launch(@Nullable Call first) {
        for (Call call = first; call != null; call = passTurn()) {
            Call launched = call;
            try {
                spawn(() -> runThenPass(launched), call.pins());
                return;
            } catch (RuntimeException | Error e) {
                call.abandon(e);
            }
        }
    }

    private void runThenPass(Call call) {
        try {
            call.run();
        } finally {
            launch(passTurn());
        }
    }

    private synchronized @Nullable Call passTurn() {
        if (waiting.isEmpty()) {
            running--;
            return null;
        }
        return waiting.removeFirst();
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
