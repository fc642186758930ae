package io.gyre.sim;

import java.util.List;

/** A run has failed. The message gives the seed, the cause and the last events. Any thread may use it. */
public final class SimulationFailure extends AssertionError {
    private static final long serialVersionUID = 1;

    /** The seed of the run. */
    private final long seed;

    SimulationFailure(long seed, String advice, Throwable cause, List<String> events) {
        super(
                "seed " + seed + " failed" + advice + ": " + cause + "\nLast events:\n" + String.join("\n", events),
                cause);
        this.seed = seed;
    }

    /** {@return the seed that replays the run} */
    public long seed() {
        return seed;
    }
}
