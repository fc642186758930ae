package io.gyre.bench.load;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Many connections to one server, on one thread. They are polled in turn with no selector, which leaves the client one
 * read and one write for each batch: less than any server has to do, so that one core can keep another busy.
 */
public final class Clients implements Closeable {
    /** Connections opened before the server must show that it has accepted them, so its backlog cannot overflow. */
    private static final int WAVE = 100;

    private final InetSocketAddress server;
    private final Dialer dialer;
    private final Script script;
    private final ByteBuffer scratch = Exchange.newScratch();
    private final List<Exchange> exchanges = new ArrayList<>();

    public Clients(InetSocketAddress server, Dialer dialer, Script script) {
        this.server = server;
        this.dialer = dialer;
        this.script = script;
    }

    /** The load in which each connection sends its next batch when the last is back. It counts messages. */
    public static Load closedLoop(int connections, Dialer dialer, Script script) {
        return new ClosedLoop(connections, dialer, _ -> script);
    }

    /** The load in which one connection after another has one batch echoed, and closes. It counts connections. */
    public static Load oneAtATime(Dialer dialer, Script script) {
        ByteBuffer scratch = Exchange.newScratch();
        return (server, length, meter) -> {
            meter.start();
            long end = System.nanoTime() + length.toNanos();
            int connections = 0;
            do {
                try (var exchange = new Exchange(dialer.connect(server), script, connections++, scratch)) {
                    exchange.send();
                    exchange.finish();
                }
            } while (System.nanoTime() - end < 0);
            meter.stop(connections);
        };
    }

    /** Opens connections until there are this many. Each has one batch echoed. */
    public void growTo(int connections) throws IOException {
        while (exchanges.size() < connections) {
            int first = exchanges.size();
            while (exchanges.size() < Math.min(connections, first + WAVE)) {
                exchanges.add(new Exchange(dialer.connect(server), script, exchanges.size(), scratch));
                exchanges.getLast().send();
            }
            for (Exchange exchange : exchanges.subList(first, exchanges.size())) {
                exchange.finish();
            }
        }
    }

    Exchange get(long turn) {
        return exchanges.get((int) (turn % exchanges.size()));
    }

    /** Returns how many batches were echoed. None is left in flight. */
    long echoFor(long nanos) throws IOException {
        long end = System.nanoTime() + nanos;
        long batches = 0;
        do {
            for (Exchange exchange : exchanges) {
                if (exchange.isWaiting() && exchange.receive()) {
                    batches++;
                }
                if (exchange.isMidBatch() || !exchange.isWaiting()) {
                    exchange.send();
                }
            }
        } while (System.nanoTime() - end < 0);
        for (Exchange exchange : exchanges) {
            if (exchange.isWaiting()) {
                exchange.finish();
                batches++;
            }
        }
        return batches;
    }

    @Override
    public void close() throws IOException {
        for (Exchange exchange : exchanges) {
            exchange.close();
        }
    }
}
