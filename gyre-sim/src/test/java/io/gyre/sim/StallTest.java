package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class StallTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @SimulationTest(seeds = 20)
    void theKernelGoesOnWhileLoopsAndBlockingCallsStandStill(Simulation simulation) throws Exception {
        Host db = simulation.host("db");
        Lines.echo(db.group());
        EventLoop loop = db.group().next();
        LoopFuture<Duration> call = loop.blocking(simulation::elapsed);
        LoopFuture<Duration> task = loop.submit(simulation::elapsed);
        db.stall(MINUTE);
        db.stall(SECOND);

        Lines client = new Lines();
        client.connect(simulation.host("app"), "db")
                .sync()
                .writeAndFlush("hello")
                .sync();
        assertThat(simulation.elapsed()).isLessThan(SECOND);
        client.await(simulation, 1);
        assertThat(simulation.elapsed()).hasSeconds(60);
        assertThat(call.sync()).hasSeconds(60);
        assertThat(task.sync()).hasSeconds(60);
    }

    @Test
    void afterwardsTimersComeBeforeInputInSomeRunsAndAfterItInOthers() {
        Set<List<String>> orders = new HashSet<>();
        for (int seed = 1; seed <= 20; seed++) {
            Simulation.run(seed, simulation -> {
                Host db = simulation.host("db");
                Lines server = new Lines();
                Lines.serve(db.group(), server);
                Channel<String> channel =
                        new Lines().connect(simulation.host("app"), "db").sync();
                simulation.runUntil("the accept", () -> server.channel != null);
                var _ = server.channel.loop().schedule(() -> server.received.add("timer"), 30, TimeUnit.SECONDS);
                simulation.runFor(SECOND);
                db.stall(MINUTE);
                simulation.faults().shortReads(0);
                channel.write("input");
                server.await(simulation, 2);
                orders.add(server.received);
            });
        }
        assertThat(orders).containsExactlyInAnyOrder(List.of("timer", "input"), List.of("input", "timer"));
    }

    @SimulationTest(seeds = 20)
    void aConnectThatTheKernelFinishedInTimeDoesNotTimeOut(Simulation simulation) throws Exception {
        simulation.faults().latency(SECOND, Duration.ZERO);
        Host app = simulation.host("app");
        Host db = simulation.host("db");
        Lines.echo(db.group());
        LoopFuture<?> connected = new Bootstrap()
                .group(app.group())
                .pipeline(Channels.parked())
                .connect(new InetSocketAddress(db.address(), Lines.PORT));
        simulation.runFor(SECOND);
        app.stall(MINUTE);
        connected.sync();
    }

    @SimulationTest(seeds = 20)
    void aChannelsDeadlineComesAfterAReplyThatArrivedInTime(Simulation simulation) throws Exception {
        simulation.faults().latency(SECOND, Duration.ZERO).shortReads(0);
        Host app = simulation.host("app");
        Lines.echo(simulation.host("db").group());
        Lines client = new Lines();
        Channel<String> channel = client.connect(app, "db").sync();
        channel.write("reply");
        channel.schedule(() -> client.received.add("deadline"), SECOND.multipliedBy(10));
        simulation.runFor(SECOND);
        app.stall(MINUTE);
        client.await(simulation, 2);
        assertThat(client.received).containsExactly("reply", "deadline");
    }

    @SimulationTest(seeds = 5)
    void aRestartEndsAStallAndDropsItsWork(Simulation simulation) throws Exception {
        Host db = simulation.host("db");
        List<String> ran = new ArrayList<>();
        db.stall(MINUTE);
        db.group().execute(() -> ran.add("before the crash"));
        simulation.runFor(SECOND);
        db.restart();
        assertThat(db.group().submit(simulation::elapsed).sync()).hasSeconds(1);
        simulation.runFor(MINUTE);
        assertThat(ran).isEmpty();
    }

    @SimulationTest(seeds = 20)
    void onlyARunThatAsksForRandomStallsHasLateTimers(Simulation simulation) {
        List<Long> ticks = new ArrayList<>();
        var _ = simulation
                .host("db")
                .group()
                .scheduleAtFixedRate(() -> ticks.add(simulation.elapsed().toSeconds()), 1, 1, TimeUnit.SECONDS);
        simulation.faults().hostile();
        simulation.runFor(MINUTE.multipliedBy(10));
        assertThat(ticks).doesNotHaveDuplicates();
        simulation.faults().stalls(SECOND, MINUTE);
        simulation.runFor(MINUTE.multipliedBy(10));
        assertThat(Set.copyOf(ticks)).hasSizeLessThan(ticks.size() - 300);
    }
}
