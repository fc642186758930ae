package io.gyre.bench;

import io.gyre.bench.load.Format;
import io.gyre.bench.load.Load;
import io.gyre.bench.load.Uneven;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.Tether.Question;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The workloads in which connections arrive at two loops in turn, and Gyre may move them afterwards. */
final class BalanceWorkloads {
    private static final Metric HEAVY = Metric.rate("heavy requests/s", "");
    private static final Metric LIGHT_MEDIAN = Metric.cost("light median", "µs");
    private static final Metric LIGHT_P99 = Metric.cost("light p99", "µs");
    private static final Metric CPU = Metric.cost("CPU per message", "ns");
    private static final Metric MOVES = Metric.cost("moves", "");
    private static final int CONNECTIONS = 16;
    private static final Duration SECOND = Duration.ofSeconds(1);

    /** So few requests never finish compiling, and the first passes compile what matters. */
    private static final int WARM_UP_PASSES = 4;

    private BalanceWorkloads() {}

    static List<Workload> all() {
        return List.of(
                new Workload(
                        "balance",
                        "16 connections arrive at two loops within a second; every fourth asks for 500 µs of work, again"
                                + " and again. The next second is measured, with nothing pinned.",
                        List.of(HEAVY, LIGHT_MEDIAN, LIGHT_P99, Metric.cost("busy", "%"), MOVES),
                        true,
                        BalanceWorkloads::fourHeavy),
                new Workload(
                        "balance-one",
                        "As balance, with one heavy connection that asks for 5 ms at a time, and then with none.",
                        List.of(
                                LIGHT_P99,
                                LIGHT_MEDIAN,
                                Metric.cost("p99 with none", "µs"),
                                Metric.cost("with none, beside a busy thread", "µs")),
                        true,
                        BalanceWorkloads::oneHeavy),
                new Workload(
                        "balance-even",
                        "As pingpong, on two loops that share a core: what rebalancing costs when it has nothing to do.",
                        List.of(CPU, Metric.rate("messages/s", ""), MOVES),
                        true,
                        BalanceWorkloads::even));
    }

    private static Contender gyre(Harness harness, String policy, String pipeline) {
        return Contender.gyre(harness.transports().getLast(), "two", policy, pipeline);
    }

    private static List<Contender> contenders(Harness harness, String pipeline) {
        return List.of(
                gyre(harness, "rebalance", pipeline),
                gyre(harness, "roundRobin", pipeline).named("Gyre, round robin"),
                Contender.nettyOnTwoLoops(harness.transports().getLast(), pipeline));
    }

    /**
     * Pins nothing. On a machine of two cores the loops need both, and a client that was confined to one would wait
     * behind the loop there while the other loop idled for want of its requests.
     */
    private static List<Row> onEveryCore(Harness harness, List<Contender> contenders, Metric shown, Harness.Trial trial)
            throws IOException, InterruptedException {
        harness.machine().pinClient(false);
        try {
            return harness.warm(contenders.stream().map(Contender::onEveryCore).toList(), shown, WARM_UP_PASSES, trial);
        } finally {
            harness.machine().pinClient(true);
        }
    }

    private static List<Row> fourHeavy(Harness harness) throws IOException, InterruptedException {
        List<Contender> contenders = new ArrayList<>(contenders(harness, "orders"));
        contenders.add(gyre(harness, "leastLoaded", "orders").named("Gyre, least loaded"));
        Load load = new Uneven(CONNECTIONS, 4, 500, SECOND, Duration.ZERO);
        return onEveryCore(harness, contenders, HEAVY, (server, _) -> {
            long earlierMoves = server.ask(Question.MOVES);
            Reading reading = Reading.of(load, server, SECOND);
            return new double[] {
                reading.perSecond(),
                reading.latencyMicros(50),
                reading.latencyMicros(99),
                reading.busyPercent(),
                (double) (reading.movesSinceStart() - earlierMoves)
            };
        });
    }

    private static List<Row> oneHeavy(Harness harness) throws IOException, InterruptedException {
        Duration arrival = Duration.ofMillis(50);
        // The work must outlast the p99 of an idle server, which on a virtual machine can be most of a millisecond.
        Load one = new Uneven(CONNECTIONS, 1, 5000, arrival, SECOND.minus(arrival));
        Load none = new Uneven(CONNECTIONS, 0, 0, arrival, Duration.ZERO);
        return onEveryCore(harness, contenders(harness, "orders"), LIGHT_P99, (server, length) -> {
            Reading loaded = Reading.of(one, server, length);
            Reading idle = Reading.of(none, server, length);
            Reading crowded = besideABusyThread(none, server, length);
            return new double[] {
                loaded.latencyMicros(99), loaded.latencyMicros(50), idle.latencyMicros(99), crowded.latencyMicros(99)
            };
        });
    }

    /**
     * Heavy work takes a core wherever it runs. With few cores, that alone delays threads that have nothing to do with
     * it.
     */
    private static Reading besideABusyThread(Load load, Child server, Duration length)
            throws IOException, InterruptedException {
        Thread busy = Thread.ofPlatform().daemon().start(() -> {
            while (!Thread.interrupted()) {
                Thread.onSpinWait();
            }
        });
        try {
            return Reading.of(load, server, length);
        } finally {
            busy.interrupt();
        }
    }

    private static List<Row> even(Harness harness) throws IOException, InterruptedException {
        Load load = EchoWorkloads.load(128, Format.RAW, 64, 1);
        return harness.paired(contenders(harness, "raw"), CPU, Harness.MOST_PASSES, load, reading ->
                new double[] {reading.cpuNanosEach(), reading.perSecond(), (double) reading.movesSinceStart()});
    }
}
