package io.gyre.channel;

import io.gyre.connection.ConnectionState.Pauser;
import java.util.concurrent.atomic.AtomicBoolean;

/** One reason for a channel not to read, independent of all others. See {@link Channel#newPause()}. */
public final class Pause {
    private final PipelineRunner runner;
    private final AtomicBoolean active = new AtomicBoolean();

    Pause(PipelineRunner runner) {
        this.runner = runner;
    }

    /** Stops delivery at the next message. Any thread may call it, and repeating it does nothing. */
    public void pause() {
        if (active.compareAndSet(false, true)) {
            runner.pause(Pauser.OTHER);
        }
    }

    /** Clears this pause. Any thread may call it, and repeating it does nothing. */
    public void resume() {
        if (active.compareAndSet(true, false)) {
            runner.connection().setPaused(Pauser.OTHER, false);
        }
    }
}
