package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.transport.Descriptor;
import org.junit.jupiter.api.Test;

class DescriptorTest {
    @Test
    void aSimulatedHostCanNeitherAdoptNorGiveOne() throws Exception {
        Simulation.run(1, simulation -> {
            var bootstrap = new ServerBootstrap()
                    .group(simulation.host("here").group())
                    .childPipeline(p -> p.handle(Channel::write));
            assertThatThrownBy(bootstrap.adopt(Descriptor.standardInput())::sync)
                    .hasMessageContaining("has no descriptors");
            Server server = bootstrap.bind(80).sync();
            assertThatThrownBy(server.descriptor()::sync).hasMessageContaining("has no descriptors");
        });
    }
}
