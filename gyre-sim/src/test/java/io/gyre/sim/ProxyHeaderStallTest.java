package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.codec.ProxyProtocol;
import java.net.SocketTimeoutException;
import java.time.Duration;

/** The server stands still until long after the deadline for a PROXY protocol header. */
class ProxyHeaderStallTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private static final String HEADER = "PROXY TCP4 10.0.0.8 10.0.0.9 1234 80\r\n";

    @SimulationTest(seeds = 30)
    void aHeaderThatWaitsInTheKernelIsInTime(Simulation simulation) throws Exception {
        Lines server = stallWhileSending(simulation, false, HEADER + "hello\n");

        assertThat(server.cause).isNull();
        assertThat(server.received).containsExactly("hello");
    }

    @SimulationTest(seeds = 30)
    void soItIsOnAPausedChannel(Simulation simulation) throws Exception {
        Lines server = stallWhileSending(simulation, true, HEADER + "hello\n");
        assertThat(server.channel.get(ProxyProtocol.HEADER)).isNotNull();
        assertThat(server.received).isEmpty();

        server.channel.resume();
        server.await(simulation, 1);
        assertThat(server.cause).isNull();
    }

    @SimulationTest(seeds = 10)
    void aSilentPeerStillTimesOut(Simulation simulation) throws Exception {
        assertThat(stallWhileSending(simulation, true, "").cause).isInstanceOf(SocketTimeoutException.class);
    }

    @SimulationTest(seeds = 10)
    void soDoesOneThatStopsInsideItsHeader(Simulation simulation) throws Exception {
        assertThat(stallWhileSending(simulation, false, "PROXY TCP4").cause).isInstanceOf(SocketTimeoutException.class);
    }

    private static Lines stallWhileSending(Simulation simulation, boolean paused, String text) throws Exception {
        Host db = simulation.host("db");
        Lines server = new Lines();
        new ServerBootstrap()
                .group(db.group())
                .childPipeline(pipeline -> {
                    Channel<String> channel = pipeline.add(ProxyProtocol.newStage())
                            .add(Codecs.lines())
                            .handle(server);
                    if (paused) {
                        channel.pause();
                    }
                    return channel;
                })
                .bind(Lines.PORT)
                .sync();
        Channel<Bytes> client = new Bootstrap()
                .group(simulation.host("app").group())
                .pipeline(pipeline -> pipeline.add(Codecs.bytes()).handle((_, _) -> {}))
                .connect("db", Lines.PORT)
                .sync();
        simulation.runUntil("the accept", () -> server.channel != null);
        simulation.runFor(Duration.ofSeconds(1));
        db.stall(MINUTE);
        client.write(Bytes.of(text));
        simulation.runFor(MINUTE.multipliedBy(2));
        return server;
    }
}
