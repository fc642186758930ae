package io.gyre.loop;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

final class Conditions {
    private static final long LIMIT_SECONDS = 60;

    private Conditions() {}

    static void await(BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > TimeUnit.SECONDS.toNanos(LIMIT_SECONDS)) {
                throw new AssertionError("the condition never held");
            }
            LockSupport.parkNanos(100_000);
        }
    }

    static void await(CountDownLatch latch) {
        await(() -> latch.getCount() == 0);
    }
}
