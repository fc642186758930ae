package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/**
 * Connections that arrive one by one. Every Nth is heavy: it asks for half a millisecond of work, again and again. The
 * others send a request now and then. It counts the heavy requests, and times the light ones.
 */
public record Uneven(int connections, int everyNth) implements Load {
    private static final Duration BETWEEN_ARRIVALS = Duration.ofMillis(100);
    private static final Duration BETWEEN_LIGHT_REQUESTS = Duration.ofMillis(10);

    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        var run = new Run(server, meter);
        List<Future<Boolean>> clients = new ArrayList<>();
        try (var threads = Executors.newCachedThreadPool()) {
            try {
                for (int i = 0; i < connections; i++) {
                    boolean heavy = i % everyNth == 0;
                    clients.add(threads.submit(() -> run.client(heavy)));
                    Thread.sleep(BETWEEN_ARRIVALS);
                }
                meter.start();
                run.heavyRequests.reset();
                run.measuring.set(true);
                Thread.sleep(length);
                meter.stop(run.heavyRequests.sum());
            } finally {
                run.over.set(true);
            }
            for (Future<Boolean> client : clients) {
                client.get();
            }
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        }
    }

    private static final class Run {
        final AtomicBoolean measuring = new AtomicBoolean();
        final AtomicBoolean over = new AtomicBoolean();
        final LongAdder heavyRequests = new LongAdder();
        private final InetSocketAddress server;
        private final Meter meter;

        Run(InetSocketAddress server, Meter meter) {
            this.server = server;
            this.meter = meter;
        }

        boolean client(boolean heavy) throws IOException, InterruptedException {
            try (var caller = new Caller(server)) {
                while (!over.get()) {
                    long sent = System.nanoTime();
                    caller.call(heavy ? "work 500" : "work 0", 1);
                    if (heavy) {
                        heavyRequests.increment();
                    } else {
                        record(System.nanoTime() - sent);
                        Thread.sleep(BETWEEN_LIGHT_REQUESTS);
                    }
                }
            }
            return true;
        }

        private synchronized void record(long nanos) {
            if (measuring.get()) {
                meter.latency(nanos);
            }
        }
    }
}
