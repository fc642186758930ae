package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** Connect, one echo, an orderly close. It counts connections. */
public final class Churn implements Load {
    private static final int AT_ONCE = 32;

    // An orderly close leaves a port in TIME_WAIT, and Linux reuses it towards the same server only after a second.
    // Bursts that stay within both limits measure the server, not the kernel's search for a free port.
    private static final int MOST_IN_A_BURST = 10_000;
    private static final Duration REST = Duration.ofMillis(1100);

    private final Script script;
    private final ByteBuffer scratch = Exchange.newScratch();
    private final Map<InetSocketAddress, Instant> rested = new HashMap<>();

    public Churn(Script script) {
        this.script = script;
    }

    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        Thread.sleep(Duration.between(Instant.now(), rested.getOrDefault(server, Instant.EPOCH)));
        Queue<Exchange> open = new ArrayDeque<>();
        try {
            meter.start();
            long end = System.nanoTime() + length.toNanos();
            int connections = 0;
            do {
                var exchange = new Exchange(Dialer.orderly(server), script, connections++, scratch);
                open.add(exchange);
                exchange.send();
                finishAllBut(AT_ONCE - 1, open);
            } while (connections < MOST_IN_A_BURST && System.nanoTime() - end < 0);
            finishAllBut(0, open);
            meter.stop(connections);
        } finally {
            for (Exchange exchange : open) {
                exchange.close();
            }
        }
        rested.put(server, Instant.now().plus(REST));
    }

    private static void finishAllBut(int left, Queue<Exchange> open) throws IOException {
        while (open.size() > left) {
            try (Exchange oldest = open.remove()) {
                oldest.finish();
            }
        }
    }
}
