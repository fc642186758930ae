package io.gyre.loop.internal;

import io.gyre.loop.FakeNetwork.FakeDriver;
import io.gyre.race.Race;
import java.util.concurrent.atomic.AtomicInteger;

/** Two threads submit while the loop has its last turn and seals its inbox. One task object is submitted by both. */
public final class SubmitAgainstShutdown extends Race {
    @Override
    public void run() {
        var inbox = shared(new Inbox(Inbox.defaultQueue(), new FakeDriver()));
        // For each task, the times that it was accepted less the times that it ran.
        var sharedOwed = new AtomicInteger();
        var ownOwed = new AtomicInteger();
        Runnable shared = sharedOwed::decrementAndGet;
        concurrently(
                () -> submit(inbox, shared, sharedOwed),
                () -> {
                    submit(inbox, ownOwed::decrementAndGet, ownOwed);
                    submit(inbox, shared, sharedOwed);
                },
                () -> {
                    Runnable polled = inbox.poll();
                    if (polled != null) {
                        polled.run();
                    }
                    inbox.seal().forEach(Runnable::run);
                });

        check(sharedOwed.get() == 0 && ownOwed.get() == 0, "a task runs once or is rejected");
    }

    private static void submit(Inbox inbox, Runnable task, AtomicInteger owed) {
        if (inbox.offer(task, true)) {
            owed.incrementAndGet();
        }
    }
}
