package io.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The run from which {@code ./gyre} has the JVM make its ahead-of-time cache. It starts the echo servers on loopback, and
 * sends each a request, so that the cache holds the classes that they need up to their first reply.
 */
final class Training {
    private static final Pattern READY = Pattern.compile("listening on 127\\.0\\.0\\.1:(\\d+)");
    private static final int PATIENCE_MILLIS = 30_000;

    private Training() {}

    public static void main(String[] args) {
        try {
            train();
        } catch (IOException e) {
            Main.complain("training failed: " + e.getMessage());
            System.exit(1);
        }
        // The loops' threads would keep the JVM alive.
        System.exit(0);
    }

    private static void train() throws IOException {
        Pipe output = Pipe.open();
        System.setOut(new PrintStream(Channels.newOutputStream(output.sink()), true, UTF_8));
        var announcements = new BufferedReader(Channels.newReader(output.source(), UTF_8));
        exchange("lines", "hello\n", announcements);
        exchange("http", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", announcements);
    }

    /** If the server cannot start, it ends the JVM. Otherwise it runs until the JVM ends. */
    private static void exchange(String format, String request, BufferedReader announcements) throws IOException {
        Thread.ofPlatform().daemon().start(() -> serve(format));
        Matcher ready = READY.matcher(requireNonNull(announcements.readLine()));
        if (!ready.find()) {
            throw new IOException("the server did not say where it listens");
        }
        try (var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(ready.group(1)))) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(request.getBytes(UTF_8));
            socket.shutdownOutput();
            var _ = socket.getInputStream().readAllBytes();
        }
    }

    private static void serve(String format) {
        try {
            Main.main(new String[] {"echo", "--port", "0", "--format", format});
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
