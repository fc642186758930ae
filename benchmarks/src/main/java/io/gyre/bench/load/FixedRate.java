package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.LongConsumer;

/**
 * Requests on a timetable, whether or not the earlier ones are back. Latency counts from when a request was due, not
 * from when it was sent, so a stall on either side is charged to every request that it delays.
 */
public record FixedRate(int connections, int perSecond, Script script) implements Load {
    /** Keeps the requests in flight within the sockets' buffers. Those held back are still timed from when due. */
    private static final int MOST_IN_FLIGHT = 4096;

    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        long interval = Duration.ofSeconds(1).toNanos() / perSecond;
        long requests = Math.max(1, length.toNanos() / interval);
        try (var clients = new Clients(server, Dialer.plain(), script)) {
            clients.growTo(connections);
            request(clients, requests / 8, interval, _ -> {});
            meter.start();
            request(clients, requests, interval, meter::latency);
            meter.stop(requests);
        }
    }

    private static void request(Clients clients, long requests, long interval, LongConsumer latencies)
            throws IOException {
        long start = System.nanoTime();
        long sent = 0;
        long answered = 0;
        while (answered < requests) {
            boolean due = sent < requests && System.nanoTime() - start >= sent * interval;
            if (due && sent - answered < MOST_IN_FLIGHT && clients.get(sent).send()) {
                sent++;
            }
            if (answered == sent) {
                continue;
            }
            if (clients.get(answered).receive()) {
                latencies.accept(System.nanoTime() - start - answered * interval);
                answered++;
            } else {
                Patience.check(start + answered * interval);
            }
        }
    }
}
