package io.gyre.loop.internal;

import io.gyre.driver.Driver;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Runs a simulated loop's turn as a thread would, with the wait that a simulator's step leaves out. */
public final class Turns {
    private Turns() {}

    public static void runWaiting(LoopCore core) {
        core.runner = Thread.currentThread();
        try {
            core.turn.run(Driver.FOREVER);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            core.runner = null;
        }
    }
}
