package io.gyre.bench.loop;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** How late a 200 µs timer fires on an idle loop. Each timer arms the next, so no other thread takes part. */
@State(Scope.Benchmark)
public class Lateness {
    private static final long DELAY_NANOS = 200_000;
    private static final int CHAIN = 100;

    private final Semaphore finished = new Semaphore(0);

    @SuppressWarnings("NullAway.Init") // JMH calls start first.
    private ScheduledExecutorService loop;

    @Setup
    public void start(Loops loops) {
        loop = loops.newLoop();
    }

    @Benchmark
    public void timers(Percentiles percentiles) throws InterruptedException {
        loop.execute(() -> arm(CHAIN, percentiles.nanos));
        finished.acquire();
    }

    private void arm(int left, Histogram lateness) {
        if (left == 0) {
            finished.release();
            return;
        }
        long due = System.nanoTime() + DELAY_NANOS;
        Runnable fired = () -> {
            lateness.recordValue(Math.abs(System.nanoTime() - due));
            arm(left - 1, lateness);
        };
        loop.schedule(fired, DELAY_NANOS, TimeUnit.NANOSECONDS);
    }

    /** In microseconds. JMH adds these up over iterations, so measure with one. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Percentiles {
        private final Histogram nanos = new Histogram(3);

        @Setup(Level.Iteration)
        public void reset() {
            nanos.reset();
        }

        public double median() {
            return nanos.getValueAtPercentile(50) / 1e3;
        }

        public double p99() {
            return nanos.getValueAtPercentile(99) / 1e3;
        }
    }
}
