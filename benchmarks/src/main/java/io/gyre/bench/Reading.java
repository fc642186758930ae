package io.gyre.bench;

import io.gyre.bench.load.Load;
import io.gyre.bench.load.Meter;
import io.gyre.bench.server.Tether.Question;
import java.io.IOException;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** What one or more stretches of load cost a server. */
final class Reading implements Meter {
    private final Child server;
    private final Histogram latencies = new Histogram(Duration.ofMinutes(1).toNanos(), 3);

    // The sums over all the stretches. While one is under way, its starting values have been subtracted.
    private long allocated;
    private long cpuNanos;
    private long nanos;
    private long units;

    Reading(Child server) {
        this.server = server;
    }

    static Reading of(Load load, Child server, Duration length) throws IOException, InterruptedException {
        var reading = new Reading(server);
        load.run(server.address(), length, reading);
        return reading;
    }

    @Override
    public void start() throws IOException, InterruptedException {
        allocated -= server.ask(Question.ALLOCATED_BYTES);
        cpuNanos -= server.cpuNanos();
        nanos -= System.nanoTime();
    }

    @Override
    public void stop(long done) throws IOException, InterruptedException {
        nanos += System.nanoTime();
        cpuNanos += server.cpuNanos();
        allocated += server.ask(Question.ALLOCATED_BYTES);
        units += done;
    }

    @Override
    public void latency(long latencyNanos) {
        latencies.recordValue(latencyNanos);
    }

    double cpuNanosEach() {
        return (double) cpuNanos / units;
    }

    double heapBytesEach() {
        return (double) allocated / units;
    }

    double perSecond() {
        return units * 1e9 / nanos;
    }

    /** Of one core. Well below 100 under a closed loop, the client was the limit. */
    double busyPercent() {
        return 100.0 * cpuNanos / nanos;
    }

    /** How often the server has moved a connection between its loops, in this reading or before it. */
    long movesSinceStart() throws IOException, InterruptedException {
        return server.ask(Question.MOVES);
    }

    double latencyMicros(double percentile) {
        return latencies.getValueAtPercentile(percentile) / 1e3;
    }
}
