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

    public static void run(Simulation simulation) throws Exception {
        run(simulation, Wrapping.NONE);
    }

    public static void runOverTls(Simulation simulation) throws Exception {
        run(simulation, Wrapping.tls());
    }

    private static void run(Simulation simulation, Wrapping wrapping) throws Exception {
        Scenario scenario = new Scenario(simulation, wrapping);
        try (var _ = new Reports(scenario.script)) {
            scenario.run();
        }
    }
}
