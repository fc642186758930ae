package io.gyre.sim.self;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.LoopStats;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;

/** One seed's run: a few connections, a storm of random acts, an ending, and the books balanced. */
final class Scenario {
    private static final Duration PATIENT = Duration.ofHours(2);

    /** Longer than a linger and most timeouts that a party sets. */
    private static final Duration LONGEST_STALL = Duration.ofSeconds(3);

    final Script script;
    final List<Party> parties = new ArrayList<>();

    private final Simulation simulation;
    private final Wrapping wrapping;
    private final List<Host> hosts;
    private final List<EventLoopGroup> groups = new ArrayList<>();
    private final List<EventLoop> loops = new ArrayList<>();
    private final List<LoopFuture<?>> connects = new ArrayList<>();
    private final List<Server> servers = new ArrayList<>();
    private boolean shutDown;

    Scenario(Simulation simulation, Wrapping wrapping, boolean moves) {
        this.simulation = simulation;
        this.wrapping = wrapping;
        script = new Script(simulation, moves);
        hosts = List.of(simulation.host("client"), simulation.host("server"), simulation.host("relay"));
        for (Host host : hosts) {
            var builder = EventLoopGroup.builder().threads((moves ? 2 : 1) + script.random.nextInt(2));
            if (moves && script.chance(0.2)) {
                builder.shrinkAfter(script.moment());
            }
            if (script.rough && script.chance(0.1)) {
                builder.maxBufferBytes(script.random.nextLong(256 * 1024, 3 * 1024 * 1024));
            }
            groups.add(host.newGroup(builder.ioRatio(script.chance(0.2) ? 100 : 50)));
            groups.getLast().forEach(loops::add);
        }
    }

    void run() throws Exception {
        if (script.rough) {
            simulation.faults().hostile();
        }
        if (script.chance(0.2)) {
            simulation.faults().sendBuffers(4 << 20);
        }
        boolean stalls = script.chance(0.3);
        for (int port = script.random.nextInt(1, 4); port > 0; port--) {
            open(port);
        }
        if (script.chance(0.8)) {
            awaitConnects();
        }
        for (int left = script.part(150); left > 0; left--) {
            if (stalls && script.chance(0.05)) {
                stall();
            }
            step();
        }
        // The last tasks may yet shut a group down.
        simulation.runFor(Duration.ofMillis(10).plus(stalls ? LONGEST_STALL : Duration.ZERO));
        script.finish();
        awaitConnects();
        if (script.rough) {
            endRoughly();
        } else {
            endCalmly();
        }
        balance();
    }

    private void open(int port) throws Exception {
        Stream up = new Stream(script.random.nextInt());
        Stream down = new Stream(script.random.nextInt());
        Party client = new Party(script, "c" + port, down, up);
        Party server = new Party(script, "s" + port, up, down);
        parties.addAll(List.of(client, server));
        boolean unix = script.chance(0.1);
        SocketAddress address =
                unix ? UnixDomainSocketAddress.of("/" + port) : InetSocketAddress.createUnresolved("server", port);
        listen(groups.get(1), pipeline -> server.build(wrapping.wrap(pipeline, true)), address);
        if (!unix && script.chance(0.15)) {
            SocketAddress target = address;
            address = InetSocketAddress.createUnresolved("relay", port);
            listen(groups.get(2), pipeline -> relay(Channels.parked().build(pipeline), target, up), address);
        }
        connect(groups.get(unix ? 1 : 0), pipeline -> client.build(wrapping.wrap(pipeline, false)), address);
    }

    private Channel<Buffer> relay(Channel<Buffer> near, SocketAddress target, Stream up) {
        connect(groups.get(2), Channels.parked(), target).addListener(far -> {
            if (far.isSuccess()) {
                script.track("a pipe", Channels.pipe(near, far.resultNow()));
                Moves.wander(script, near);
                Moves.wander(script, far.resultNow());
            } else {
                up.neverRelayed = far.isCancelled();
                near.abort();
            }
        });
        return near;
    }

    private <W> void listen(EventLoopGroup group, Initializer<Buffer, Buffer, W> pipeline, SocketAddress address)
            throws Exception {
        var bootstrap = new ServerBootstrap()
                .group(group)
                .childMovable(script.moves)
                .childLimits(limits())
                .childPipeline(pipeline);
        servers.add(bootstrap.bind(address).sync());
        script.track("a server's end", servers.getLast().closeFuture());
    }

    private <W> LoopFuture<Channel<W>> connect(
            EventLoopGroup group, Initializer<Buffer, Buffer, W> pipeline, SocketAddress address) {
        var connected = new Bootstrap()
                .group(group)
                .movable(script.moves)
                .limits(limits())
                .pipeline(pipeline)
                .connect(address);
        connects.add(script.track("a connect", connected));
        if (script.rough && script.chance(0.05)) {
            script.soon(() -> connected.cancel(false));
        }
        return connected;
    }

    private Limits limits() {
        int low = script.part(64 * 1024);
        Limits limits =
                script.chance(0.5) ? Limits.DEFAULT : Limits.DEFAULT.withWaterMarks(low, low + script.part(low));
        if (!script.rough) {
            // A close that gives up on a slow peer may lose bytes, and says so.
            return limits.withCloseTimeout(PATIENT).withCloseLinger(PATIENT);
        }
        return script.chance(0.1) ? limits.withMaxQueuedBytes(300_000) : limits;
    }

    private void awaitConnects() {
        simulation.runUntil("the connects", () -> connects.stream().allMatch(LoopFuture::isDone));
    }

    /** One act, from the test's thread, from the channel's own loop or from any. */
    private void step() {
        Party party = script.any(parties);
        Runnable act = script.chance(0.01) ? this::upheaval : party::act;
        try {
            switch (party.channel == null ? 0 : script.random.nextInt(4)) {
                case 0 -> act.run();
                case 1 -> script.track("a task", script.any(loops).submit(() -> guarded(act)));
                default -> script.track("a task", party.channel.loop().submit(() -> guarded(act)));
            }
        } catch (RejectedExecutionException e) {
            assertThat(shutDown).as("a task is rejected only after a shutdown").isTrue();
        }
        if (script.chance(0.5)) {
            simulation.runFor(script.moment());
        }
    }

    private void stall() {
        Host host = script.any(hosts);
        if (host.isUp()) {
            host.stall(script.chance(0.2) ? LONGEST_STALL : script.moment());
        }
    }

    private void guarded(Runnable act) {
        try {
            act.run();
        } catch (RuntimeException | Error e) {
            script.fail(e);
        }
    }

    private void upheaval() {
        int index = script.random.nextInt(hosts.size());
        Host host = hosts.get(index);
        if (!script.rough) {
            // A relay that shuts down cuts its streams short, as it must.
            shutDown(groups.get(index % 2), PATIENT);
            return;
        }
        switch (script.random.nextInt(4)) {
            case 0 -> shutDown(groups.get(index % 2), script.moment());
            case 1 -> simulation.resetConnections(host, script.any(hosts));
            case 2 -> script.track("a server's close", script.any(servers).close());
            default -> {
                shutDown = true;
                host.crash();
                opened().stream()
                        .filter(party -> party.channel.loop().parent() == groups.get(index))
                        .forEach(Party::crashed);
                script.soon(host::restart);
            }
        }
    }

    private void shutDown(EventLoopGroup group, Duration timeout) {
        simulation.log("shuts down " + group);
        shutDown = true;
        script.track("a shutdown", group.shutdownGracefully(Duration.ZERO, timeout));
    }

    private List<Party> opened() {
        return parties.stream().filter(party -> party.channel != null).toList();
    }

    private void endCalmly() {
        if (!shutDown) {
            simulation.runUntil("every connection to be accepted", () -> opened().size() == parties.size());
            // With no close to push them, so that a lost wake-up shows as a run that is stuck.
            simulation.runUntil(
                    "the bytes to arrive, and the channels to be writable",
                    () -> parties.stream()
                            .allMatch(party -> party.closeCalled
                                    || party.closed
                                    || (party.in.due() - party.in.seen < Reader.LAZY_BYTES
                                            && (party.outputEnded || party.channel.isWritable()))));
        }
        endAll(Party::endOutput);
        for (Party party : opened()) {
            if (!party.leftEarly && opened().size() == parties.size()) {
                assertThat(party.in.seen).as("the bytes that reached " + party).isEqualTo(party.in.due());
            }
        }
    }

    private void endRoughly() {
        if (script.chance(0.3)) {
            shutDown = true;
            groups.subList(0, 2).forEach(EventLoopGroup::close);
        }
        endAll(Party::close);
    }

    private void endAll(Consumer<Party> ending) {
        // A connection may still be on its way to being accepted.
        for (int ended = -1; ended < opened().size(); simulation.runFor(Duration.ofSeconds(5))) {
            List<Party> present = opened();
            ended = present.size();
            present.forEach(ending);
            simulation.runUntil("every channel to close", () -> present.stream().allMatch(party -> party.closed));
        }
    }

    private void balance() {
        if (!script.rough) {
            for (EventLoop loop : loops) {
                assertThat(loop.stats().channels())
                        .as("the channels of " + loop)
                        .isZero();
                assertThat(loop.stats().usedBytes())
                        .as("the memory in use on " + loop)
                        .isZero();
                assertThat(loop.stats().pendingTimers())
                        .as("the timers of " + loop)
                        .isZero();
            }
            assertThat(loops.stream()
                            .map(EventLoop::stats)
                            .mapToLong(stats -> stats.movesOut() - stats.movesIn())
                            .sum())
                    .as("the channels that left a loop and reached none")
                    .isZero();
            assertThat(servers).allMatch(server -> server.connections() == 0);
        }
        groups.forEach(EventLoopGroup::close);
        simulation.runFor(Duration.ofSeconds(5));
        assertThat(script.unfinished()).isEmpty();
        for (Party party : opened()) {
            assertThat(party.closed).as(party + " closed").isTrue();
            assertThat(party.openStages)
                    .as("the stages of " + party + " that had no last callback")
                    .isZero();
            assertThat(party.channel.queuedBytes())
                    .as("the bytes queued by " + party)
                    .isZero();
        }
        for (EventLoop loop : loops) {
            LoopStats stats = loop.stats();
            assertThat(List.of(stats.usedBytes(), stats.cachedBytes(), (long) stats.channels()))
                    .as("the used and cached memory and the channels of " + loop)
                    .containsOnly(0L);
        }
    }
}
