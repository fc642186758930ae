package io.gyre.tls.internal;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import java.util.concurrent.Callable;

/** What the stage needs from a loop beyond its public API. */
public final class Loops {
    private Loops() {}

    public static boolean isSimulated(EventLoop loop) {
        return LoopCore.of(loop).isSimulated();
    }

    /** Runs a step that may wait for long, where it keeps no other step from a thread. */
    public static <T> LoopFuture<T> computeOrWait(EventLoop loop, Callable<T> step) {
        return io.gyre.loop.internal.Loops.computeOrWait(loop, step);
    }

    /** Counts an engine's native memory against the limit of the loop's group, or with a negative number stops. */
    public static void charge(EventLoop loop, long bytes) {
        LoopCore.of(loop).pool().budget().add(bytes);
    }
}
