package io.gyre.sim.self;

import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.time.Duration;

/** Gyre tests itself: see {@link Scenario} for a run, and {@link Reader} and {@link Holder} for most of the checks. */
public final class RandomTrafficTest {
    @SimulationTest(seeds = 1000)
    void keepsItsPromises(Simulation simulation) throws Exception {
        run(simulation);
    }

    /** Signatures vary in length, and so a seed replays these runs only roughly. */
    @SimulationTest(seeds = 50)
    void keepsThemThroughTls(Simulation simulation) throws Exception {
        runOverTls(simulation);
    }

    public static void run(Simulation simulation) throws Exception {
        run(simulation, Scenario.Wrapping.NONE);
    }

    public static void runOverTls(Simulation simulation) throws Exception {
        Duration patience = Duration.ofMinutes(10);
        TlsServer server =
                TlsServer.builder(Keys.IDENTITY).handshakeTimeout(patience).build();
        TlsClient client = TlsClient.builder(Keys.AUTHORITY.trust())
                .handshakeTimeout(patience)
                .build();
        run(simulation, (pipeline, serves) -> pipeline.add(serves ? server.newStage() : client.newStage("server", 1)));
    }

    private static final class Keys {
        static final TestAuthority AUTHORITY = new TestAuthority();
        static final Identity IDENTITY = AUTHORITY.issue("server").identity();
    }

    private static void run(Simulation simulation, Scenario.Wrapping wrapping) throws Exception {
        Scenario scenario = new Scenario(simulation, wrapping);
        try (var _ = new Reports(scenario.script)) {
            scenario.run();
        }
    }
}
