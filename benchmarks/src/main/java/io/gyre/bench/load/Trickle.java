package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Large messages in small pieces, far enough apart for the server to read each by itself. It counts pieces. */
public record Trickle(Script script) implements Load {
    public static final int PIECE = 250;
    private static final long GAP_NANOS = 20_000;

    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        try (var exchange = new Exchange(Dialer.plain().connect(server), script, 0, Exchange.newScratch())) {
            meter.start();
            long end = System.nanoTime() + length.toNanos();
            long messages = 0;
            do {
                while (!exchange.send(PIECE)) {
                    Patience.check(end);
                    for (long sent = System.nanoTime(); System.nanoTime() - sent < GAP_NANOS; ) {
                        Thread.onSpinWait();
                    }
                }
                exchange.finish();
                messages++;
            } while (System.nanoTime() - end < 0);
            meter.stop(messages * script.batchBytes() / PIECE);
        }
    }
}
