package io.gyre.channel;

import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one channel's input from piling up as another's events and tasks. A callback that asks something of a channel
 * which is far behind has its own reading paused until that channel has caught up with the request. Pauses hold back
 * neither events nor tasks, so two channels that do this to each other cannot deadlock.
 */
final class RequestPacer {
    private static final int LIMIT = 1024;

    private RequestPacer() {}

    /** Runs a step on the target's loop, and returns false if that has ended. Any thread. */
    static boolean submit(PipelineRunner target, Runnable step) {
        if (!target.onLoop(step)) {
            return false;
        }
        InputSource source = InputSource.current();
        if (source != null && source != target && isBehind(target)) {
            Runnable resume = source.pauseInput();
            // A channel that closes drops its callbacks, so the close has to end the wait too.
            Promise<@Nullable Void> caughtUp =
                    target.futures().closed().add(target.connection().<@Nullable Void>newPromise());
            target.onLoop(() -> target.input().defer(null, () -> caughtUp.succeed(null)));
            caughtUp.addListener(_ -> resume.run());
        }
        return true;
    }

    private static boolean isBehind(PipelineRunner target) {
        return target.input().pendingCallbacks() > LIMIT
                || (!target.connection().inLoop() && LoopCore.of(target.loop()).pendingTasks() > LIMIT);
    }
}
