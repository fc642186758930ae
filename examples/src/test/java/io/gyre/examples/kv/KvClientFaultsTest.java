package io.gyre.examples.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;

class KvClientFaultsTest {
    private static final int PORT = 6379;
    private static final int CALLS = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static <W> Host boot(Simulation sim, Initializer<Buffer, Buffer, W> pipeline) {
        return sim.host("db").boot(group -> {
            var _ = new ServerBootstrap().group(group).childPipeline(pipeline).bind(PORT);
        });
    }

    private static KvClient open(Simulation sim) {
        return KvClient.open(sim.host("app").group().next(), "db", PORT, TIMEOUT);
    }

    @SimulationTest(seeds = 100)
    void everyCallEndsOnceWithItsOwnReplyOrAFailureAndNoneRunsTwice(Simulation sim) throws Exception {
        sim.faults().hostile();
        var server = new KvServer();
        Set<Value> executed = new HashSet<>();
        Host db = boot(
                sim,
                pipeline -> pipeline.add(ValueDecoder.SERVER).handle((channel, request) -> {
                    assertThat(executed.add(request)).as("%s is new", request).isTrue();
                    server.onMessage(channel, request);
                }));
        KvClient client = open(sim);
        int[] endings = new int[CALLS];
        List<LoopFuture<Value>> calls = new ArrayList<>();
        for (int i = 0; i < CALLS; i++) {
            int call = i;
            calls.add(client.call("ECHO", "call " + i).addListener(_ -> endings[call]++));
            if (sim.random().nextInt(4) == 0) {
                sim.runFor(Duration.ofMillis(sim.random().nextInt(2000)));
            }
        }
        sim.runFor(TIMEOUT.plusSeconds(1));
        assertThat(endings).containsOnly(1);
        for (int i = 0; i < CALLS; i++) {
            if (calls.get(i).isSuccess()) {
                assertThat(calls.get(i).resultNow()).isEqualTo(Value.bulk("call " + i));
            } else {
                assertThat(calls.get(i).cause()).isInstanceOfAny(IOException.class, TimeoutException.class);
            }
        }

        // One call finds out that the connection is dead, and the next must get through.
        sim.faults().none();
        sim.heal(db, sim.host("app"));
        db.restart();
        var _ = client.call("ECHO", "probe");
        sim.runFor(TIMEOUT.multipliedBy(4));
        assertThat(client.call("ECHO", "recovered").sync()).isEqualTo(Value.bulk("recovered"));
    }

    @SimulationTest(seeds = 5)
    void attemptsGrowFurtherApartUpToALimit(Simulation sim) {
        sim.faults().none();
        List<Long> millis = new ArrayList<>();
        boot(sim, pipeline -> {
            millis.add(sim.elapsed().toMillis());
            Channel<Buffer> channel = pipeline.handle((_, _) -> {});
            var _ = channel.close();
            return channel;
        });
        try (var _ = open(sim)) {
            sim.runUntil("twelve attempts", () -> millis.size() == 12);
        }
        assertThat(millis.get(1) - millis.get(0)).isBetween(10L, 30L);
        assertThat(millis.get(5) - millis.get(4)).isBetween(160L, 330L);
        assertThat(millis.get(11) - millis.get(10)).isBetween(1000L, 2010L);
        sim.runFor(Duration.ofMinutes(1));
        assertThat(millis).hasSize(12);
    }

    @SimulationTest(seeds = 5)
    void aSilentServerIsLeftAndACallThatTimedOutUnsentStaysUnsent(Simulation sim) throws Exception {
        Host db = boot(sim, new KvServer()::serve);
        KvClient client = open(sim);
        assertThat(client.call("INCR", "n").sync()).isEqualTo(new Value.Int(1));
        sim.partition(db, sim.host("app"));
        LoopFuture<Value> sent = client.call("PING");
        sim.runFor(TIMEOUT.plusSeconds(1));
        LoopFuture<Value> unsent = client.call("INCR", "n");
        sim.runFor(TIMEOUT.plusSeconds(1));
        assertThat(sent.cause()).isNotNull();
        assertThat(unsent.cause()).isInstanceOf(TimeoutException.class);
        sim.heal(db, sim.host("app"));
        sim.runFor(TIMEOUT.multipliedBy(2));
        assertThat(client.call("INCR", "n").sync()).isEqualTo(new Value.Int(2));
    }

    @SimulationTest(seeds = 5)
    void closingTheClientOrItsGroupEndsEveryCall(Simulation sim) {
        boot(sim, pipeline -> pipeline.handle((_, unanswered) -> unanswered.clear()));
        EventLoopGroup group = sim.host("app").group();
        KvClient connected = open(sim);
        KvClient refused = KvClient.open(group.next(), "db", PORT + 1, TIMEOUT);
        LoopFuture<Value> sent = connected.call("PING");
        LoopFuture<Value> unsent = refused.call("PING");
        sim.runFor(Duration.ofSeconds(1));
        connected.close();
        assertThatThrownBy(sent::sync).isInstanceOf(IOException.class);
        assertThatThrownBy(connected.call("PING")::sync).hasMessage("the client is closed");
        group.close();
        assertThatThrownBy(unsent::sync).isInstanceOf(IOException.class);
        assertThatThrownBy(refused.call("PING")::sync).isInstanceOf(IOException.class);
    }
}
