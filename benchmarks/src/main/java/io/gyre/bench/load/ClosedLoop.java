package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

/** The load in which each connection sends its next batch when the last is back. It counts messages. */
record ClosedLoop(int connections, Dialer dialer, Script.Source scripts) implements Load {
    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        try (Session session = open(server)) {
            session.run(length, meter);
        }
    }

    @Override
    public Session open(InetSocketAddress server) throws IOException {
        Script script = scripts.scriptFor(server);
        var clients = new Clients(server, dialer, script);
        return new Session() {
            @Override
            public void run(Duration length, Meter meter) throws IOException, InterruptedException {
                clients.growTo(connections);
                // Another server has had the core, and this brings the caches back.
                clients.echoFor(length.toNanos() / 8);
                meter.start();
                meter.stop(clients.echoFor(length.toNanos()) * script.messages());
            }

            @Override
            public void close() throws IOException {
                clients.close();
            }
        };
    }
}
