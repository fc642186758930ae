package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.contract.ChannelContract;
import io.gyre.loop.EventLoopGroup;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "seed {0}")
@ValueSource(longs = {1, 2, 3, 4, 5})
class SimulatedChannelContractTest extends ChannelContract {
    private final Simulation simulation;

    SimulatedChannelContractTest(long seed) {
        simulation = new Simulation(seed);
        // The cases' timeouts are for a network as quick as loopback.
        simulation
                .faults()
                .latency(Duration.ofNanos(50_000), Duration.ofNanos(50_000))
                .bandwidth(1_000_000_000);
    }

    @Override
    protected EventLoopGroup serverGroup() {
        return simulation.host(host()).group();
    }

    @Override
    protected EventLoopGroup clientGroup() {
        return simulation.host("client").group();
    }

    @Override
    protected String host() {
        return "server";
    }

    @AfterEach
    void lookForLeaks() {
        simulation.execute(_ -> List.of(clientGroup(), serverGroup()).forEach(this::closeAndBalance), "");
    }

    private void closeAndBalance(EventLoopGroup group) {
        group.close();
        assertThat(group)
                .allSatisfy(loop -> assertThat(loop.stats().usedBytes()).isZero());
    }
}
