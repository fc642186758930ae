package io.gyre.examples.replay;

import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationFailure;
import java.io.PrintStream;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * A client that retries without request ids pays twice if its connection is cut between the bank's work and its answer.
 * The simulator finds such a run, and its seed replays it.
 */
public final class Replay {
    private static final int AMOUNT = 100;
    private static final int SEEDS = 500;
    private static final String WITHOUT_ID = "PAY " + AMOUNT;
    private static final String WITH_ID = WITHOUT_ID + " order-1";

    private Replay() {}

    public static void main(String[] args) {
        if (args.length == 0) {
            search(System.out);
        } else if (args.length == 2 && args[0].equals("--seed")) {
            replay(parseSeed(args[1]), System.out);
        } else {
            throw new IllegalArgumentException("cannot use the arguments " + String.join(" ", args));
        }
    }

    private static long parseSeed(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("the seed must be a whole number, not " + text, e);
        }
    }

    /** The test: one payment, over a network that resets connections now and then. */
    private static Simulation pay(long seed, String request) {
        return Simulation.run(seed, simulation -> {
            simulation.faults().resets(0.03);
            Bank bank = new Bank(simulation::log);
            bank.serve(simulation.host("bank").group()).sync();
            Payment.send(simulation.host("shop").group().next(), request, simulation::log)
                    .sync();
            if (bank.charged() != AMOUNT) {
                throw new AssertionError("one payment of " + AMOUNT + " was charged as " + bank.charged());
            }
        });
    }

    private static void search(PrintStream out) {
        out.println("Searching for a seed on which a client that retries without request ids pays twice...\n");
        long seed = LongStream.rangeClosed(1, SEEDS)
                .filter(candidate -> failure(candidate, WITHOUT_ID).isPresent())
                .findFirst()
                .orElseThrow();
        replay(seed, out);
        LongStream.rangeClosed(1, SEEDS).forEach(each -> pay(each, WITH_ID));
        out.println("\nWith a request id, all of seeds 1 to " + SEEDS + " pass.");
        out.println("See the failure again with: ./gyre example replay --seed " + seed);
    }

    private static Optional<SimulationFailure> failure(long seed, String request) {
        try {
            pay(seed, request);
            return Optional.empty();
        } catch (SimulationFailure failure) {
            return Optional.of(failure);
        }
    }

    private static void replay(long seed, PrintStream out) {
        out.println("Without a request id, " + outcome(seed, WITHOUT_ID));
        out.println("\nWith a request id, " + outcome(seed, WITH_ID));
    }

    private static String outcome(long seed, String request) {
        try {
            return "seed " + seed + " passes:\n"
                    + String.join("\n", pay(seed, request).trace());
        } catch (SimulationFailure failure) {
            return String.valueOf(failure.getMessage());
        }
    }
}
