package io.gyre.bench;

import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Result;
import io.gyre.bench.report.Row;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Something to measure. If it is ranked, that is by its first metric. */
record Workload(String name, String description, List<Metric> metrics, boolean ranked, Method method) {
    @FunctionalInterface
    interface Method {
        List<Row> measure(Harness harness) throws IOException, InterruptedException;
    }

    /** In the order in which they run. */
    static List<Workload> all() {
        return Stream.of(
                        EchoWorkloads.all(),
                        ProxyWorkloads.all(),
                        ClientWorkloads.all(),
                        ServerWorkloads.all(),
                        BalanceWorkloads.all(),
                        List.of(Scaling.workload()),
                        LoopWorkloads.all())
                .flatMap(List::stream)
                .toList();
    }

    Result run(Harness harness) throws IOException, InterruptedException {
        return new Result(name, description, metrics, method.measure(harness), ranked);
    }
}
