package io.gyre.bench.client;

import io.gyre.bench.server.Tether;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/**
 * Runs {@code redis-server} on a free port of loopback. It runs under {@link Tether}, so that it ends with the harness.
 */
public final class Redis {
    private Redis() {}

    public static void main(String[] args) throws IOException {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        Process redis = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
                .redirectErrorStream(true)
                .start();
        try (var lines = redis.inputReader().lines()) {
            lines.forEach(line -> {
                System.out.println(line);
                if (line.contains("Ready to accept connections")) {
                    Tether.announce(port);
                }
            });
        }
    }
}
