package io.gyre.bench;

import io.gyre.bench.report.Chart;
import io.gyre.bench.report.Result;
import io.gyre.bench.report.Tables;
import io.gyre.bench.server.NettyServer;
import io.gyre.bench.soak.Soak;
import io.gyre.transport.Transport;
import io.netty.util.Version;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** {@code gyre bench}. It exits with 2 if the command line is wrong, and with 1 if a workload fails. */
@Command(
        name = "gyre bench",
        description = "Measures Gyre beside Netty on this machine, over loopback. It needs two idle cores, and"
                + " redis-server and HAProxy for the client and proxy workloads. On two transports, all the"
                + " workloads take about 35 minutes. Progress goes to standard error, and the tables to"
                + " standard output.",
        footerHeading = "%nWorkloads:%n",
        usageHelpWidth = 100,
        sortOptions = false)
public final class Main implements Callable<Integer> {
    private static final List<String> TRANSPORTS = List.of("nio", "epoll", "io_uring");

    @Parameters(paramLabel = "WORKLOAD", description = "what to measure (default: all)")
    List<String> names = new ArrayList<>();

    @Option(names = "--rounds", paramLabel = "N", description = "how often to measure each (default: 5)")
    @Nullable
    Integer rounds;

    @Option(
            names = "--transports",
            paramLabel = "NAME",
            split = ",",
            description = "of nio, epoll and io_uring (default: all that work here)")
    List<String> transports = new ArrayList<>();

    @Option(
            names = "--against",
            paramLabel = "COMMIT",
            description = "compare with Gyre at a commit, and not with Netty")
    @Nullable
    String against;

    @Option(names = "--quick", description = "one short round, barely warm: it shows that things work, not how fast")
    boolean quick;

    @Option(names = "--chart", paramLabel = "FILE", description = "also write the comparisons with Netty as an SVG")
    @Nullable
    Path chart;

    @Option(names = "--markdown", description = "print the tables as Markdown")
    boolean markdown;

    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "one more for every JVM that is measured")
    List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "show this help")
    boolean help;

    private final Map<String, Workload> workloads = new LinkedHashMap<>();
    private final PrintWriter out;
    private final PrintWriter err;

    private Main(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
        Workload.all().forEach(workload -> workloads.put(workload.name(), workload));
    }

    /**
     * Runs the workloads that the arguments name.
     *
     * @param args workloads and options
     */
    public static void main(String[] args) {
        var out = new PrintWriter(System.out, true, System.out.charset());
        var err = new PrintWriter(System.err, true, System.err.charset());
        System.exit(run(out, err, args));
    }

    static int run(PrintWriter out, PrintWriter err, String... args) {
        if (args.length > 0 && args[0].equals("soak")) {
            return Soak.run(out, err, Arrays.copyOfRange(args, 1, args.length));
        }
        var main = new Main(out, err);
        var command = new CommandLine(main).setOut(out).setErr(err);
        command.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_FOOTER, main::listWorkloads);
        command.setParameterExceptionHandler((e, _) -> main.complain(2, e.getMessage() + " (see gyre bench --help)"));
        return command.execute(args);
    }

    private String listWorkloads(Help layout) {
        Map<String, String> rows = new LinkedHashMap<>();
        workloads.forEach((name, workload) -> rows.put(name, workload.description()));
        return layout.createTextTable(rows).toString();
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        List<Workload> chosen = chosenWorkloads();
        int count = Objects.requireNonNullElse(rounds, quick ? 1 : 5);
        require(count >= 1, "--rounds must be at least 1, not " + count);
        if (chart != null) {
            // It is checked now, so that a wrong path does not waste the run.
            Path file = chart.toAbsolutePath();
            boolean writable = Files.isWritable(Files.exists(file) ? file : file.getParent());
            require(writable && !Files.isDirectory(file), "--chart cannot write to '" + chart + "'");
        }
        require(chart == null || against == null, "--chart shows Netty, so it cannot go with --against");
        var harness = new Harness(new Machine(), chosenTransports(), count, quick, jvmOptions, baseline(), err);
        List<Result> results = measure(chosen, harness);

        String netty =
                Objects.requireNonNull(Version.identify().get("netty-common")).artifactVersion();
        String where = harness.machine().describe() + ", Netty " + netty;
        out.print((markdown ? Tables.MARKDOWN : Tables.PLAIN).render(where + ".\n" + method(harness), results));
        out.flush();
        if (chart != null) {
            Files.writeString(chart, Chart.render(quick ? where + " (quick run)" : where, results));
        }
        return results.size() == chosen.size() ? 0 : 1;
    }

    private @Nullable Baseline baseline() throws InterruptedException {
        try {
            return against == null ? null : Baseline.build(against, err);
        } catch (IOException e) {
            throw new ParameterException(new CommandLine(this), "--against " + against + ": " + e.getMessage(), e);
        }
    }

    /** One workload's failure does not cost the others' results. */
    private List<Result> measure(List<Workload> chosen, Harness harness) throws InterruptedException {
        List<Result> results = new ArrayList<>();
        harness.machine().pinClient(true);
        try {
            for (Workload workload : chosen) {
                err.printf("[%d/%d] %s%n", chosen.indexOf(workload) + 1, chosen.size(), workload.name());
                Instant began = Instant.now();
                try {
                    results.add(workload.run(harness));
                    err.printf(
                            "  took %d s%n",
                            Duration.between(began, Instant.now()).toSeconds());
                } catch (IOException e) {
                    complain(1, workload.name() + " failed: " + e.getMessage());
                }
            }
        } finally {
            harness.machine().pinClient(false);
        }
        return results;
    }

    private String method(Harness harness) {
        List<String> flags = new ArrayList<>(Harness.FLAGS);
        flags.addAll(jvmOptions);
        return "Every JVM has `%s`.\nNetty's also have `%s`.\n%s %s"
                .formatted(
                        String.join(" ", flags),
                        String.join(" ", NettyServer.FLAGS),
                        harness.machine().pins() ? "Server and client have a core each." : "Nothing is pinned.",
                        quick
                                ? "This was a quick run, so the figures mean little."
                                : "Figures are medians of " + harness.rounds()
                                        + "; spread is their range.\nAn advantage is the geometric mean of the rounds' ratios.");
    }

    private List<Workload> chosenWorkloads() {
        for (String name : names) {
            require(workloads.containsKey(name), "unknown workload '" + name + "'");
        }
        return names.isEmpty()
                ? List.copyOf(workloads.values())
                : names.stream().distinct().map(workloads::get).toList();
    }

    private List<String> chosenTransports() {
        List<String> usable = new ArrayList<>();
        for (String name : transports.isEmpty()
                ? TRANSPORTS
                : transports.stream().distinct().toList()) {
            require(TRANSPORTS.contains(name), "unknown transport '" + name + "'");
            String obstacle = obstacle(name);
            if (obstacle == null) {
                usable.add(name);
            } else {
                require(transports.isEmpty(), obstacle);
                err.println("leaving out " + name + ": " + obstacle);
            }
        }
        return usable;
    }

    private static @Nullable String obstacle(String transport) {
        try {
            var _ = Transport.named(transport);
        } catch (UnsupportedOperationException e) {
            return e.getMessage();
        }
        Throwable cause = NettyServer.obstacle(transport);
        return cause == null ? null : "Netty cannot use " + transport + " here: " + cause;
    }

    private void require(boolean condition, String complaint) {
        if (!condition) {
            throw new ParameterException(new CommandLine(this), complaint);
        }
    }

    private int complain(int status, String message) {
        err.println("gyre bench: " + message);
        return status;
    }
}
