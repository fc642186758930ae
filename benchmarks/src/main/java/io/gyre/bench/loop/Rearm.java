package io.gyre.bench.loop;

import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Cancels a timeout and arms its successor, on the loop, among a million that are pending. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(Rearm.BATCH)
@Fork(jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
public class Rearm {
    static final int BATCH = 50_000;
    private static final int PENDING = 1_000_000;

    private final Future<?>[] timeouts = new Future<?>[PENDING];
    private final SplittableRandom random = new SplittableRandom(1);
    private int turn;

    @SuppressWarnings("NullAway.Init") // JMH calls start first.
    private ScheduledExecutorService loop;

    @Setup
    public void start(Loops loops) throws ExecutionException, InterruptedException {
        loop = loops.newLoop();
        loop.submit(() -> {
                    for (int i = 0; i < PENDING; i++) {
                        arm(i);
                    }
                })
                .get();
    }

    @Benchmark
    public void oldest() throws ExecutionException, InterruptedException {
        loop.submit(() -> rearm(() -> turn = (turn + 1) % PENDING)).get();
    }

    @Benchmark
    public void atRandom() throws ExecutionException, InterruptedException {
        loop.submit(() -> rearm(() -> random.nextInt(PENDING))).get();
    }

    private void rearm(IntSupplier choice) {
        for (int i = 0; i < BATCH; i++) {
            int chosen = choice.getAsInt();
            if (!timeouts[chosen].cancel(false)) {
                throw new IllegalStateException("a timeout was no longer pending");
            }
            arm(chosen);
        }
    }

    private void arm(int index) {
        timeouts[index] = loop.schedule(() -> {}, 10, TimeUnit.MINUTES);
    }
}
