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
 * Connections that arrive one by one. Some, evenly spaced and beginning with the first, are heavy: they ask for work
 * again and again. The others send a request now and then. It counts the heavy requests, and times the light ones.
 *
 * @param arrival how long they take to arrive
 * @param settling the time from then until the measurement begins
 */
public record Uneven(int connections, int heavyOnes, int workMicros, Duration arrival, Duration settling)
        implements Load {
    private static final Duration BETWEEN_LIGHT_REQUESTS = Duration.ofMillis(10);

    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        var run = new Run(meter);
        List<Future<Boolean>> clients = new ArrayList<>();
        try (var threads = Executors.newCachedThreadPool()) {
            try {
                long start = System.nanoTime();
                for (int i = 0; i < connections; i++) {
                    boolean heavy = heavyOnes > 0 && i % (connections / heavyOnes) == 0;
                    // This thread connects, since the order of arrival decides each connection's loop.
                    var caller = new Caller(server);
                    clients.add(threads.submit(() -> run.client(caller, heavy ? workMicros : 0)));
                    Thread.sleep(
                            arrival.multipliedBy(i + 1).dividedBy(connections).minusNanos(System.nanoTime() - start));
                }
                Thread.sleep(settling);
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
        private final Meter meter;

        Run(Meter meter) {
            this.meter = meter;
        }

        boolean client(Caller caller, int workMicros) throws IOException, InterruptedException {
            String order = "work " + workMicros;
            try (caller) {
                while (!over.get()) {
                    long sent = System.nanoTime();
                    caller.call(order, 1);
                    if (workMicros > 0) {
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
