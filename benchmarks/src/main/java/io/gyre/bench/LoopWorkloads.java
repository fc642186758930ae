package io.gyre.bench;

import io.gyre.bench.loop.JmhHost;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.NettyServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The JMH benchmarks. A round is one fork for each library and transport, free to use every core. */
final class LoopWorkloads {
    private static final List<String> LIBRARIES = List.of("Gyre", "Netty");
    private static final List<String> SCORE = List.of(JmhHost.SCORE);

    /**
     * A JMH benchmark.
     *
     * @param labels JMH's names for the scores that become the metrics
     * @param millis how long it warms up, and how long it is then measured
     */
    private record Jmh(String method, List<String> labels, int millis, List<String> options) {}

    private LoopWorkloads() {}

    static List<Workload> all() {
        return List.of(
                tasks("tasks", "one other thread", "Tasks.oneProducer"),
                tasks("tasks-4", "four other threads", "Tasks.fourProducers"),
                rearm("rearm", "the oldest", "Rearm.oldest"),
                rearm("rearm-random", "a random one", "Rearm.atRandom"),
                onEachTransport(
                        "lateness",
                        "How late a 200 µs timer fires on an idle loop.",
                        List.of(Metric.cost("median", "µs"), Metric.cost("p99", "µs")),
                        new Jmh("Lateness.timers", List.of("median", "p99"), 600, List.of())),
                onEachTransport(
                        "roundtrip",
                        "A task goes from one loop to another and back.",
                        List.of(Metric.cost("per round trip", "µs")),
                        new Jmh("RoundTrip.trips", SCORE, 600, List.of())),
                new Workload(
                        "garbage",
                        "Heap allocated for each echoed 64 B message, raw and as a frame, which Gyre lends.",
                        List.of(Metric.cost("raw", "B"), Metric.cost("frame", "B")),
                        false,
                        LoopWorkloads::garbage));
    }

    private static Workload tasks(String name, String producers, String method) {
        return onEachTransport(
                name,
                "Empty tasks that one loop runs for " + producers + ".",
                List.of(Metric.rate("tasks", "M/s")),
                new Jmh(method, SCORE, 600, List.of()));
    }

    /** No transport takes part, so one will do, and the time goes to taking in several collections. */
    private static Workload rearm(String name, String which, String method) {
        Metric metric = Metric.cost("per timeout", "ns");
        var jmh = new Jmh(method, SCORE, 2000, List.of());
        return new Workload(
                name,
                "Cancel " + which + " of 1,000,000 pending timeouts and arm it again, with a 2 GiB heap.",
                List.of(metric),
                true,
                harness -> measure(harness, jmh, List.of(harness.transports().getFirst()), harness.rounds(), metric));
    }

    private static Workload onEachTransport(String name, String description, List<Metric> metrics, Jmh jmh) {
        Workload.Method method =
                harness -> measure(harness, jmh, harness.transports(), harness.rounds(), metrics.getFirst());
        return new Workload(name, description, metrics, true, method);
    }

    /** A count, so one round is enough. */
    private static List<Row> garbage(Harness harness) throws IOException, InterruptedException {
        List<List<Row>> columns = new ArrayList<>();
        for (String pipeline : List.of("raw", "frames")) {
            var options = List.of("-prof", "gc", "-p", "pipeline=" + pipeline);
            var jmh = new Jmh("Garbage.echo", List.of("gc.alloc.rate.norm"), 4000, options);
            columns.add(measure(harness, jmh, harness.transports(), 1, Metric.cost(pipeline, "B")));
        }
        List<Row> rows = new ArrayList<>();
        for (Row raw : columns.getFirst()) {
            double[] both = {raw.median(0), columns.getLast().get(rows.size()).median(0)};
            rows.add(new Row(raw.name(), raw.transport(), List.of(both)));
        }
        return rows;
    }

    private static List<Row> measure(Harness harness, Jmh jmh, List<String> transports, int rounds, Metric shown)
            throws IOException, InterruptedException {
        if (harness.baseline() != null) {
            throw new IOException("--against covers servers and clients, and not the workloads that JMH runs");
        }
        List<Row> rows = new ArrayList<>();
        LIBRARIES.forEach(library -> transports.forEach(on -> rows.add(new Row(library, on, new ArrayList<>()))));
        for (int round = 0; round < rounds; round++) {
            Map<String, Double> scores = fork(harness, jmh, transports);
            for (Row row : rows) {
                row.rounds()
                        .add(jmh.labels.stream()
                                .map(label -> row.name() + " " + row.transport() + " " + label)
                                .mapToDouble(key -> Objects.requireNonNull(scores.get(key), key))
                                .toArray());
                harness.report(round, rounds, row, shown);
            }
        }
        return rows;
    }

    private static Map<String, Double> fork(Harness harness, Jmh jmh, List<String> transports)
            throws IOException, InterruptedException {
        int millis = harness.quick() ? jmh.millis / 3 : jmh.millis;
        List<String> args = new ArrayList<>(List.of(jmh.method, "-f", "1", "-foe", "true"));
        // Two warm-up iterations, as the end of the first makes the compiler start again.
        args.addAll(List.of("-wi", "2", "-w", millis / 2 + "ms", "-i", "1", "-r", millis + "ms"));
        args.addAll(List.of("-p", "transport=" + String.join(",", transports)));
        args.addAll(jmh.options);
        // The forks inherit the flags. JMH itself needs Unsafe, so here Gyre's JVM has Netty's flags too.
        try (Child host = harness.start(new Contender("JMH", "", NettyServer.FLAGS, JmhHost.class, args, false))) {
            Map<String, Double> scores = new HashMap<>();
            try {
                for (String line = host.nextAnswer(); !line.equals(JmhHost.END); line = host.nextAnswer()) {
                    int space = line.lastIndexOf(' ');
                    scores.put(line.substring(0, space), Double.valueOf(line.substring(space + 1)));
                }
            } catch (IOException e) {
                throw new IOException("JMH: " + e.getMessage() + host.lastWords(), e);
            }
            return scores;
        }
    }
}
