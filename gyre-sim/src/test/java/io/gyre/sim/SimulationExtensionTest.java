package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

class SimulationExtensionTest {
    /** Run only from here: a build passes over nested classes. */
    static class Sample {
        @SimulationTest(seeds = 10)
        void failsOnFour(Simulation simulation) {
            assumeTrue(simulation.seed() != 2);
            assertThat(simulation.seed()).isNotEqualTo(4);
        }
    }

    private static EngineExecutionResults run(Map<String, String> configuration) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(Sample.class))
                .configurationParameters(configuration)
                .execute();
    }

    private static List<String> names(Events events) {
        return events.map(event -> event.getTestDescriptor().getDisplayName()).toList();
    }

    private static Throwable failure(Events events) {
        return events.failed()
                .list()
                .getFirst()
                .getRequiredPayload(TestExecutionResult.class)
                .getThrowable()
                .orElseThrow();
    }

    @Test
    void seedsRunInOrderUntilOneFailsAndSaysHowToReplayIt() {
        Events events = run(Map.of()).testEvents();
        assertThat(names(events.succeeded())).containsExactly("seed 1", "seed 3");
        assertThat(names(events.aborted())).containsExactly("seed 2");
        assertThat(names(events.failed())).containsExactly("seed 4");
        assertThat(failure(events)).hasMessageStartingWith("seed 4 failed (replay it with -Dgyre.sim.seed=4)");
    }

    @Test
    void propertiesChooseTheSeeds() {
        assertThat(names(run(Map.of("gyre.sim.seed", "-77")).testEvents().started()))
                .containsExactly("seed -77");
        assertThat(names(run(Map.of("gyre.sim.seeds", "1")).testEvents().started()))
                .containsExactly("seed 1");
        assertThat(names(run(Map.of("gyre.sim.seed", "50", "gyre.sim.seeds", "2"))
                        .testEvents()
                        .started()))
                .containsExactly("seed 50", "seed 51");
    }

    @Test
    void aMaximumLowersOnlyTheDeclaredCount() {
        assertThat(names(run(Map.of("gyre.sim.maxSeeds", "1")).testEvents().started()))
                .containsExactly("seed 1");
        assertThat(run(Map.of("gyre.sim.maxSeeds", "1", "gyre.sim.seeds", "3"))
                        .testEvents()
                        .started()
                        .count())
                .isEqualTo(3);
    }

    @Test
    void aSeedThatIsNoNumberIsNamed() {
        assertThat(failure(run(Map.of("gyre.sim.seed", "abc")).containerEvents()))
                .hasMessage("gyre.sim.seed must be a whole number, not \"abc\"");
    }
}
