package io.gyre.loop;

import io.gyre.race.Race;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Two threads complete a promise while a third adds a listener. Its loop has ended, which is the harder case: nothing but
 * the promise itself keeps the listeners in order.
 */
public final class CompletionAgainstListeners extends Race {
    private final EventLoop loop;

    public CompletionAgainstListeners() {
        try (var group = new FakeNetwork().builder().build()) {
            loop = group.next();
        }
    }

    @Override
    public void run() {
        Promise<String> promise = shared(loop.<String>newPromise());
        var winners = new AtomicInteger();
        var heard = new AtomicInteger();
        promise.addListener(done -> hear(heard, done.isDone() ? 1 : 9));
        concurrently(
                () -> winners.addAndGet(promise.succeed("result") ? 1 : 0),
                () -> winners.addAndGet(promise.succeed("rival") ? 1 : 0),
                () -> promise.addListener(done -> hear(heard, done.isDone() ? 2 : 9)));

        check(winners.get() == 1, "a promise completes once");
        check(heard.get() == 12, "listeners run once each, in order");
    }

    private static void hear(AtomicInteger heard, int digit) {
        heard.updateAndGet(digits -> digits * 10 + digit);
    }
}
