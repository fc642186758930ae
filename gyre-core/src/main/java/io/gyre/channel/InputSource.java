package io.gyre.channel;

import io.gyre.loop.internal.LoopCore;
import org.jspecify.annotations.Nullable;

/** A socket whose callbacks turn a peer's input into work, and whose reading can be paused until that work is done. */
interface InputSource {
    /** The source whose callback is running on this thread, or null. */
    static @Nullable InputSource current() {
        LoopCore core = LoopCore.current();
        return core != null && core.subject() instanceof InputSource source ? source : null;
    }

    /** Adds a pause that is independent of all others. Any thread may run the result, once, to clear it. */
    Runnable pauseInput();
}
