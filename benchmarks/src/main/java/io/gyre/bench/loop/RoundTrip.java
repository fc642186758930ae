package io.gyre.bench.loop;

import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** A task that goes from one loop to another and back, waking each. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(RoundTrip.TRIPS)
public class RoundTrip {
    static final int TRIPS = 1000;

    private final Semaphore finished = new Semaphore(0);
    private final Runnable atHome = this::leave;
    private final Runnable away = this::comeBack;
    private Executor home = Runnable::run;
    private Executor other = Runnable::run;
    private int left;

    @Setup
    public void start(Loops loops) {
        home = loops.newLoop();
        other = loops.newLoop();
    }

    @Benchmark
    public void trips() throws InterruptedException {
        left = TRIPS;
        home.execute(atHome);
        finished.acquire();
    }

    private void leave() {
        if (left-- == 0) {
            finished.release();
        } else {
            other.execute(away);
        }
    }

    private void comeBack() {
        home.execute(atHome);
    }
}
