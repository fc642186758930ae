package io.gyre.loop.internal;

import io.gyre.loop.FakeNetwork.FakeDriver;
import io.gyre.race.Race;
import java.util.concurrent.atomic.AtomicBoolean;

/** A thread submits twice while the loop runs out of work, sleeps and is woken. */
public final class SubmitAgainstSleep extends Race {
    @Override
    public void run() {
        var signalled = new AtomicBoolean();
        var inbox = shared(new Inbox(Inbox.defaultQueue(), new FakeDriver() {
            @Override
            public void wakeUp() {
                signalled.set(true);
            }
        }));
        var blocked = new AtomicBoolean();
        Runnable submit = () -> inbox.offer(() -> {}, true);
        Runnable loop = () -> {
            for (int turn = 0; turn < 3 && !blocked.get(); turn++) {
                inbox.poll();
                if (inbox.trySleep()) {
                    if (signalled.getAndSet(false)) {
                        inbox.awake();
                    } else {
                        blocked.set(true);
                    }
                }
            }
        };
        concurrently(loop, () -> {
            submit.run();
            submit.run();
        });

        check(!blocked.get() || inbox.isEmpty() || signalled.get(), "no wake-up is lost");
    }
}
