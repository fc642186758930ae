package io.gyre.channel;

import java.util.concurrent.atomic.AtomicBoolean;

/** One reason for a channel not to read, independent of all others. See {@link Channel#newPause()}. */
public final class Pause {
    private final Inbound inbound;
    private final AtomicBoolean active = new AtomicBoolean();

    Pause(Inbound inbound) {
        this.inbound = inbound;
    }

    /** Stops delivery at the next message. Any thread may call it, and repeating it does nothing. */
    public void pause() {
        if (active.compareAndSet(false, true)) {
            inbound.countPause(1);
        }
    }

    /** Clears this pause. Any thread may call it, and repeating it does nothing. */
    public void resume() {
        if (active.compareAndSet(true, false)) {
            inbound.countPause(-1);
        }
    }
}
