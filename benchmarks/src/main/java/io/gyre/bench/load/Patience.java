package io.gyre.bench.load;

import java.io.IOException;
import java.time.Duration;

/** Ends a client's polling when the server has stopped answering. */
final class Patience {
    static final Duration LIMIT = Duration.ofSeconds(20);

    private Patience() {}

    /** Throws if work that should have ended at this time on {@link System#nanoTime()} is long overdue. */
    static void check(long end) throws IOException {
        if (System.nanoTime() - end > LIMIT.toNanos()) {
            throw new IOException("a reply is more than " + LIMIT.toSeconds() + " s overdue");
        }
    }
}
