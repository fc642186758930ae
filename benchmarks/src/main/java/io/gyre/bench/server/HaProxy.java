package io.gyre.bench.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs {@code haproxy} with one thread and splicing on, under {@link Tether}. Its argument is the target's port. */
public final class HaProxy {
    private HaProxy() {}

    /** It logs the result of its first look at the target, by which time it is listening. */
    private static String configuration(int port, String targetPort) {
        return """
            global
                nbthread 1
                maxconn 1000
                log stdout format raw daemon notice
            listen relay
                mode tcp
                bind 127.0.0.1:%d
                log global
                option splice-request
                option splice-response
                option log-health-checks
                timeout connect 10s
                timeout client 10m
                timeout server 10m
                server target 127.0.0.1:%s check inter 1h
            """.formatted(port, targetPort);
    }

    public static void main(String[] args) throws IOException {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            port = free.getLocalPort();
        }
        Path file = Files.writeString(Files.createTempFile("gyre-bench", ".cfg"), configuration(port, args[0]));
        try {
            Process proxy = new ProcessBuilder("haproxy", "-db", "-f", file.toString())
                    .redirectErrorStream(true)
                    .start();
            var lines = proxy.inputReader();
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                System.out.println(line);
                if (line.contains("succeeded") && Files.deleteIfExists(file)) {
                    Tether.announce(port);
                }
            }
        } finally {
            Files.deleteIfExists(file);
        }
    }
}
