package io.gyre.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.transport.Transport;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The gyre command in a JVM of its own, with a heap of 32 MiB. */
final class Gyre implements AutoCloseable {
    static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");
    static final int PATIENCE_MILLIS = 60_000;

    private static final Pattern READY = Pattern.compile(".* listening on 127\\.0\\.0\\.1:(\\d+) \\(.*\\)");

    /** How a command ended, and the lines that it printed and a test had not yet read. */
    record Result(int status, List<String> out, List<String> errors) {}

    private final Path errors = Files.createTempFile("gyre", ".txt");
    private final Process process;
    private final BufferedReader out;
    private String ready;

    Gyre(String... arguments) throws IOException {
        this(
                List.of(
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName()),
                arguments);
    }

    Gyre(List<String> launch, String... arguments) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx32m"));
        command.addAll(launch);
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).redirectError(errors.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        process = builder.start();
        out = process.inputReader(UTF_8);
    }

    static Result run(String... arguments) throws IOException, InterruptedException {
        try (var gyre = new Gyre(arguments)) {
            return gyre.result();
        }
    }

    static Stream<String> transports() {
        return Transport.probeAll().stream().filter(Transport.Status::available).map(Transport.Status::name);
    }

    String nextLine() throws IOException {
        String line = out.readLine();
        assertThat(line).as(Files.readString(errors)).isNotNull();
        return line;
    }

    String readyLine() throws IOException {
        if (ready == null) {
            ready = nextLine();
        }
        return ready;
    }

    int port() throws IOException {
        Matcher matcher = READY.matcher(readyLine());
        assertThat(matcher.matches()).as(ready).isTrue();
        return Integer.parseInt(matcher.group(1));
    }

    Socket connect() throws IOException {
        Socket socket = new Socket(LOOPBACK, port());
        socket.setSoTimeout(PATIENCE_MILLIS);
        return socket;
    }

    /** Sends a byte for each character, ends the output, and returns all that comes back. */
    String exchange(String request) throws IOException {
        try (Socket socket = connect()) {
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            socket.shutdownOutput();
            return new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
        }
    }

    /** Sends SIGTERM. {@link Process#destroy} would also close the pipes. */
    void terminate() {
        process.toHandle().destroy();
    }

    Result result() throws IOException, InterruptedException {
        assertThat(process.waitFor(Duration.ofMillis(PATIENCE_MILLIS)))
                .as("has ended")
                .isTrue();
        return new Result(process.exitValue(), out.lines().toList(), Files.readAllLines(errors));
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        Files.delete(errors);
    }
}
