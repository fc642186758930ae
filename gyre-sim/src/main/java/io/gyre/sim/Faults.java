package io.gyre.sim;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import java.time.Duration;

/**
 * How unkind a simulation is. A run starts {@link #harmless()}. Each method takes effect at once and returns this
 * object, and a rate is a probability from 0 to 1. Within one host there is no loss and next to no delay. Only the
 * simulation's thread may use it.
 */
public final class Faults {
    private static final double MICROSECOND = 1e3;
    private static final double MILLISECOND = 1e6;
    private static final double SECOND = 1e9;

    long latency;
    long jitter;
    long bytesPerSecond;
    int sendBuffer;
    int receiveBuffer;
    long loopLag;
    long blockingLeast;
    long blockingMost;
    double shortReads;
    double shortWrites;
    double lateCompletions;
    double hiddenDelivery;
    double lossyResets;
    double resets;
    double refusedConnects;
    double droppedConnects;
    double datagramLoss;
    double datagramDuplication;
    double datagramReordering;

    private final World world;
    private final Dice dice;
    private final Outages partitions;
    private final Outages crashes;
    private final Outages stalls;

    Faults(World world, Dice dice) {
        this.world = world;
        this.dice = dice;
        partitions = new Outages(world, world.network::partitionAtRandom);
        crashes = new Outages(world, world.network::crashAtRandom);
        stalls = new Outages(world, world.network::stallAtRandom);
        harmless();
    }

    /** Turns every fault off. Latency and blocking calls take 1 ms, and socket buffers hold 256 KiB. */
    public Faults none() {
        latency(Duration.ofMillis(1), Duration.ZERO).bandwidth(Long.MAX_VALUE).socketBuffers(256 * 1024);
        loopLag(Duration.ZERO).blockingTime(Duration.ofMillis(1), Duration.ofMillis(1));
        shortReads(0).shortWrites(0).lateCompletions(0).hiddenDelivery(0);
        lossyResets(0).resets(0).refusedConnects(0).droppedConnects(0);
        datagramLoss(0).datagramDuplication(0).datagramReordering(0);
        stalls(Duration.ZERO, Duration.ZERO);
        return partitions(Duration.ZERO, Duration.ZERO).crashes(Duration.ZERO, Duration.ZERO);
    }

    /**
     * Draws from the seed all that changes timing and sizes, and turns off all that loses a connection or a datagram.
     */
    public Faults harmless() {
        none();
        latency = (long) dice.scale(20 * MICROSECOND, 50 * MILLISECOND);
        jitter = (long) sometimes(latency / 10.0, (double) latency);
        bytesPerSecond = (long) dice.scale(1e6, 1e10);
        socketBuffers((int) dice.scale(2 * 1024, 1024 * 1024));
        loopLag = (long) sometimes(MICROSECOND, MILLISECOND);
        blockingLeast = (long) dice.scale(10 * MICROSECOND, 10 * MILLISECOND);
        blockingMost = 10 * blockingLeast;
        shortReads = sometimes(0.02, 0.9);
        shortWrites = sometimes(0.02, 0.9);
        lateCompletions = sometimes(0.05, 1);
        hiddenDelivery = dice.chance(0.3) ? 1 : 0;
        lossyResets = sometimes(0.1, 1);
        return this;
    }

    /**
     * Draws every fault of the network from the seed, and crashes too. Each is off in some runs, so that no one of them
     * hides the others. It adds no {@link #stalls}, so timers stay punctual.
     */
    public Faults hostile() {
        harmless();
        resets = sometimes(0.001, 0.05);
        refusedConnects = sometimes(0.01, 0.3);
        droppedConnects = sometimes(0.01, 0.3);
        datagramLoss = sometimes(0.01, 0.3);
        datagramDuplication = sometimes(0.01, 0.3);
        datagramReordering = sometimes(0.01, 0.5);
        long partitionGap = (long) sometimes(100 * MILLISECOND, 60 * SECOND);
        partitions.set(partitionGap, partitionGap);
        long crashGap = (long) sometimes(SECOND, 120 * SECOND);
        crashes.set(crashGap, crashGap / 4);
        return this;
    }

    private double sometimes(double least, double most) {
        return dice.chance(0.3) ? 0 : dice.scale(least, most);
    }

    /** Sets the one-way delay between hosts, and the most that is added to it at random for each packet. */
    public Faults latency(Duration least, Duration jitter) {
        this.latency = nanos("latency", least);
        this.jitter = nanos("jitter", jitter);
        return changed();
    }

    /** Sets how fast each host can send to the others. */
    public Faults bandwidth(long bytesPerSecond) {
        Require.positive("bandwidth", bytesPerSecond);
        this.bytesPerSecond = bytesPerSecond;
        return changed();
    }

    /** Sets the send and receive buffers of new streams that have no {@code SO_SNDBUF} or {@code SO_RCVBUF}. */
    public Faults socketBuffers(int bytes) {
        Require.positive("a socket buffer", bytes);
        receiveBuffer = bytes;
        return sendBuffers(bytes);
    }

    /**
     * Like {@link #socketBuffers}, for the send buffer alone. Linux lets it grow to 4 MiB. A sender that has filled it
     * hears nothing until a third is free, which takes long if the peer reads slowly.
     */
    public Faults sendBuffers(int bytes) {
        Require.positive("a socket buffer", bytes);
        sendBuffer = bytes;
        return changed();
    }

    /** Sets how late a loop may be for its next turn, which varies the order in which loops run. */
    public Faults loopLag(Duration most) {
        loopLag = nanos("a loop's lag", most);
        return changed();
    }

    /** Sets how long a blocking call takes. */
    public Faults blockingTime(Duration least, Duration most) {
        if (nanos("a blocking call's time", least) > nanos("a blocking call's time", most)) {
            throw new IllegalArgumentException("the least time, " + least + ", is over the most, " + most);
        }
        blockingLeast = LoopCore.delayNanos(least);
        blockingMost = LoopCore.delayNanos(most);
        return changed();
    }

    /** Sets how often a read yields only part of what has arrived. */
    public Faults shortReads(double rate) {
        shortReads = rate(rate);
        return changed();
    }

    /** Sets how often a send takes only part of what would fit. */
    public Faults shortWrites(double rate) {
        shortWrites = rate(rate);
        return changed();
    }

    /** Sets how often, as on io_uring, a send finishes later, or data arrives after reading has stopped. */
    public Faults lateCompletions(double rate) {
        lateCompletions = rate(rate);
        return changed();
    }

    /**
     * Sets how often a new stream, as on NIO, cannot tell how much of its output the kernel has yet to deliver. Its
     * close and its timeouts then have less to go by.
     */
    public Faults hiddenDelivery(double rate) {
        hiddenDelivery = rate(rate);
        return changed();
    }

    /**
     * Sets how often a reset, whatever caused it, destroys the input that had arrived and was not yet read. Output that
     * was not yet sent is always lost.
     */
    public Faults lossyResets(double rate) {
        lossyResets = rate(rate);
        return changed();
    }

    /** Sets how often a TCP packet with data is lost and its connection reset, at both ends. */
    public Faults resets(double rate) {
        resets = rate(rate);
        return changed();
    }

    /** Sets how often a connect is refused though something listens. */
    public Faults refusedConnects(double rate) {
        refusedConnects = rate(rate);
        return changed();
    }

    /** Sets how often a connect gets no answer at all. */
    public Faults droppedConnects(double rate) {
        droppedConnects = rate(rate);
        return changed();
    }

    /** Sets how often a datagram is lost. */
    public Faults datagramLoss(double rate) {
        datagramLoss = rate(rate);
        return changed();
    }

    /** Sets how often a datagram arrives twice. */
    public Faults datagramDuplication(double rate) {
        datagramDuplication = rate(rate);
        return changed();
    }

    /** Sets how often a datagram is held back, so that later ones overtake it. */
    public Faults datagramReordering(double rate) {
        datagramReordering = rate(rate);
        return changed();
    }

    /**
     * Partitions two hosts at random, one way or both, and heals them again.
     *
     * @param gap the mean time from one partition's end to the next, or zero for none
     * @param longest the longest that one lasts
     */
    public Faults partitions(Duration gap, Duration longest) {
        changed().partitions.set(nanos("the gap", gap), nanos("a partition's length", longest));
        return this;
    }

    /**
     * Crashes a host at random, among those that have a {@linkplain Host#boot program}, and restarts it.
     *
     * @param gap the mean time from one restart to the next crash, or zero for none
     * @param longest the longest that a host stays down
     */
    public Faults crashes(Duration gap, Duration longest) {
        changed().crashes.set(nanos("the gap", gap), nanos("a crash's length", longest));
        return this;
    }

    /**
     * {@linkplain Host#stall Stalls} a host at random.
     *
     * @param gap the mean time from one stall's end to the next, or zero for none
     * @param longest the longest that one lasts
     */
    public Faults stalls(Duration gap, Duration longest) {
        changed().stalls.set(nanos("the gap", gap), nanos("a stall's length", longest));
        return this;
    }

    private Faults changed() {
        world.clock.checkThread();
        return this;
    }

    static long nanos(String what, Duration duration) {
        return LoopCore.delayNanos(Require.notNegative(what, duration));
    }

    private static double rate(double rate) {
        if (!(rate >= 0 && rate <= 1)) {
            throw new IllegalArgumentException("a rate must be from 0 to 1, not " + rate);
        }
        return rate;
    }
}
