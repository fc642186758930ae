import org.jspecify.annotations.NullMarked;

/** A deterministic network and clock for testing Gyre programs. Start at {@link io.gyre.sim.Simulation}. */
@NullMarked
module io.gyre.sim {
    requires transitive io.gyre;
    requires static org.junit.jupiter.api;

    exports io.gyre.sim;

    opens io.gyre.sim to
            org.junit.platform.commons;
}
