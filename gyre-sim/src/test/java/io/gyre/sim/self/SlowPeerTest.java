package io.gyre.sim.self;

import static io.gyre.sim.self.SlowNetwork.TICK;
import static io.gyre.sim.self.SlowNetwork.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.gyre.sim.self.PacedPeer.Pace;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;

/**
 * Random runs in which the promises depend on time: a peer reads slowly, the kernel holds much of what was sent, and the
 * sender's process stands still. One seed in eight goes through TLS.
 */
class SlowPeerTest {
    private static final Duration LONGEST_STALL = TIMEOUT.multipliedBy(3);

    /** For round trips, and for the ticks that a peer takes to change its pace. */
    private static final Duration SLACK = Duration.ofSeconds(2);

    private final List<Timeout> expired = new ArrayList<>();
    private Simulation simulation;
    private SlowNetwork network;
    private Host near;
    private Host far;
    private boolean stalling;

    private void start() {
        network = new SlowNetwork(simulation, simulation.seed() % 8 == 0 ? Wrapping.tls() : Wrapping.NONE);
        near = simulation.host("near");
        far = simulation.host("far");
    }

    @BeforeEach
    void keep(Simulation given) {
        simulation = given;
    }

    /** The end under test, which discards its input, stays half open and notes its timeouts. */
    private Channel<Buffer> sender(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.handle(new Handler<>() {
            @Override
            public void onMessage(Channel<Buffer> channel, Buffer heartbeats) {
                heartbeats.clear();
            }

            @Override
            public void onEndOfInput(Channel<Buffer> channel) {}

            @Override
            public void onTimeout(Channel<Buffer> channel, Timeout timeout) {
                simulation.log("onTimeout " + timeout);
                expired.add(timeout);
            }
        });
    }

    /** Only the near host stalls, as a peer that stalled would not be keeping its pace. */
    private void startStalls() {
        stalling = network.chance(0.6);
        planStall();
    }

    private void planStall() {
        simulation.schedule(
                () -> {
                    if (stalling) {
                        Duration length = network.upTo(LONGEST_STALL);
                        near.stall(length);
                        simulation.schedule(this::planStall, length);
                    }
                },
                network.upTo(TIMEOUT.multipliedBy(2)));
    }

    private void endStalls() throws Exception {
        stalling = false;
        near.group().submit(() -> {}).sync();
    }

    private int downloadLength() {
        return network.upTo(Math.min(2 * network.sendBuffer, Stream.LONGEST / 4));
    }

    /** More than the two kernels and a paused peer hold between them. */
    private int overflowingLength() {
        return network.sendBuffer + 16 * network.receiveBuffer + 64 * 1024;
    }

    @SimulationTest(seeds = 120)
    void aCloseWaitsForASteadyReaderHoweverItTalks() throws Exception {
        start();
        // With nothing else to go by, a close cannot tell a peer that talks now and then from one that is done.
        boolean erratic = !network.hidesDelivery && network.chance(0.4);
        PacedPeer peer = new PacedPeer(network, erratic ? 0.1 : network.chance(0.7) ? 1 : 0);
        List<Channel<Buffer>> ends = network.connect(near, this::sender, far, peer::build);
        simulation.faults().lossyResets(0);
        if (network.chance(0.1)) {
            ends.getLast().shutdownOutput();
        }
        Throwable cause = download(ends.getFirst(), peer);
        if (network.hidesDelivery && cause != null) {
            assertThat(cause).isInstanceOf(SocketTimeoutException.class);
        } else {
            assertThat(cause).as("the cause of a close that made progress").isNull();
        }
        finishReading(ends.getLast(), peer);
        assertThat(cause != null || peer.hasEverything())
                .as("an orderly close delivered %d of %d bytes", peer.stream.taken, peer.stream.accepted)
                .isTrue();
    }

    @SimulationTest(seeds = 120)
    void aCloseThatLosesBytesHasACause() throws Exception {
        start();
        PacedPeer peer = new PacedPeer(network, network.chance(0.5) ? 1 : 0);
        List<Channel<Buffer>> ends = network.connect(near, this::sender, far, peer::build);
        boolean lossy = network.chance(0.3);
        simulation.faults().lossyResets(lossy ? 1 : 0);
        boolean resets = network.chance(0.5);
        simulation.schedule(
                () -> {
                    peer.setPace(Pace.STOPPED);
                    if (resets) {
                        simulation.resetConnections(near, far);
                    }
                },
                network.upTo(TIMEOUT.multipliedBy(3)));
        Throwable cause = download(ends.getFirst(), peer);

        // What had reached the peer's system is all that it gets, and it gets that after however long a pause.
        peer.setPace(Pace.STOPPED);
        simulation.resetConnections(near, far);
        simulation.runFor(TIMEOUT.multipliedBy(4));
        finishReading(ends.getLast(), peer);
        assertThat(cause != null || lossy || network.hidesDelivery || peer.hasEverything())
                .as("an orderly close delivered %d of %d bytes", peer.stream.taken, peer.stream.accepted)
                .isTrue();
    }

    /** Writes, closes sooner or later, and returns the cause of the close. */
    private Throwable download(Channel<Buffer> sender, PacedPeer peer) throws Exception {
        startStalls();
        peer.feed(sender, downloadLength());
        if (network.chance(0.5)) {
            simulation.runFor(network.upTo(TIMEOUT));
        }
        LoopFuture<?> closed = sender.close();
        simulation.runUntil("the close", closed::isDone);
        simulation.log("the close ends with " + closed.cause());
        endStalls();
        return closed.cause();
    }

    private void finishReading(Channel<Buffer> reader, PacedPeer peer) {
        peer.setPace(network.chance(0.5) ? Pace.FAST : Pace.STEADY);
        network.awaitClose("the peer", reader, Duration.ofHours(1));
        network.requireClean(near);
        network.requireClean(far);
    }

    @SimulationTest(seeds = 120)
    void aTimeoutSparesAPeerThatKeepsItsPaceAndFindsOneThatStops() throws Exception {
        start();
        boolean talks = network.chance(0.5);
        PacedPeer peer = new PacedPeer(network, talks ? 1 : 0);
        Channel<Buffer> sender =
                network.connect(near, this::sender, far, peer::build).getFirst();
        List<Timeout> watched = new ArrayList<>(List.of(Timeout.WRITE));
        if (talks) {
            watched.add(Timeout.READ);
        }
        if (talks || !network.hidesDelivery) {
            watched.add(Timeout.IDLE);
        }
        peer.feed(sender, downloadLength());
        watched.forEach(timeout -> sender.setTimeout(timeout, TIMEOUT));
        startStalls();
        simulation.runUntil("the download", () -> peer.hasEverything() || !expired.isEmpty());
        if (talks) {
            simulation.runFor(TIMEOUT.multipliedBy(4));
        }
        assertThat(expired).as("the timeouts of a peer that kept its pace").isEmpty();

        endStalls();
        peer.setPace(Pace.STOPPED);
        sender.setBackPressure(false);
        simulation.runFor(SLACK);
        peer.feed(sender, overflowingLength());
        // The kernel does not say when it last delivered, so progress may be dated as late as the look that finds it.
        simulation.runFor(TIMEOUT.multipliedBy(2).plus(SLACK));
        assertThat(expired).as("the timeouts of a peer that stopped").containsAll(watched);
    }

    @SimulationTest(seeds = 120)
    void aResetCrossesAPipeThatNobodyDrains() throws Exception {
        start();
        Host relay = simulation.host("relay");
        PacedPeer source = new PacedPeer(network, 0);
        PacedPeer sink = new PacedPeer(network, 0);
        List<Channel<Buffer>> first = network.connect(near, source::build, relay, Channels.parked());
        List<Channel<Buffer>> second = network.connect(relay, Channels.parked(), far, sink::build);
        // Low marks, so that little is needed to fill the pipe.
        for (Channel<Buffer> end : List.of(first.getLast(), second.getFirst())) {
            end.setLimits(end.limits().withWaterMarks(4096, 16 * 1024));
        }
        LoopFuture<?> pipe = Channels.pipe(first.getLast(), second.getFirst());
        source.setPace(Pace.STOPPED);
        sink.setPace(Pace.STOPPED);
        simulation.runFor(SLACK);
        sink.feed(first.getFirst(), network.chance(0.8) ? overflowingLength() + 128 * 1024 : downloadLength());
        if (network.chance(0.3)) {
            source.feed(second.getLast(), overflowingLength());
        }
        simulation.runFor(network.upTo(TIMEOUT.multipliedBy(6)));
        assertThat(pipe.isDone()).as("a pipe that is merely full has ended").isFalse();

        simulation.log("the source aborts");
        first.getFirst().abort();
        network.awaitClose("the far side of the pipe", second.getFirst(), TIMEOUT.plus(SLACK));
        simulation.runFor(TICK);
        assertThat(pipe.cause()).as("the cause of the pipe's end").isNotNull();
        finishReading(second.getLast(), sink);
        assertThat(second.getLast().closeFuture().cause())
                .as("the cause that tells the sink that its stream was cut")
                .isNotNull();
        network.requireClean(relay);
    }
}
