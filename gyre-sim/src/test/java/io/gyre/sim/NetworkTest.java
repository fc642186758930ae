package io.gyre.sim;

import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.LoopFuture;
import io.gyre.transport.TransportOptions;
import java.io.EOFException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class NetworkTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private final Lines client = new Lines();
    private Simulation simulation;
    private Host app;
    private Host db;

    @BeforeEach
    void createHosts(Simulation given) {
        simulation = given;
        app = simulation.host("app");
        db = simulation.host("db");
    }

    private Channel<String> connectToEcho() throws Exception {
        Lines.echo(db.group());
        return client.connect(app, "db").sync();
    }

    private Duration timeOfEcho(String line) {
        Duration start = simulation.elapsed();
        client.channel.write(line);
        client.await(simulation, client.received.size() + 1);
        return simulation.elapsed().minus(start);
    }

    @SimulationTest(seeds = 20)
    void hostsFindEachOtherByNameAndKnowTheirAddresses() throws Exception {
        Lines server = new Lines();
        Lines.serve(db.group(), server);
        Channel<String> channel = client.connect(app, "DB").sync();
        channel.write("hello");
        server.await(simulation, 1);
        assertThat(channel.remoteAddress()).isEqualTo(new InetSocketAddress(db.address(), Lines.PORT));
        assertThat(server.channel.localAddress()).isEqualTo(channel.remoteAddress());
        assertThat(server.channel.remoteAddress()).isEqualTo(channel.localAddress());
        assertThatThrownBy(client.connect(app, "nobody")::sync).isInstanceOf(UnknownHostException.class);
        assertThatThrownBy(client.connect(app, "localhost")::sync).isInstanceOf(ConnectException.class);
    }

    @SimulationTest(seeds = 20)
    void aNameWithSeveralHostsFailsOverToTheNext() throws Exception {
        Host spare = simulation.host("spare");
        Lines.echo(spare.group());
        simulation.alias("service", db, spare);
        db.crash();
        assertThat(client.connect(app, "service").sync().remoteAddress())
                .isEqualTo(new InetSocketAddress(spare.address(), Lines.PORT));
    }

    @SimulationTest(seeds = 5)
    void aPortIsTakenUntilItsServerCloses() throws Exception {
        var server = Lines.echo(db.group());
        Lines.echo(app.group());
        assertThatThrownBy(() -> Lines.echo(db.group())).isInstanceOf(BindException.class);
        server.close().sync();
        assertThat(Lines.echo(db.group()).port()).isEqualTo(Lines.PORT);
    }

    @SimulationTest(seeds = 5)
    void latencyJitterAndBandwidthTakeTheirTime() throws Exception {
        simulation.faults().none().latency(Duration.ofMillis(40), Duration.ZERO);
        connectToEcho();
        assertThat(timeOfEcho("ping")).hasMillis(80);
        simulation.faults().latency(Duration.ofMillis(40), Duration.ofMillis(10));
        assertThat(IntStream.range(0, 10).mapToObj(_ -> timeOfEcho("ping")))
                .doesNotHaveDuplicates()
                .allSatisfy(time -> assertThat(time).isBetween(Duration.ofMillis(80), Duration.ofMillis(100)));
        simulation.faults().latency(Duration.ZERO, Duration.ZERO).bandwidth(10_000);
        assertThat(timeOfEcho("x".repeat(49_999))).hasSeconds(10);
    }

    @SimulationTest(seeds = 5)
    void aPeerThatDoesNotReadFillsTheSocketBuffers() throws Exception {
        simulation.faults().socketBuffers(1000);
        Lines server = new Lines();
        Lines.serve(db.group(), server);
        Channel<String> channel = client.connect(app, "db").sync();
        simulation.runUntil("the accept", () -> server.channel != null);
        server.channel.pause();
        simulation.runFor(MINUTE);
        LoopFuture<?> sent = channel.writeAndFlush("x".repeat(9999));
        simulation.runFor(MINUTE);
        assertThat(channel.queuedBytes()).isBetween(8000L, 8400L);
        server.channel.resume();
        sent.sync();
        server.await(simulation, 1);
    }

    @SimulationTest(seeds = 5)
    void connectsAreRefusedOrDroppedAtTheirRates() throws Exception {
        Lines.echo(db.group());
        simulation.faults().refusedConnects(1);
        assertThatThrownBy(client.connect(app, "db")::sync)
                .isInstanceOf(ConnectException.class)
                .hasMessage("connect to db:7 failed: Connection refused");
        simulation.faults().refusedConnects(0).droppedConnects(1);
        assertThatThrownBy(client.connect(app, "db")::sync).isInstanceOf(SocketTimeoutException.class);
        Bootstrap patient = new Bootstrap().group(app.group()).connectTimeout(Duration.ofHours(1));
        assertThatThrownBy(client.connect(patient, "db")::sync).hasMessageEndingWith("Connection timed out");
    }

    @SimulationTest(seeds = 20)
    void aResetReachesBothEnds() throws Exception {
        Lines server = new Lines();
        Lines.serve(db.group(), server);
        client.connect(app, "db").sync().write("first");
        server.await(simulation, 1);
        if (simulation.seed() % 2 == 0) {
            simulation.resetConnections(db, app);
        } else {
            simulation.faults().resets(1);
            client.channel.write("lost");
        }
        assertThat(client.awaitClose(simulation)).isInstanceOf(SocketException.class);
        assertThat(server.awaitClose(simulation)).hasMessageContaining("Connection reset");
        assertThat(server.received).containsExactly("first");
    }

    @SimulationTest(seeds = 20)
    void aPartitionHoldsBytesBackUntilItHeals() throws Exception {
        Channel<String> channel = connectToEcho();
        simulation.partition(app, db);
        List<String> lines = IntStream.range(0, 1000).mapToObj(i -> "line " + i).toList();
        lines.forEach(channel::write);
        LoopFuture<?> second = new Lines().connect(app, "db");
        simulation.runFor(Duration.ofSeconds(10));
        assertThat(client.received).isEmpty();
        assertThat(second.isDone()).isFalse();
        simulation.heal(db, app);
        client.await(simulation, lines.size());
        assertThat(client.received).isEqualTo(lines);
        second.sync();
    }

    @SimulationTest(seeds = 20)
    void aOneWayPartitionLetsTheOtherWayThrough() throws Exception {
        Lines server = new Lines();
        Lines.serve(db.group(), server);
        client.connect(app, "db").sync().write("before");
        server.await(simulation, 1);
        simulation.partitionOneWay(db, app);
        client.channel.write("up");
        server.channel.write("down");
        simulation.runFor(MINUTE);
        assertThat(server.received).containsExactly("before", "up");
        assertThat(client.received).isEmpty();
        simulation.heal(app, db);
        client.await(simulation, 1);
    }

    @SimulationTest(seeds = 6)
    void aSenderGivesUpOnALongPartition() throws Exception {
        Lines.echo(db.group());
        boolean impatient = simulation.seed() % 2 == 0;
        var bootstrap =
                new Bootstrap().group(app.group()).option(TransportOptions.TCP_USER_TIMEOUT, impatient ? 60_000 : 0);
        Channel<String> channel = client.connect(bootstrap, "db").sync();
        simulation.partition(app, db);
        channel.write("anyone?");
        assertThat(client.awaitClose(simulation)).hasMessageEndingWith("Connection timed out");
        assertThat(simulation.elapsed()).hasMinutes(impatient ? 1 : 15);
    }

    @SimulationTest(seeds = 5)
    void keepAliveFindsADeadPeerAndLeavesALiveOneAlone() throws Exception {
        Lines.echo(db.group());
        client.connect(new Bootstrap().group(app.group()).option(SO_KEEPALIVE, true), "db")
                .sync();
        simulation.runFor(Duration.ofHours(5));
        assertThat(client.closed).isFalse();
        db.crash();
        assertThat(client.awaitClose(simulation)).hasMessageEndingWith("Connection timed out");
        assertThat(simulation.elapsed()).hasMinutes(6 * 60 + 11);
    }

    @SimulationTest(seeds = 20)
    void aCrashIsSilentAndARestartResetsOldConnectionsAndRunsTheProgramAgain() throws Exception {
        AtomicInteger starts = new AtomicInteger();
        db.boot(group -> {
            int start = starts.incrementAndGet();
            Lines.serve(group, (channel, _) -> channel.write("start " + start));
        });
        client.connect(app, "db").sync();
        LoopFuture<?> work = db.group().next().blocking(() -> "never");
        db.crash();
        assertThat(work.cause()).hasMessage("db crashed");
        assertThatIllegalStateException().isThrownBy(db::group).withMessageContaining("restart");
        client.channel.write("hello");
        simulation.runFor(MINUTE);
        assertThat(client.closed).isFalse();

        db.restart();
        assertThat(client.awaitClose(simulation)).hasMessageContaining("Connection reset");
        client.connect(app, "db").sync().write("hello");
        client.await(simulation, 1);
        assertThat(client.received).containsExactly("start 2");
    }

    @SimulationTest(seeds = 5)
    void randomOutagesComeAndGoAndCrashOnlyHostsThatCanRestart() {
        AtomicInteger starts = new AtomicInteger();
        db.boot(group -> {
            Lines.echo(group);
            starts.incrementAndGet();
        });
        simulation.faults().crashes(MINUTE, MINUTE).partitions(MINUTE, MINUTE);
        simulation.runFor(Duration.ofHours(1));
        simulation.faults().harmless();
        simulation.runFor(MINUTE.multipliedBy(2));
        assertThat(starts).hasValueBetween(20, 70);
        assertThat(db.isUp()).isTrue();
        assertThat(simulation.trace())
                .anyMatch(line -> line.contains("cuts the path"))
                .noneMatch(line -> line.matches(".*app +crashes"));
        client.connect(app, "db").addListener(connected -> connected.resultNow().write("healed"));
        client.await(simulation, 1);
    }

    @SimulationTest(seeds = 5)
    void aUnixPathBelongsToOneHost() throws Exception {
        var path = UnixDomainSocketAddress.of("/run/echo.sock");
        new ServerBootstrap()
                .group(db.group())
                .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write))
                .bind(path)
                .sync();
        assertThatThrownBy(connect(app, path)::sync).isInstanceOf(ConnectException.class);
        connect(db, path).sync().write("local");
        client.await(simulation, 1);
        assertThat(client.received).containsExactly("local");
    }

    private LoopFuture<Channel<String>> connect(Host from, UnixDomainSocketAddress path) {
        return new Bootstrap()
                .group(from.group())
                .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle(client))
                .connect(path);
    }

    @SimulationTest(seeds = 5)
    void aFileRegionIsSentInItsPlaceAndAShortFileIsAnError(@TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("text"), "skipped\nsent\nleft\n");
        Channel<String> channel = connectToEcho();
        channel.write("before");
        channel.sendFile(file, 8, 5).sync();
        channel.write("after");
        client.await(simulation, 3);
        assertThat(client.received).containsExactly("before", "sent", "after");
        assertThatThrownBy(channel.sendFile(file, 8, 100)::sync).isInstanceOf(EOFException.class);
    }

    @SimulationTest(seeds = 1)
    void optionsAreKeptAndOneThatDoesNotApplyIsNamed() throws Exception {
        Channel<String> channel = connectToEcho();
        assertThat(channel.loop()
                        .submit(() -> channel.getOption(StandardSocketOptions.TCP_NODELAY))
                        .sync())
                .isTrue();
        var broadcasting = new Bootstrap().group(app.group()).option(StandardSocketOptions.SO_BROADCAST, true);
        assertThatThrownBy(client.connect(broadcasting, "db")::sync)
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContainingAll("simulated", "SO_BROADCAST");
    }
}
