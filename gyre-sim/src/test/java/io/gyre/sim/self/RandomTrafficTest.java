package io.gyre.sim.self;

import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;

/** Gyre tests itself: see {@link Scenario} for a run, and {@link Reader} and {@link Holder} for most of the checks. */
public final class RandomTrafficTest {
    @SimulationTest(seeds = 1000)
    void keepsItsPromises(Simulation simulation) throws Exception {
        run(simulation);
    }

    @SimulationTest(seeds = 50)
    void keepsThemThroughTls(Simulation simulation) throws Exception {
        runOverTls(simulation);
    }

    @SimulationTest(seeds = 500)
    void keepsThemWhileChannelsMove(Simulation simulation) throws Exception {
        run(simulation, Wrapping.NONE, true);
    }

    @SimulationTest(seeds = 50)
    void keepsThemWhileChannelsMoveWithTls(Simulation simulation) throws Exception {
        run(simulation, Wrapping.tls(), true);
    }

    public static void run(Simulation simulation) throws Exception {
        run(simulation, Wrapping.NONE, false);
    }

    public static void runOverTls(Simulation simulation) throws Exception {
        run(simulation, Wrapping.tls(), false);
    }

    private static void run(Simulation simulation, Wrapping wrapping, boolean moves) throws Exception {
        Scenario scenario = new Scenario(simulation, wrapping, moves);
        try (var _ = new Reports(scenario.script)) {
            scenario.run();
        }
    }
}
