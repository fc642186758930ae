package io.gyre.bench.loop;

import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;

/**
 * Tasks from other threads. A producer stays a bounded way ahead of the loop, so this is the rate at which they run.
 */
@State(Scope.Benchmark)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(Tasks.BATCH)
public class Tasks {
    static final int BATCH = 1000;
    private static final int MOST_BATCHES_AHEAD = 32;

    private Executor loop = Runnable::run;

    @Setup
    public void start(Loops loops) {
        loop = loops.newLoop();
    }

    @Benchmark
    public void oneProducer(Producer producer) {
        producer.submitBatch(loop);
    }

    @Benchmark
    @Threads(4)
    public void fourProducers(Producer producer) {
        producer.submitBatch(loop);
    }

    @State(Scope.Thread)
    public static class Producer {
        private final AtomicLong finished = new AtomicLong();
        private final Runnable endOfBatch = finished::incrementAndGet;
        private long submitted;

        @SuppressWarnings("ThreadPriorityCheck") // With fewer cores than threads, spinning would starve the loop.
        void submitBatch(Executor loop) {
            for (int i = 1; i < BATCH; i++) {
                loop.execute(() -> {});
            }
            loop.execute(endOfBatch);
            submitted++;
            while (submitted - finished.get() > MOST_BATCHES_AHEAD) {
                Thread.yield();
            }
        }
    }
}
