package io.gyre.bench.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import io.gyre.bench.Child;
import io.gyre.bench.server.SelfSigned;
import io.gyre.bench.server.Tether;
import io.gyre.tls.TlsEngine;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** {@code gyre soak}. It exits with 2 if the command line is wrong, and with 1 if a check fails. */
@Command(
        name = "gyre soak",
        description = "Runs a server with a 256 MiB heap among good and bad clients, over loopback. It checks that the"
                + " good ones are served, the bad ones cut off, and nothing is left behind. First, four crowds"
                + " each overload a smaller server, which must keep to its limits.",
        usageHelpWidth = 100,
        showDefaultValues = true,
        sortOptions = false)
public final class Soak implements Callable<Integer> {
    /** For a JVM's own files, and for connections that are closing while their successors open. */
    private static final int SPARE_DESCRIPTORS = 1000;

    @Option(names = "--transport", paramLabel = "NAME", description = "nio, epoll, io_uring, kqueue or auto")
    String transport = "auto";

    @Option(names = "--tls-engine", paramLabel = "NAME", description = "openssl, jdk or auto")
    String tlsEngine = "auto";

    @Option(names = "--seconds", paramLabel = "N", description = "how long each client stays")
    int seconds = 60;

    @Option(names = "--connections", paramLabel = "N", description = "how many are open at once, at least 100")
    int connections = 15_000;

    @Option(names = "--moves", paramLabel = "N", description = "how often a second each connection changes its loop")
    int moves;

    @Option(names = "--seed", paramLabel = "N", description = "decides each client's bytes, sizes and pauses")
    long seed = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "show this help")
    boolean help;

    private final PrintWriter out;
    private final PrintWriter err;

    private Soak(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    /** Returns the exit status. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        var soak = new Soak(out, err);
        return new CommandLine(soak)
                .setOut(out)
                .setErr(err)
                .setParameterExceptionHandler((e, _) -> soak.complain(2, e.getMessage() + " (see gyre soak --help)"))
                .setExecutionExceptionHandler((e, _, _) -> soak.complain(1, "FAILED: " + e))
                .execute(args);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        require(connections >= Role.CAST, "--connections must be at least " + Role.CAST + ", not " + connections);
        require(moves >= 0, "--moves must be at least 0, not " + moves);
        int shortest = connections / 1000 + 2;
        require(seconds >= shortest, "--seconds must be at least " + shortest + " for all to arrive, not " + seconds);
        long needed = (long) Math.max(connections, OverloadRun.CROWD) + SPARE_DESCRIPTORS;
        long limit =
                ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getMaxFileDescriptorCount();
        require(
                needed <= limit,
                "it needs " + needed + " descriptors, and the limit is " + limit
                        + ": raise ulimit -n, or lower --connections");
        String name = choose(() -> Transport.named(transport)).name();
        String engine = choose(() -> TlsEngine.named(tlsEngine)).name();
        out.printf(
                "soaking %s with %d connections for %d s, seed %d, TLS by %s%n",
                name, connections, seconds, seed, engine);

        Path directory = Files.createTempDirectory("gyre-soak");
        Path keys = directory.resolve("keys.p12");
        directory.toFile().deleteOnExit();
        keys.toFile().deleteOnExit();
        SelfSigned.create(keys);
        List<String> arguments = List.of(name, keys.toString(), engine, Integer.toString(moves));
        return Math.max(overload(arguments, keys), endure(arguments, keys));
    }

    /** Each overload has a server of its own, so that one that kills it does not hide the others. */
    private int overload(List<String> arguments, Path keys) throws IOException, InterruptedException {
        int status = 0;
        List<String> command = serverCommand(OverloadServer.class, OverloadServer.HEAP, arguments);
        // Only the clients are warmed up. The server that meets the storm is a new one.
        try (var server = new Child(command)) {
            new OverloadRun(server, SelfSigned.context(keys)).warmUpHandshakes();
        }
        out.println(OverloadVerdict.HEADING);
        for (Overload overload : Overload.values()) {
            try (var server = new Child(command)) {
                try {
                    OverloadVerdict verdict = new OverloadRun(server, SelfSigned.context(keys)).run(overload);
                    out.println(verdict.report());
                    for (String complaint : verdict.complaints()) {
                        status = complain(1, "FAILED: " + complaint);
                    }
                } catch (IOException e) {
                    status = complain(1, "FAILED: " + overload.label + ": " + e.getMessage() + server.lastWords());
                }
            }
        }
        out.println();
        return status;
    }

    private int endure(List<String> arguments, Path keys) throws IOException, InterruptedException {
        try (var server = new Child(serverCommand(SoakServer.class, "-Xmx256m", arguments))) {
            try {
                var run = new Run(server, SelfSigned.context(keys), seed, err);
                Verdict verdict = run.soak(connections, Duration.ofSeconds(seconds));
                return announce(verdict, server.ask(Tether.Question.MOVES), server);
            } catch (IOException e) {
                return complain(1, "FAILED: the server was lost: " + e.getMessage() + server.lastWords());
            }
        }
    }

    private <T> T choose(Supplier<T> byName) {
        try {
            return byName.get();
        } catch (IllegalArgumentException | UnsupportedOperationException e) {
            throw new ParameterException(new CommandLine(this), e.getMessage());
        }
    }

    private static List<String> serverCommand(Class<?> main, String heap, List<String> arguments) {
        Stream<String> java = Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                heap,
                "-XX:+UseSerialGC",
                "-XX:MarkSweepDeadRatio=0", // Or a full collection may leave garbage, which would look like a leak.
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:NativeMemoryTracking=summary",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Tether.class.getName(),
                main.getName());
        return Stream.concat(java, arguments.stream()).toList();
    }

    private int announce(Verdict verdict, long moved, Child server) {
        List<String> complaints = new ArrayList<>(verdict.complaints());
        out.println(verdict.report());
        long planned = (long) moves * connections * seconds;
        if (planned > 0) {
            out.printf(Locale.ROOT, "%,d moves between loops%n", moved);
        }
        // A channel cannot move during a handshake or a close, and a busy machine runs its timers late.
        if (moved < planned / 2) {
            complaints.add("only " + moved + " of " + planned + " moves were made: lower --moves or --connections");
        }
        out.println((complaints.isEmpty() ? "the server passed the soak" : "the server failed the soak")
                + server.lastWords());
        complaints.forEach(complaint -> complain(1, "FAILED: " + complaint));
        return complaints.isEmpty() ? 0 : 1;
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(new CommandLine(this), complaint);
        }
    }

    private int complain(int status, String message) {
        err.println("gyre soak: " + message);
        return status;
    }
}
