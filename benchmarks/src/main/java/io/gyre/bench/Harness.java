package io.gyre.bench;

import io.gyre.bench.Field.Entrant;
import io.gyre.bench.load.Load;
import io.gyre.bench.report.Metric;
import io.gyre.bench.report.Row;
import io.gyre.bench.server.Tether;
import io.gyre.bench.server.Tether.Question;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts servers, warms them up, and measures them in turns, so that a slow spell of the machine falls on all. */
record Harness(
        Machine machine,
        List<String> transports,
        int rounds,
        boolean quick,
        List<String> jvmOptions,
        @Nullable Baseline baseline,
        PrintWriter progress) {
    /** What every JVM under measurement gets. */
    static final List<String> FLAGS =
            List.of("-XX:+UseSerialGC", "-Xms256m", "-Xmx256m", "--enable-native-access=ALL-UNNAMED");

    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();
    private static final String CLASS_PATH = System.getProperty("java.class.path");
    private static final Duration ROUND = Duration.ofMillis(700);
    private static final Duration QUICK_ROUND = Duration.ofMillis(200);
    private static final Duration WARM_UP_PASS = Duration.ofMillis(400);
    private static final int SLICES = 16;
    private static final int FEWEST_PASSES = 4;
    static final int MOST_PASSES = 12;

    /** A server is warm when its compiler has worked for less than this during a pass. */
    private static final long QUIET_COMPILER_MILLIS = 20;

    /** One measurement of a server: a figure for each of the workload's metrics. */
    @FunctionalInterface
    interface Trial {
        double[] run(Child server, Duration length) throws IOException, InterruptedException;
    }

    /** What a workload makes of a reading: a figure for each of its metrics. */
    @FunctionalInterface
    interface Figures {
        double[] of(Reading reading) throws IOException, InterruptedException;
    }

    List<Contender> onEachTransport(Function<String, Contender> contender) {
        return transports.stream().map(contender).toList();
    }

    /** Keeps one JVM for each contender through all the rounds. */
    List<Row> warm(List<Contender> contenders, Metric shown, Trial trial) throws IOException, InterruptedException {
        return warm(contenders, shown, MOST_PASSES, trial);
    }

    /** The same, for contenders whose compilers need more passes than most to fall quiet. */
    List<Row> warm(List<Contender> contenders, Metric shown, int mostPasses, Trial trial)
            throws IOException, InterruptedException {
        try (var field = new Field()) {
            List<Entrant> entrants = enter(contenders, field);
            warmUp(entrants, mostPasses, trial);
            return takeTurns(field.contenders(), shown, i -> entrants.get(i).run(trial, roundLength()));
        }
    }

    /**
     * As {@link #warm}, but cuts each round into short slices, and goes from server to server after each. A shared host
     * changes its speed within a second, and this way all the servers of a round get the same share of each speed.
     */
    List<Row> paired(List<Contender> contenders, Metric shown, int mostPasses, Load load, Figures figures)
            throws IOException, InterruptedException {
        try (var field = new Field()) {
            List<Entrant> entrants = enter(contenders, field);
            warmUp(entrants, mostPasses, (server, length) -> figures.of(Reading.of(load, server, length)));
            List<Reading> round = new ArrayList<>();
            return takeTurns(field.contenders(), shown, i -> {
                if (i == 0) {
                    round.clear();
                    round.addAll(field.alternate(load, SLICES, roundLength().dividedBy(SLICES)));
                }
                return figures.of(round.get(i));
            });
        }
    }

    /** Starts a new JVM for each measurement. The trial begins as it is launched. */
    List<Row> cold(List<Contender> contenders, Metric shown, Trial trial) throws IOException, InterruptedException {
        List<Contender> chosen = withBaseline(contenders);
        return takeTurns(chosen, shown, i -> {
            try (Child server = start(chosen.get(i))) {
                return new Entrant(chosen.get(i), server).run(trial, Duration.ZERO);
            }
        });
    }

    private List<Entrant> enter(List<Contender> contenders, Field field) throws IOException {
        for (Contender contender : withBaseline(contenders)) {
            field.add(new Entrant(contender, start(contender)));
        }
        return field.entrants();
    }

    private List<Contender> withBaseline(List<Contender> contenders) {
        return baseline == null ? contenders : baseline.replaceRivals(contenders);
    }

    private Duration roundLength() {
        return quick ? QUICK_ROUND : ROUND;
    }

    Child start(Contender contender) throws IOException {
        List<String> command = new ArrayList<>(machine.prefix(contender.oneCore()));
        command.add(JAVA);
        command.addAll(FLAGS);
        command.addAll(contender.flags());
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-cp",
                contender.classPath(),
                Tether.class.getName(),
                contender.main().getName()));
        command.addAll(contender.args());
        return new Child(command);
    }

    /** Starts a program that is not measured, and that shares this JVM's core. */
    Child startBeside(Class<?> main, String... args) throws IOException {
        List<String> command = new ArrayList<>(List.of(JAVA, "-cp", CLASS_PATH));
        command.addAll(FLAGS);
        command.addAll(List.of(Tether.class.getName(), main.getName()));
        command.addAll(List.of(args));
        return new Child(command);
    }

    void report(int round, int of, Row row, Metric shown) {
        String figure = shown.show(row.rounds().getLast()[0]);
        progress.printf("  round %d/%d  %-36s %s%n", round + 1, of, row.name() + " on " + row.transport(), figure);
    }

    /**
     * Gives each server the load until its compiler falls quiet, so one with more code is not measured half-compiled.
     */
    private void warmUp(List<Entrant> entrants, int mostPasses, Trial trial) throws IOException, InterruptedException {
        progress.println("  warming up");
        List<Entrant> cold = new ArrayList<>(entrants);
        for (int pass = 1; pass <= (quick ? 1 : mostPasses); pass++) {
            for (Entrant entrant : List.copyOf(cold)) {
                double compiling = entrant.run(
                                (server, length) -> {
                                    long before = server.ask(Question.COMPILER_MILLIS);
                                    trial.run(server, length);
                                    return new double[] {(double) (server.ask(Question.COMPILER_MILLIS) - before)};
                                },
                                WARM_UP_PASS)[0];
                if (pass >= FEWEST_PASSES && compiling < QUIET_COMPILER_MILLIS) {
                    cold.remove(entrant);
                }
            }
        }
        if (!quick) {
            cold.forEach(entrant -> progress.println("  " + entrant.contender().label() + " is still compiling"));
        }
    }

    private List<Row> takeTurns(List<Contender> contenders, Metric shown, Turn turn)
            throws IOException, InterruptedException {
        List<Row> rows = contenders.stream()
                .map(contender -> new Row(contender.name(), contender.transport(), new ArrayList<>()))
                .toList();
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < rows.size(); i++) {
                rows.get(i).rounds().add(turn.take(i));
                report(round, rounds, rows.get(i), shown);
            }
        }
        return rows;
    }

    private interface Turn {
        double[] take(int contender) throws IOException, InterruptedException;
    }
}
