package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Loops;
import io.gyre.loop.internal.Simulator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** A host from one start to its crash: all that its groups take for an operating system. */
final class Machine implements Network, Simulator {
    private static final int SOCKETS_DESCRIBED = 20;

    final World world;
    final Host host;
    final Ports streamPorts;
    final Ports packetPorts;
    final Set<SimSocket<?>> sockets = new LinkedHashSet<>();
    final Set<TcpEnd> connections = new LinkedHashSet<>();

    private final List<LoopCore> loops = new ArrayList<>();

    /** Each loop's driver, by the loop's pool. */
    private final Map<SegmentPool, SimDriver> drivers = new HashMap<>();

    private final List<Runnable> afterStall = new ArrayList<>();
    private int groups;
    private int stalls;
    private boolean up = true;

    Machine(World world, Host host) {
        this.world = world;
        this.host = host;
        streamPorts = new Ports(host);
        packetPorts = new Ports(host);
    }

    EventLoopGroup newGroup(EventLoopGroup.Builder builder) {
        return newGroup(builder, this);
    }

    /** The network is this machine, or something that a test has put in front of it. */
    EventLoopGroup newGroup(EventLoopGroup.Builder builder, Network network) {
        builder.name(++groups == 1 ? host.name() : host.name() + "." + groups);
        EventLoopGroup group = Loops.simulated(builder, network, this::resolve, this);
        for (EventLoop loop : group) {
            LoopCore core = LoopCore.of(loop);
            driverOf(core).drive(core);
            loops.add(core);
        }
        return group;
    }

    private SimDriver driverOf(LoopCore loop) {
        return requireNonNull(drivers.get(loop.pool()));
    }

    private CompletionStage<List<InetAddress>> resolve(String name) {
        CompletableFuture<List<InetAddress>> answer = new CompletableFuture<>();
        world.clock.after(2 * world.network.latency(), () -> {
            List<InetAddress> found = world.network.lookUp(name);
            if (found.isEmpty()) {
                log("finds no host named " + name);
                answer.completeExceptionally(new UnknownHostException(name + ": no simulated host has this name"));
            } else {
                answer.complete(found);
            }
        });
        return answer;
    }

    boolean isUp() {
        return up;
    }

    /** Stops the process, and returns what lets it go on. Stalls may overlap. */
    Runnable stall() {
        if (stalls++ == 0) {
            log("stalls");
        }
        return this::endStall;
    }

    private void endStall() {
        if (--stalls == 0) {
            log("runs again");
            afterStall.forEach(action -> world.clock.after(0, () -> whenRunning(action)));
            afterStall.clear();
        }
    }

    boolean isStalled() {
        return stalls > 0;
    }

    /** Runs some of the process's work now, or after the stall, or never if the host crashes first. */
    void whenRunning(Runnable action) {
        if (isStalled()) {
            afterStall.add(action);
        } else if (up) {
            action.run();
        }
    }

    /** The network goes first, so that nothing that the dying loops do is seen outside. */
    void powerOff(String why) {
        if (up) {
            up = false;
            List.copyOf(connections).forEach(TcpEnd::vanish);
            IOException cause = new IOException(why);
            loops.forEach(loop -> loop.kill(cause));
        }
    }

    void resetConnectionsTo(Host other) {
        for (TcpEnd end : List.copyOf(connections)) {
            if (end.leadsTo(other)) {
                end.cut();
            }
        }
    }

    void log(String text) {
        if (up) {
            world.trace.add(host.name(), text);
        }
    }

    List<String> describe() {
        if (!up) {
            return List.of(host + " is down");
        }
        List<String> lines = new ArrayList<>();
        if (isStalled()) {
            lines.add(host + " is stalled");
        }
        sockets.stream().limit(SOCKETS_DESCRIBED).forEach(socket -> lines.add(host + " " + socket.describe()));
        if (sockets.size() > SOCKETS_DESCRIBED) {
            lines.add(host + " has " + (sockets.size() - SOCKETS_DESCRIBED) + " more sockets");
        }
        return lines;
    }

    @Override
    public String name() {
        return "simulated";
    }

    @Override
    public Driver newDriver(SegmentPool pool) {
        return drivers.computeIfAbsent(pool, _ -> new SimDriver(this, pool));
    }

    @Override
    public StreamSocket openStream(ProtocolFamily family) {
        return new SimStream(this, family);
    }

    @Override
    public ListeningSocket openListening(ProtocolFamily family) {
        return new SimListener(this, family);
    }

    @Override
    public PacketSocket openPacket(ProtocolFamily family) {
        return new SimPackets(this, family);
    }

    @Override
    public ProtocolFamily widestFamily() {
        return StandardProtocolFamily.INET6;
    }

    @Override
    public long nanoTime() {
        return world.clock.now();
    }

    @Override
    public RandomGenerator newRandom() {
        return world.loopSeeds.split();
    }

    @Override
    public void runBlocking(Runnable call) {
        checkThread();
        Faults faults = world.faults;
        long duration = faults.blockingLeast + world.dice.upTo(faults.blockingMost - faults.blockingLeast);
        Runnable logged = () -> {
            log("runs a blocking call");
            call.run();
        };
        world.clock.after(duration, () -> whenRunning(logged));
    }

    @Override
    public Runnable runOffLoop(Runnable task, long delayNanos) {
        return world.clock.after(delayNanos, task)::cancel;
    }

    @Override
    public void workArrived(LoopCore loop) {
        driverOf(loop).taskArrived();
    }

    /** A loop survives what its callbacks throw, but a test must not survive a failed assertion. */
    @Override
    public void reported(LoopCore loop, String what, Throwable cause) {
        world.trace.add(loop.name(), what + ": " + cause.getClass().getName());
        if (up && world.failsRun.test(cause)) {
            world.clock.fail(cause);
        }
    }

    @Override
    public void handlerFailed(Throwable cause) {
        if (up && world.strict && world.failsRun.test(cause)) {
            world.clock.fail(cause);
        }
    }

    @Override
    public void checkThread() {
        world.clock.checkThread();
    }

    @Override
    public boolean runUntil(BooleanSupplier done, long timeoutNanos, Object awaited) {
        return world.clock.runUntil(done, timeoutNanos, awaited);
    }
}
