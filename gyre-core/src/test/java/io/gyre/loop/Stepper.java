package io.gyre.loop;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Loops;
import io.gyre.loop.internal.Simulator;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** A group whose loops the test steps itself, on a clock that moves only when told. */
final class Stepper implements Simulator {
    final FakeNetwork network = new FakeNetwork();
    final Queue<Runnable> blockingCalls = new ArrayDeque<>();
    final List<LoopCore> cores = new ArrayList<>();
    final EventLoopGroup group;
    final EventLoop loop;
    final LoopCore core;

    // Near the end of the range, so that the clock wraps in a long test, but between deadlines: the end means none.
    long now = Long.MAX_VALUE - 1_499_999_993L;
    int clockReads;
    int arrivals;

    private final Thread owner = Thread.currentThread();

    Stepper() {
        this(builder -> builder);
    }

    Stepper(UnaryOperator<EventLoopGroup.Builder> settings) {
        Resolver none = host -> CompletableFuture.failedFuture(new UnknownHostException(host));
        group = Loops.simulated(settings.apply(EventLoopGroup.builder().threads(1)), network, none, this);
        group.forEach(each -> cores.add(LoopCore.of(each)));
        core = cores.getFirst();
        loop = core.loop();
    }

    /** Runs code on the first loop, and whatever that sets off. */
    void onLoop(Runnable code) {
        LoopFuture<?> ran = loop.submit(code);
        settle();
        ran.resultNow();
    }

    /** Steps until no loop has work at the present time. */
    void settle() {
        advance(Duration.ZERO);
    }

    void advance(Duration time) {
        runUntil(() -> false, time.toNanos(), "time");
    }

    @Override
    public boolean runUntil(BooleanSupplier done, long timeoutNanos, Object awaited) {
        long left = timeoutNanos;
        while (!done.getAsBoolean()) {
            long wait = Long.MAX_VALUE;
            for (int i = 0; i < cores.size(); i++) {
                long delay = delay(i);
                if (delay == 0) {
                    cores.get(i).step();
                }
                wait = Math.min(wait, delay);
            }
            if (wait == Long.MAX_VALUE && timeoutNanos == Long.MAX_VALUE) {
                throw new AssertionError("stuck waiting for " + awaited);
            }
            now += Math.min(wait, left);
            if (wait > left) {
                return false;
            }
            left -= wait;
        }
        return true;
    }

    private long delay(int index) {
        LoopCore each = cores.get(index);
        if (!each.loop().isTerminated() && !network.drivers.get(index).events.isEmpty()) {
            return 0;
        }
        long deadline = each.nextDeadline();
        return deadline == LoopCore.NO_DEADLINE ? Long.MAX_VALUE : deadline - now;
    }

    @Override
    public long nanoTime() {
        clockReads++;
        return now;
    }

    @Override
    public RandomGenerator newRandom() {
        return new SplittableRandom(7);
    }

    @Override
    public void runBlocking(Runnable call) {
        blockingCalls.add(call);
    }

    @Override
    public Runnable runOffLoop(Runnable task, long delayNanos) {
        throw new UnsupportedOperationException("a stepper keeps no time for a group that has ended");
    }

    @Override
    public void workArrived(LoopCore target) {
        arrivals++;
    }

    @Override
    public void checkThread() {
        if (Thread.currentThread() != owner) {
            throw new IllegalStateException("foreign thread");
        }
    }
}
