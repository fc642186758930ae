package io.gyre.bench;

import io.gyre.bench.load.Clients;
import io.gyre.bench.load.Dialer;
import io.gyre.bench.load.FixedRate;
import io.gyre.bench.load.Format;
import io.gyre.bench.load.Load;
import io.gyre.bench.load.Script;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.Tether.Question;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The workloads that measure something of a server other than its cost for each message. */
final class ServerWorkloads {
    private static final Metric MEMORY = Metric.cost("per connection", "B");
    private static final Metric FIRST_ECHO = Metric.cost("to first echo", "ms");
    private static final Metric MEDIAN = Metric.cost("median", "µs");
    private static final Metric P99 = Metric.cost("p99", "µs");
    private static final Metric BUSY = Metric.cost("busy", "%");
    private static final int FEW = 2000;
    private static final int MANY = 10_000;

    private ServerWorkloads() {}

    static List<Workload> all() {
        return List.of(
                new Workload(
                        "idle",
                        "Memory that each idle connection adds, from 2,000 to 10,000, after one echoed line.",
                        List.of(MEMORY, Metric.cost("heap", "B"), Metric.cost("native", "B")),
                        true,
                        ServerWorkloads::idle),
                new Workload(
                        "start",
                        "From launching the JVM, on one core, to the first echoed line.",
                        List.of(FIRST_ECHO),
                        true,
                        ServerWorkloads::start),
                new Workload(
                        "latency",
                        "20,000 requests of 64 B a second on 16 connections, each timed from when it was due.",
                        List.of(MEDIAN, P99, Metric.cost("p99.9", "µs"), BUSY),
                        true,
                        ServerWorkloads::latency),
                new Workload(
                        "coalesce",
                        "As latency, near a loop's limit: 80,000 a second on 256 connections, with coalescing on and off.",
                        List.of(MEDIAN, P99, BUSY),
                        false,
                        ServerWorkloads::coalesce),
                new Workload(
                        "spin",
                        "As latency, with each of Gyre's wait strategies; spinThenBlock spins for 100 µs.",
                        List.of(MEDIAN, P99, BUSY, Metric.cost("busy with no load", "%")),
                        false,
                        ServerWorkloads::spin));
    }

    private static List<Row> idle(Harness harness) throws IOException, InterruptedException {
        // By default the collector leaves some dead objects in place, and they would count.
        List<Contender> contenders = EchoWorkloads.echoes(harness, "lines").stream()
                .map(each -> each.withFlags("-XX:NativeMemoryTracking=summary", "-XX:MarkSweepDeadRatio=0"))
                .toList();
        var script = new Script(Format.LINES, 32, 1);
        return harness.cold(contenders, MEMORY, (server, _) -> {
            try (var clients = new Clients(server.address(), Dialer.plain(), script)) {
                clients.growTo(FEW);
                long nativeBefore = server.ask(Question.NATIVE_BYTES);
                long heapBefore = server.ask(Question.LIVE_HEAP_BYTES);
                clients.growTo(MANY);
                double added = MANY - FEW;
                double offHeap = (server.ask(Question.NATIVE_BYTES) - nativeBefore) / added;
                double heap = (server.ask(Question.LIVE_HEAP_BYTES) - heapBefore) / added;
                return new double[] {heap + offHeap, heap, offHeap};
            }
        });
    }

    private static List<Row> start(Harness harness) throws IOException, InterruptedException {
        var script = new Script(Format.LINES, 32, 1);
        return harness.cold(EchoWorkloads.echoes(harness, "lines"), FIRST_ECHO, (server, _) -> {
            long launched = System.nanoTime();
            try (var clients = new Clients(server.address(), Dialer.plain(), script)) {
                clients.growTo(1);
                return new double[] {(System.nanoTime() - launched) / 1e6};
            }
        });
    }

    private static Load paced() {
        return new FixedRate(16, 20_000, new Script(Format.RAW, 64, 1));
    }

    private static List<Row> latency(Harness harness) throws IOException, InterruptedException {
        Load load = paced();
        return harness.warm(EchoWorkloads.echoes(harness, "raw"), MEDIAN, (server, length) -> {
            Reading reading = Reading.of(load, server, length);
            return new double[] {
                reading.latencyMicros(50), reading.latencyMicros(99), reading.latencyMicros(99.9), reading.busyPercent()
            };
        });
    }

    private static List<Row> coalesce(Harness harness) throws IOException, InterruptedException {
        Load load = new FixedRate(256, 80_000, new Script(Format.RAW, 64, 1));
        List<Contender> contenders = new ArrayList<>(EchoWorkloads.echoes(harness, "raw"));
        if (harness.transports().contains("io_uring")) {
            contenders.add(Contender.gyre("io_uring", "uncoalesced").named("Gyre, uncoalesced"));
        }
        return harness.warm(contenders, MEDIAN, (server, length) -> {
            Reading reading = Reading.of(load, server, length);
            return new double[] {reading.latencyMicros(50), reading.latencyMicros(99), reading.busyPercent()};
        });
    }

    private static List<Row> spin(Harness harness) throws IOException, InterruptedException {
        Load load = paced();
        Load none = (_, length, meter) -> {
            meter.start();
            Thread.sleep(length);
            meter.stop(0);
        };
        Harness.Trial trial = (server, length) -> {
            Reading loaded = Reading.of(load, server, length);
            double idle = Reading.of(none, server, Duration.ofMillis(50)).busyPercent();
            return new double[] {loaded.latencyMicros(50), loaded.latencyMicros(99), loaded.busyPercent(), idle};
        };
        List<Row> rows = new ArrayList<>();
        for (String transport : harness.transports()) {
            for (String strategy : List.of("block", "spinThenBlock", "spin")) {
                // One at a time, since a server that spins would take the core from the others.
                Contender alone = Contender.gyre(transport, "wait", strategy).named(strategy);
                rows.addAll(harness.warm(List.of(alone), MEDIAN, trial));
            }
        }
        return rows;
    }
}
