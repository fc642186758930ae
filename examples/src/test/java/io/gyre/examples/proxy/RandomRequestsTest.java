package io.gyre.examples.proxy;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.ServerBootstrap;
import io.gyre.client.PoolSettings;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpLimits;
import io.gyre.http.HttpServer;
import io.gyre.http.HttpService;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.LoopStats;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.Trust;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Random requests from a client, through the proxy in most runs, to a server. Two runs in three have faults. */
class RandomRequestsTest {
    private static final Identity IDENTITY = Identity.selfSigned("proxy", "server");

    /** The failures that the plans ask for are logged, and would drown the output. */
    private static final Logger LOG = Logger.getLogger("io.gyre");

    @BeforeAll
    static void silence() {
        LOG.setLevel(Level.OFF);
    }

    @AfterAll
    static void speak() {
        LOG.setLevel(null);
    }

    @SimulationTest(seeds = 200)
    void noByteIsLostRepeatedOrCrossedAndNothingIsLeft(Simulation sim) throws Exception {
        new Run(sim).run();
    }

    private static final class Run {
        private final Simulation sim;
        private final RandomGenerator random;
        private final boolean hasFaults;
        private final boolean hasProxy;
        private final boolean hasTls;
        private final List<Plan> plans;
        private final PlannedService service;
        private final List<HttpClient> clients = new ArrayList<>();
        private final List<EventLoopGroup> groups = new ArrayList<>();

        Run(Simulation sim) {
            this.sim = sim;
            random = sim.random();
            hasFaults = random.nextInt(3) > 0;
            hasProxy = random.nextInt(5) > 0;
            hasTls = random.nextInt(25) == 0;
            plans = IntStream.range(0, 1 + random.nextInt(16))
                    .mapToObj(id -> Plan.draw(id, random))
                    .toList();
            service = new PlannedService(plans, hasProxy);
        }

        void run() throws Exception {
            sim.failOnExceptions(IOException.class);
            sim.host("server").boot(group -> {
                // A crash has cancelled the timers that the last process's work was waiting for.
                service.owed().clear();
                serve(group, service);
            });
            if (hasProxy) {
                sim.host("proxy").boot(group -> serve(group, new ReverseProxy(newClient(group, "server"))));
            }
            EventLoopGroup app = sim.host("app").group();
            groups.add(app);
            HttpClient client = newClient(app, hasProxy ? "proxy" : "server");
            int span = 1 + random.nextInt(random.nextBoolean() ? 500 : 8_000);
            if (hasFaults) {
                startFaults(span);
            }
            List<PlannedCall> calls = plans.stream()
                    .map(plan -> new PlannedCall(plan, app.next()))
                    .toList();
            for (PlannedCall call : calls) {
                if (random.nextBoolean()) {
                    sim.schedule(() -> call.start(client), ofMillis(random.nextInt(span)));
                } else {
                    var _ = call.loop().schedule(() -> call.start(client), ofMillis(random.nextInt(span)));
                }
            }
            sim.runUntil("every call's end", () -> calls.stream().allMatch(PlannedCall::isOver));
            settle();
            for (PlannedCall call : calls) {
                call.checkSafety(service, hasProxy ? 2 : 1);
                if (!hasFaults) {
                    call.checkSuccess(service);
                }
            }
        }

        private void serve(EventLoopGroup group, HttpService served) throws Exception {
            groups.add(group);
            HttpServer http = HttpServer.of(served).withLimits(limits());
            TlsServer tls = hasTls ? TlsServer.of(IDENTITY) : null;
            new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline -> http.serve(tls == null ? pipeline : pipeline.add(tls.newStage())))
                    .bind(8000)
                    .sync();
        }

        private HttpClient newClient(EventLoopGroup group, String host) {
            HttpClient.Builder builder = HttpClient.builder(group)
                    .pool(PoolSettings.of(1 + random.nextInt(4)))
                    .limits(limits())
                    .timeout(patience());
            if (hasTls) {
                builder.tls(TlsClient.of(Trust.of(IDENTITY.chain())));
            }
            clients.add(builder.build((hasTls ? "https://" : "http://") + host + ":8000"));
            return clients.getLast();
        }

        /** A short idle timeout closes connections just as they are reused. */
        private HttpLimits limits() {
            return HttpLimits.DEFAULT
                    .withIdleTimeout(
                            hasFaults && random.nextBoolean()
                                    ? ofMillis(1 + random.nextInt(500))
                                    : Duration.ofMinutes(15))
                    .withBodyTimeout(patience())
                    .withWriteTimeout(patience());
        }

        private Duration patience() {
            return hasFaults
                    ? ofMillis(1 + random.nextInt(random.nextInt(8) == 0 ? 500 : 60_000))
                    : Duration.ofMinutes(10);
        }

        private void startFaults(int span) {
            sim.faults().hostile();
            for (int i = random.nextInt(4); i > 0; i--) {
                Host victim = sim.host(hasProxy && random.nextBoolean() ? "proxy" : "server");
                Host peer = sim.host(hasProxy && victim.name().equals("server") ? "proxy" : "app");
                int kind = random.nextInt(8);
                sim.schedule(() -> strike(kind, victim, peer), ofMillis(random.nextInt(span + 500)));
            }
        }

        private void strike(int kind, Host victim, Host peer) {
            if (!victim.isUp() || !peer.isUp()) {
                return;
            }
            switch (kind) {
                case 0 -> {
                    var _ = victim.group().shutdownGracefully();
                }
                case 1, 2 -> {
                    victim.crash();
                    victim.restart();
                }
                case 3 -> victim.stall(ofMillis(random.nextInt(5_000)));
                case 4 -> peer.stall(ofMillis(random.nextInt(5_000)));
                default -> sim.resetConnections(victim, peer);
            }
        }

        /** Once the faults have stopped, every lease, connection, timer and buffer must go without being forced to. */
        private void settle() {
            sim.faults().none();
            sim.runFor(Duration.ofHours(1));
            assertThat(service.owed()).as("the server's bodies").allMatch(LoopFuture::isDone);
            for (EventLoopGroup group : groups) {
                for (EventLoop loop : group) {
                    LoopStats stats = loop.stats();
                    assertThat(List.of((long) stats.channels(), (long) stats.pendingTimers(), stats.usedBytes()))
                            .as("the channels, timers and memory of %s", loop)
                            .containsOnly(0L);
                }
            }
            var closing = clients.stream()
                    .map(client -> client.shutdownGracefully(Duration.ofHours(1)))
                    .toList();
            sim.runFor(ofSeconds(1));
            assertThat(closing).as("pools with every lease returned").allMatch(LoopFuture::isDone);
        }
    }
}
