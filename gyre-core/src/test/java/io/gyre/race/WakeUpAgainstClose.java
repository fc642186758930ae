package io.gyre.race;

import io.gyre.transport.posix.WakeGuard;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Two threads wake a loop through a descriptor while it is being closed. */
public final class WakeUpAgainstClose extends Race {
    @Override
    public void run() {
        var guard = shared(new WakeGuard());
        var closes = new AtomicInteger();
        var usedAfterClose = new AtomicBoolean();
        Runnable wake = () -> {
            if (guard.enter()) {
                if (closes.get() > 0) {
                    usedAfterClose.set(true);
                }
                guard.exit();
            }
        };
        Runnable close = () -> {
            if (guard.close()) {
                closes.incrementAndGet();
            }
        };
        concurrently(wake, wake, close);
        close.run();

        check(!usedAfterClose.get(), "a closed descriptor is never written to");
        check(closes.get() == 1, "the descriptor is closed once");
    }
}
