package io.gyre.sim.self;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.util.ArrayList;
import java.util.List;

/** A round of shedding that can free nothing must give the loop back, since only the loop can free the memory. */
class SheddingRoundsTest {
    private static final int LIMIT = 1 << 20;

    @SimulationTest(seeds = 5)
    void aWriteReturnsWhileAnAbortedChannelKeepsTheGroupOverItsLimit(Simulation sim) throws Exception {
        List<Bytes> received = new ArrayList<>();
        new ServerBootstrap()
                .group(sim.host("server").group())
                .childPipeline(pipeline -> pipeline.add(Codecs.bytes()).handle((_, bytes) -> received.add(bytes)))
                .bind(7)
                .sync();
        EventLoopGroup group =
                sim.host("client").newGroup(EventLoopGroup.builder().threads(1).maxBufferBytes(LIMIT));
        var connector = new Bootstrap()
                .group(group)
                .pipeline(pipeline -> pipeline.add(Codecs.bytes()).handle((_, _) -> {}));
        Channel<Bytes> heavy = connector.connect("server", 7).sync();
        Channel<Bytes> light = connector.connect("server", 7).sync();

        heavy.loop().execute(() -> {
            heavy.setExemptFromMemoryLimit(true);
            heavy.write(Bytes.of("x".repeat(LIMIT / 2)));
            heavy.setRetainedBytes(4L * LIMIT);
            heavy.setExemptFromMemoryLimit(false);
            heavy.abort();
            heavy.setRetainedBytes(8L * LIMIT);
            light.write(Bytes.of("!"));
        });

        sim.runUntil("the light channel's write", () -> received.contains(Bytes.of("!")));
        assertThat(light.isOpen()).isTrue();
    }
}
