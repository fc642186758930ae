package io.gyre.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.bench.Child;
import io.gyre.bench.server.Tether.Question;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;

/** One soak of a {@link SoakServer}: warm it up, read its gauges, let the clients in, and read them again. */
final class Run {
    /** Clients arrive, and so leave, over half their stay or this long. Both JVMs are still compiling then. */
    private static final Duration LONGEST_ARRIVAL = Duration.ofSeconds(40);

    private static final Duration LOOK = Duration.ofSeconds(1);
    private static final int LOOKS_BETWEEN_COLLECTIONS = 20;
    private static final int LOOKS_BETWEEN_REPORTS = 60;
    private static final int LOOKS_TO_SETTLE = 15;

    private final Child server;
    private final Target target;
    private final InetSocketAddress gauges;
    private final SplittableRandom random;
    private final PrintWriter progress;
    private final Map<Gauge, Long> peak = new EnumMap<>(Gauge.class);

    Run(Child server, SSLContext trust, long seed, PrintWriter progress) throws IOException, InterruptedException {
        this.server = server;
        this.progress = progress;
        random = new SplittableRandom(seed);
        List<InetSocketAddress> plain = new ArrayList<>(List.of(server.address()));
        while (plain.size() < SoakServer.PLAIN_PORTS) {
            plain.add(nextAddress(server));
        }
        target = new Target(plain, nextAddress(server), trust);
        gauges = nextAddress(server);
    }

    static InetSocketAddress nextAddress(Child server) throws IOException, InterruptedException {
        return new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(server.nextAnswer()));
    }

    Verdict soak(int connections, Duration length) throws IOException, InterruptedException {
        // Threads start, and the JDK opens files, at their first use. That is no leak.
        var warmUp = new Tally();
        await(admit(Role.CAST, LOOK, warmUp, role -> !role.waitsForTimeout()), LOOK, warmUp);
        Map<Gauge, Long> before = settle(now -> Gauge.CHANNELS.in(now) + Gauge.POOLED_BYTES.in(now) == 0);

        var tally = new Tally();
        tally.faults.putAll(warmUp.faults);
        await(admit(connections, length, tally, _ -> true), length, tally);
        Map<Gauge, Long> after = settle(now -> Verdict.leaks(before, now).isEmpty());
        return new Verdict(connections, tally, before, peak, after);
    }

    private Map<Thread, Role> admit(int count, Duration length, Tally tally, Predicate<Role> wanted)
            throws InterruptedException {
        Duration arrival = Collections.min(List.of(length.dividedBy(2), LONGEST_ARRIVAL));
        long start = System.nanoTime();
        Map<Thread, Role> clients = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            Role role = Role.of(i);
            if (wanted.test(role)) {
                var client = new Client(role, target, random.split(), tally, length);
                clients.put(Thread.startVirtualThread(client), role);
            }
            if (i % Role.CAST == 0) {
                Thread.sleep(arrival.multipliedBy(i).dividedBy(count).minusNanos(System.nanoTime() - start));
            }
        }
        return clients;
    }

    /** Watches the server until the clients have left, or should have. */
    private void await(Map<Thread, Role> clients, Duration length, Tally tally)
            throws IOException, InterruptedException {
        Duration longest = length.plus(SoakServer.TIMEOUT).plus(Client.PATIENCE.multipliedBy(2));
        long start = System.nanoTime();
        try {
            for (int looks = 1; !clients.isEmpty() && System.nanoTime() - start < longest.toNanos(); looks++) {
                Map<Gauge, Long> now = read(looks % LOOKS_BETWEEN_COLLECTIONS == 1);
                if (looks % LOOKS_BETWEEN_REPORTS == 0) {
                    progress.printf(
                            "%d s: %d channels, %d MiB pooled, %d faults%n",
                            Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                            Gauge.CHANNELS.in(now),
                            Gauge.POOLED_BYTES.in(now) >> 20,
                            tally.faults.values().stream()
                                    .mapToLong(Long::longValue)
                                    .sum());
                }
                Thread.sleep(LOOK);
                clients.keySet().removeIf(thread -> !thread.isAlive());
            }
            clients.values().forEach(role -> tally.failed(role, "the server neither served them nor cut them off"));
        } finally {
            clients.keySet().forEach(Thread::interrupt);
        }
    }

    /** Closes take a moment, and a loop frees its cache only when it has been idle. */
    private Map<Gauge, Long> settle(Predicate<Map<Gauge, Long>> settled) throws IOException, InterruptedException {
        for (int looks = 0; looks < LOOKS_TO_SETTLE && !settled.test(read(true)); looks++) {
            Thread.sleep(LOOK);
        }
        return read(true);
    }

    private Map<Gauge, Long> read(boolean collect) throws IOException, InterruptedException {
        Map<Gauge, Long> reading = new EnumMap<>(Gauge.class);
        if (collect) {
            reading.put(Gauge.HEAP_BYTES, server.ask(Question.LIVE_HEAP_BYTES));
            reading.put(Gauge.NATIVE_BYTES, server.ask(Question.NATIVE_BYTES));
        }
        try (var socket = new Socket(Proxy.NO_PROXY)) {
            socket.setSoTimeout((int) Client.PATIENCE.toMillis());
            socket.connect(gauges, (int) Client.PATIENCE.toMillis());
            new String(socket.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split(" "))
                    .forEach(pair -> reading.merge(Gauge.valueOf(pair[0]), Long.valueOf(pair[1]), Long::sum));
        }
        reading.forEach((gauge, value) -> peak.merge(gauge, value, Math::max));
        return reading;
    }
}
