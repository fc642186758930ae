package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.Channels;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.BeforeEach;

/** Pipes, groups, offloading and TLS, on a simulated network. */
class ServicesTest {
    private static final TestAuthority AUTHORITY = new TestAuthority();
    private static final List<String> LINES =
            IntStream.range(0, 100).mapToObj(i -> i + "x".repeat(10_000)).toList();

    private final Lines client = new Lines();
    private Simulation simulation;
    private Host app;
    private Host db;

    @BeforeEach
    void createHosts(Simulation given) {
        simulation = given;
        simulation.faults().socketBuffers(32 * 1024);
        app = simulation.host("app");
        db = simulation.host("db");
    }

    private void expectEchoAfterHalfClose(Channel<String> channel) {
        LINES.forEach(channel::write);
        channel.shutdownOutput();
        assertThat(client.awaitClose(simulation)).isNull();
        assertThat(client.received).isEqualTo(LINES);
    }

    @SimulationTest(seeds = 10)
    void aPipeHoldsLittleForAStalledReaderAndPassesOnAHalfClose() throws Exception {
        Lines.echo(db.group());
        Host proxy = simulation.host("proxy");
        var accepted = proxy.group().next().<Channel<Buffer>>newPromise();
        new ServerBootstrap()
                .group(proxy.group())
                .childPipeline(pipeline -> {
                    accepted.succeed(Channels.parked().build(pipeline));
                    return accepted.resultNow();
                })
                .bind(Lines.PORT)
                .sync();
        Channel<String> channel = client.connect(app, "proxy").sync();
        channel.pause();
        var upstream = new Bootstrap().group(proxy.group()).pipeline(Channels.parked());
        LoopFuture<?> piped = Channels.pipe(
                accepted.sync(), upstream.connect("db", Lines.PORT).sync());
        simulation.schedule(
                () -> {
                    assertThat(accepted.resultNow().queuedBytes()).isBetween(256 * 1024L, 384 * 1024L);
                    channel.resume();
                },
                Duration.ofSeconds(20));
        expectEchoAfterHalfClose(channel);
        piped.sync();
    }

    @SimulationTest(seeds = 10)
    void aBroadcastDropsAMemberBehindAPartitionAndReachesTheRest() throws Exception {
        var group = new ChannelGroup<String>(ChannelGroup.SlowPolicy.close());
        List<Channel<String>> members = new ArrayList<>();
        Lines.serve(db.group(), (channel, _) -> {
            members.add(channel);
            group.add(channel);
        });
        new Lines().connect(simulation.host("far"), "db").sync().write("join");
        simulation.runUntil("the first member", () -> group.size() == 1);
        client.connect(app, "db").sync().write("join");
        simulation.runUntil("the second member", () -> group.size() == 2);
        simulation.partition(db, simulation.host("far"));
        for (String line : LINES) {
            group.broadcast(line);
            client.await(simulation, client.received.size() + 1);
        }
        assertThat(client.received).isEqualTo(LINES);
        assertThat(members.getFirst().closeFuture().cause()).isInstanceOf(LimitExceededException.class);
        assertThat(group.broadcast("last").join()).isOne();
        group.close().join();
        assertThat(client.awaitClose(simulation)).isNull();
    }

    @SimulationTest(seeds = 10)
    void anOffloadedHandlerTakesVirtualTimeAndRepliesInOrderBeforeTheClose() throws Exception {
        simulation.faults().blockingTime(Duration.ofSeconds(1), Duration.ofSeconds(2));
        Lines.serve(db.group(), Channels.offload((channel, line) -> {
            assertThat(EventLoop.current()).isNull();
            channel.write(line);
        }));
        expectEchoAfterHalfClose(client.connect(app, "db").sync());
        assertThat(simulation.elapsed()).isGreaterThan(Duration.ofSeconds(LINES.size()));
    }

    private Channel<String> connectWithTls(String certifiedName) throws Exception {
        TlsServer server = TlsServer.of(AUTHORITY.issue(certifiedName).identity());
        new ServerBootstrap()
                .group(db.group())
                .childPipeline(pipeline ->
                        pipeline.add(server.newStage()).add(Codecs.lines()).handle(Channel::write))
                .bind(Lines.PORT)
                .sync();
        TlsClient tls = TlsClient.of(AUTHORITY.trust());
        return new Bootstrap()
                .group(app.group())
                .pipeline(pipeline -> pipeline.add(tls.newStage("db", Lines.PORT))
                        .add(Codecs.lines())
                        .handle(client))
                .connect("db", Lines.PORT)
                .sync();
    }

    @SimulationTest(seeds = 3)
    void tlsCarriesWritesMadeBeforeItsHandshake() throws Exception {
        expectEchoAfterHalfClose(connectWithTls("db"));
    }

    @SimulationTest(seeds = 3)
    void tlsChecksTheSimulatedHostsName() throws Exception {
        assertThatThrownBy(Tls.handshake(connectWithTls("other"))::sync).isInstanceOf(SSLHandshakeException.class);
    }

    @SimulationTest(seeds = 3)
    void aTlsHandshakeTimesOutInAPartition() throws Exception {
        Channel<String> channel = connectWithTls("db");
        simulation.partition(app, db);
        assertThatThrownBy(Tls.handshake(channel)::sync).hasMessageContaining("handshakeTimeout");
    }
}
