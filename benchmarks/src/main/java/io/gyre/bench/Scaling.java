package io.gyre.bench;

import io.gyre.bench.load.Caller;
import io.gyre.bench.load.Format;
import io.gyre.bench.load.Load;
import io.gyre.bench.load.Script;
import io.gyre.bench.load.Trickle;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Whether Gyre's cost grows faster than its work. Linear cost shows as a growth near 1, and quadratic as near 10. */
final class Scaling {
    private static final Metric GROWTH = Metric.cost("growth", "x");

    private record Case(String name, int size, Function<String, Contender> server, IntFunction<Load> load) {}

    private static final List<Case> CASES = List.of(
            new Case(
                    "1,000 connections",
                    1000,
                    on -> Contender.echo(on, "raw"),
                    n -> EchoWorkloads.load(n, Format.RAW, 64, 1)),
            new Case("10,000 timers", 10_000, on -> Contender.gyre(on, "orders"), Caller::timers),
            new Case("50,000 queued writes", 50_000, on -> Contender.gyre(on, "orders"), Caller::writes),
            new Case("100 kB frame", 100_000, on -> Contender.echo(on, "frames"), n -> trickle(Format.FRAMES, n)),
            new Case("100 kB line", 100_000, on -> Contender.echo(on, "lines"), n -> trickle(Format.LINES, n)));

    private Scaling() {}

    static Workload workload() {
        return new Workload(
                "scaling",
                "Gyre's CPU time for each message, timer, write or " + Trickle.PIECE
                        + " B piece, at the size named and at ten times that. Linear is a growth of 1.",
                List.of(GROWTH, Metric.cost("at 1x", "ns"), Metric.cost("at 10x", "ns")),
                false,
                Scaling::measure);
    }

    private static Load trickle(Format format, int size) {
        return new Trickle(new Script(format, size, 1));
    }

    private static List<Row> measure(Harness harness) throws IOException, InterruptedException {
        List<Row> rows = new ArrayList<>();
        for (Case each : CASES) {
            Load small = each.load.apply(each.size);
            Load large = each.load.apply(each.size * 10);
            List<Contender> servers =
                    harness.onEachTransport(on -> each.server.apply(on).named(each.name));
            rows.addAll(harness.warm(servers, GROWTH, (server, length) -> {
                double before = Reading.of(small, server, length.dividedBy(4)).cpuNanosEach();
                double after = Reading.of(large, server, length.dividedBy(4)).cpuNanosEach();
                return new double[] {after / before, before, after};
            }));
        }
        return rows;
    }
}
