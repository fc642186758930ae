package io.gyre.examples.alarms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Harness;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import org.junit.jupiter.api.Test;

class AlarmServerTest {
    private static final int PORT = 7071;

    private static EventLoopGroup start(Simulation sim) throws Exception {
        sim.failOnExceptions();
        EventLoopGroup group =
                sim.host("clock").newGroup(EventLoopGroup.builder().threads(1));
        new ServerBootstrap()
                .group(group)
                .childPipeline(AlarmServer::serve)
                .bind(PORT)
                .sync();
        return group;
    }

    @SimulationTest(seeds = 10)
    void aShortAlarmOvertakesALongOneWhichOutlastsAShutdown(Simulation sim) throws Exception {
        EventLoopGroup server = start(sim);
        try (var client = new AlarmClient(sim.host("app").group(), "clock", PORT)) {
            var late = client.set(ofSeconds(9));
            client.set(ofSeconds(1)).sync();
            assertThat(late.isDone()).isFalse();
            server.close();
            late.sync();
        }
    }

    @SimulationTest(seeds = 10)
    void newAlarmsGoToTheNextServerWhileTheOldOneFinishes(Simulation sim) throws Exception {
        EventLoopGroup old = start(sim);
        try (var client = new AlarmClient(sim.host("app").group(), "clock", PORT)) {
            var first = client.set(ofSeconds(5));
            sim.runFor(ofSeconds(1));
            var ended = old.shutdownGracefully();
            sim.runFor(ofSeconds(1));
            start(sim);
            var second = client.set(ofSeconds(9));
            ended.sync();
            first.sync();
            assertThat(second.isDone()).isFalse();
            second.sync();
        }
    }

    @SimulationTest(seeds = 10)
    void anAlarmIsSetAgainAfterAReset(Simulation sim) throws Exception {
        start(sim);
        try (var client = new AlarmClient(sim.host("app").group(), "clock", PORT)) {
            var alarm = client.set(ofSeconds(5));
            sim.runFor(ofSeconds(1));
            sim.resetConnections(sim.host("app"), sim.host("clock"));
            alarm.sync();
            assertThat(sim.elapsed()).isGreaterThan(ofSeconds(6));
        }
    }

    @Test
    void requestsPastTheBoundWaitAndABadOneCostsNoOtherItsReply() {
        try (var harness = Harness.ofBytes(AlarmServer::serve)) {
            harness.feed("1 10\n".repeat(AlarmServer.MAX_PENDING) + "2 5\r\nsoon\n");
            harness.advance(ofMillis(10));
            assertThat(harness.output().toString(UTF_8).lines())
                    .hasSize(AlarmServer.MAX_PENDING + 1)
                    .containsOnly("1 RING", AlarmServer.BAD_REQUEST);
            harness.advance(ofMillis(5));
            assertThat(harness.output()).isEqualTo(Bytes.of("2 RING\n"));
        }
    }
}
