package io.gyre.examples.kv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.client.ClientException;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

class KvClientFaultsTest {
    private static final int PORT = 6379;
    private static final int CALLS = 100;
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private static <W> Host boot(Simulation sim, Initializer<Buffer, Buffer, W> pipeline) {
        return sim.host("db").boot(group -> {
            var _ = new ServerBootstrap().group(group).childPipeline(pipeline).bind(PORT);
        });
    }

    private static KvClient open(Simulation sim, int connections) {
        return new KvClient(sim.host("app").group(), "db", PORT, connections, TIMEOUT);
    }

    @SimulationTest(seeds = 100)
    void everyCallEndsOnceWithItsOwnReplyOrAFailureAndNoneRunsTwice(Simulation sim) throws Exception {
        sim.faults().hostile();
        var server = new KvServer();
        Set<Value> executed = new HashSet<>();
        Host db = boot(
                sim,
                pipeline -> pipeline.add(ValueDecoder.SERVER).handle((channel, request) -> {
                    assertThat(request.equals(Value.command("PING")) || executed.add(request))
                            .as("%s is new", request)
                            .isTrue();
                    server.onMessage(channel, request);
                }));
        KvClient client = open(sim, sim.random().nextInt(1, 4));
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
                assertThat(calls.get(i).cause()).isInstanceOf(ClientException.class);
            }
        }

        // One call for each connection finds out that it is dead, and the next must get through.
        sim.faults().none();
        sim.heal(db, sim.host("app"));
        db.restart();
        for (int probe = 0; probe < 3; probe++) {
            var _ = client.call("ECHO", "probe " + probe);
            sim.runFor(TIMEOUT.multipliedBy(4));
        }
        assertThat(client.call("ECHO", "recovered").sync()).isEqualTo(Value.bulk("recovered"));
    }

    @SimulationTest(seeds = 5)
    void noCommandGoesToAServerThatIsStillLoading(Simulation sim) throws Exception {
        var server = new KvServer();
        boot(
                sim,
                pipeline -> pipeline.add(ValueDecoder.SERVER).handle((channel, request) -> {
                    if (sim.elapsed().toSeconds() < 1) {
                        channel.write(new Value.Failure("LOADING Redis is loading the dataset in memory"));
                    } else {
                        server.onMessage(channel, request);
                    }
                }));
        assertThat(open(sim, 1).call("INCR", "n").sync()).isEqualTo(new Value.Int(1));
    }

    @SimulationTest(seeds = 5)
    void aSilentServerIsLeftAndACallThatTimedOutUnsentStaysUnsent(Simulation sim) throws Exception {
        Host db = boot(sim, new KvServer()::serve);
        KvClient client = open(sim, 1);
        assertThat(client.call("INCR", "n").sync()).isEqualTo(new Value.Int(1));
        sim.partition(db, sim.host("app"));
        LoopFuture<Value> sent = client.call("PING");
        sim.runFor(TIMEOUT.plusSeconds(1));
        LoopFuture<Value> unsent = client.call("INCR", "n");
        sim.runFor(TIMEOUT.plusSeconds(1));
        assertThat(sent.cause()).isNotNull();
        assertThat(unsent.cause()).hasMessageContaining("nothing was sent");
        sim.heal(db, sim.host("app"));
        sim.runFor(TIMEOUT.multipliedBy(2));
        assertThat(client.call("INCR", "n").sync()).isEqualTo(new Value.Int(2));
    }

    @SimulationTest(seeds = 5)
    void closingWaitsForTheCallsThatWereMade(Simulation sim) {
        boot(sim, new KvServer()::serve);
        KvClient client = open(sim, 1);
        LoopFuture<Value> made = client.call("INCR", "n");
        client.close();
        assertThat(made.resultNow()).isEqualTo(new Value.Int(1));
        assertThatThrownBy(client.call("PING")::sync).hasMessageContaining("closed");
    }
}
