package io.gyre.bench.loop;

import io.gyre.bench.server.Tether;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;

/** Runs JMH with the given options, and prints each score on a line: library, transport, label and value. */
public final class JmhHost {
    /** The label of a benchmark's main score. */
    public static final String SCORE = "score";

    /** The answer after the last score. */
    public static final String END = "end";

    private JmhHost() {}

    public static void main(String[] args) throws CommandLineOptionException, RunnerException {
        for (RunResult run : new Runner(new CommandLineOptions(args)).run()) {
            String prefix = Tether.ANSWER + run.getParams().getParam("library") + " "
                    + run.getParams().getParam("transport") + " ";
            System.out.println(prefix + SCORE + " " + run.getPrimaryResult().getScore());
            run.getSecondaryResults()
                    .forEach((label, result) -> System.out.println(prefix + label + " " + result.getScore()));
        }
        System.out.println(Tether.ANSWER + END);
    }
}
