package io.gyre.bench;

import io.gyre.bench.client.Callers;
import io.gyre.bench.client.Redis;
import io.gyre.bench.load.Meter;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The workloads in which the measured JVM is a client of redis-server, which runs on the harness's core. */
final class ClientWorkloads {
    private static final Metric RATE = Metric.rate("calls per CPU second", "");
    private static final List<Metric> METRICS =
            List.of(RATE, Metric.rate("calls per second", ""), Metric.cost("heap per call", "B"));
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** The compiler shares its core with a client that is never idle, and needs up to ten seconds. */
    private static final int MOST_WARM_UP_PASSES = 40;

    private ClientWorkloads() {}

    static List<Workload> all() {
        String callers =
                Callers.COUNT + " callers share a connection to redis-server, each with one GET of 32 B in flight";
        return List.of(
                workload("client", callers + ", sent from the last one's listener.", "listeners"),
                workload("client-threads", "As client, but each caller is a virtual thread that waits.", "threads"));
    }

    private static Workload workload(String name, String description, String style) {
        return new Workload(name, description, METRICS, true, harness -> compare(harness, style));
    }

    private static List<Row> compare(Harness harness, String style) throws IOException, InterruptedException {
        try (Child redis = harness.startBeside(Redis.class)) {
            int port = portOf(redis);
            List<Contender> contenders = new ArrayList<>();
            contenders.addAll(harness.onEachTransport(on -> Contender.client("Gyre", "gyre", on, style, port)));
            contenders.addAll(harness.onEachTransport(on -> Contender.client("Lettuce", "lettuce", on, style, port)));
            contenders.addAll(harness.onEachTransport(
                    on -> Contender.client("Lettuce, no deadlines", "untimed", on, style, port)));
            return harness.paired(contenders, RATE, MOST_WARM_UP_PASSES, ClientWorkloads::order, reading ->
                    new double[] {1e9 / reading.cpuNanosEach(), reading.perSecond(), reading.heapBytesEach()});
        }
    }

    private static int portOf(Child redis) throws IOException, InterruptedException {
        try {
            return redis.address().getPort();
        } catch (IOException e) {
            throw new IOException("redis-server, which must be on the PATH, did not start" + redis.lastWords(), e);
        }
    }

    /** Has {@link Callers} make calls for a time. */
    private static void order(InetSocketAddress callers, Duration length, Meter meter)
            throws IOException, InterruptedException {
        try (var control = new Socket(callers.getAddress(), callers.getPort())) {
            control.setSoTimeout((int) length.plus(PATIENCE).toMillis());
            meter.start();
            new DataOutputStream(control.getOutputStream()).writeLong(length.toMillis());
            meter.stop(new DataInputStream(control.getInputStream()).readLong());
        }
    }
}
