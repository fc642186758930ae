package io.gyre.sim.self;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** What the runs of {@link SlowPeerTest} share: kernels that hold much and deliver little, drawn from the seed. */
final class SlowNetwork {
    /** How often a peer that keeps its pace reads and talks. It is well under the linger. */
    static final Duration TICK = Duration.ofMillis(500);

    /** Every timeout, the close's included. A peer's own read-ahead can hide up to five of its ticks. */
    static final Duration TIMEOUT = TICK.multipliedBy(10);

    static final Limits LIMITS = Limits.DEFAULT.withCloseTimeout(TIMEOUT);

    final Simulation simulation;
    final int receiveBuffer;
    final int sendBuffer;

    /** Whether the sockets, like NIO's, cannot tell what the kernel has delivered. */
    final boolean hidesDelivery;

    private final RandomGenerator random;
    private final Wrapping wrapping;
    private int ports;

    SlowNetwork(Simulation simulation, Wrapping wrapping) {
        this.simulation = simulation;
        this.wrapping = wrapping;
        random = simulation.random();
        receiveBuffer = 1024 << random.nextInt(4);
        sendBuffer = receiveBuffer << random.nextInt(7);
        hidesDelivery = chance(0.4);
        simulation.failOnExceptions();
        simulation.faults().socketBuffers(receiveBuffer).sendBuffers(sendBuffer);
        simulation.faults().hiddenDelivery(hidesDelivery ? 1 : 0);
        simulation.log("receive buffer " + receiveBuffer + ", send buffer " + sendBuffer
                + (hidesDelivery ? ", hidden delivery" : ""));
    }

    boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    int upTo(int most) {
        return 1 + random.nextInt(most);
    }

    Duration upTo(Duration most) {
        return Duration.ofNanos(random.nextLong(most.toNanos()));
    }

    /** Connects two hosts, either of which may be the one that accepts, and returns the ends in their order. */
    List<Channel<Buffer>> connect(
            Host a, Initializer<Buffer, Buffer, Buffer> onA, Host b, Initializer<Buffer, Buffer, Buffer> onB)
            throws Exception {
        return chance(0.5) ? dial(a, onA, b, onB) : dial(b, onB, a, onA).reversed();
    }

    private List<Channel<Buffer>> dial(
            Host from, Initializer<Buffer, Buffer, Buffer> client, Host to, Initializer<Buffer, Buffer, Buffer> server)
            throws Exception {
        List<Channel<Buffer>> accepted = new ArrayList<>();
        new ServerBootstrap()
                .group(to.group())
                .childLimits(LIMITS)
                .childPipeline(pipeline -> {
                    accepted.add(server.build(wrapping.wrap(pipeline, true)));
                    return accepted.getFirst();
                })
                .bind(++ports)
                .sync();
        Channel<Buffer> dialled = new Bootstrap()
                .group(from.group())
                .limits(LIMITS)
                .pipeline(pipeline -> client.build(wrapping.wrap(pipeline, false)))
                .connect(to.name(), ports)
                .sync();
        // Long enough for the accept and a handshake.
        simulation.runFor(Duration.ofSeconds(2));
        return List.of(dialled, accepted.getFirst());
    }

    /** Fails unless a channel closes within a time from now. */
    void awaitClose(String which, Channel<?> channel, Duration within) {
        Duration deadline = simulation.elapsed().plus(within);
        var closed = channel.closeFuture();
        simulation.schedule(() -> {}, within);
        simulation.runUntil(
                which + " to close",
                () -> closed.isDone() || simulation.elapsed().compareTo(deadline) >= 0);
        if (!closed.isDone()) {
            throw new AssertionError(which + " did not close within " + within);
        }
    }

    /** Fails if a host still has a channel, a timer or pooled memory. */
    void requireClean(Host host) {
        simulation.runFor(TICK);
        for (EventLoop loop : host.group()) {
            var stats = loop.stats();
            if (stats.channels() != 0 || stats.pendingTimers() != 0 || stats.usedBytes() != 0) {
                throw new AssertionError(loop + " still holds something: " + stats);
            }
        }
    }
}
