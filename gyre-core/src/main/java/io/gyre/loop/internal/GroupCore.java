package io.gyre.loop.internal;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.driver.Network;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import io.gyre.loop.Resolver;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the loops of one group share. Thread-safe. */
public final class GroupCore {
    private static final AtomicInteger GROUPS = new AtomicInteger();

    final Network network;
    final MemoryBudget budget;
    final @Nullable Simulator simulator;
    final @Nullable Watchdog watchdog;

    private final String name;
    private final Transport transport;
    private final @Nullable Resolver resolver;
    private final @Nullable Executor blockingExecutor;
    private final int maxBlockingCalls;
    private final int computeThreads;
    private final boolean rebalances;
    private final long shrinkAfterNanos;
    private final AtomicInteger unended = new AtomicInteger();
    private final AtomicReference<@Nullable BlockingCalls> blockingCalls = new AtomicReference<>();
    private final AtomicReference<@Nullable ComputeThreads> compute = new AtomicReference<>();
    private final Map<Class<?>, Object> shared = new ConcurrentHashMap<>();
    private @Nullable Promise<@Nullable Void> termination;
    private volatile List<EventLoop> serving = List.of();
    private volatile List<EventLoop> unparked = List.of();

    public GroupCore(Settings settings, Transport transport) {
        simulator = settings.simulator;
        if (settings.name != null) {
            name = settings.name;
        } else {
            // A count of groups would differ between two runs of a simulation in one JVM.
            name = simulator != null ? "gyre" : "gyre-".concat(Integer.toString(GROUPS.incrementAndGet()));
        }
        this.transport = transport;
        network = Networks.of(transport);
        budget = new MemoryBudget(settings.maxBufferBytes);
        resolver = settings.resolver;
        blockingExecutor = settings.blockingExecutor;
        maxBlockingCalls = settings.maxBlockingCalls;
        shrinkAfterNanos = settings.shrinkAfterNanos;
        rebalances = settings.threads > 1 && (settings.rebalance || shrinkAfterNanos > 0);
        int processors = simulator != null ? 1 : Runtime.getRuntime().availableProcessors();
        computeThreads = settings.computeThreads > 0 ? settings.computeThreads : Math.max(2, processors);
        watchdog = simulator == null && settings.watchdogNanos > 0 ? new Watchdog(name, settings.watchdogNanos) : null;
    }

    /** Completes the group, once all its loops are built. The promise succeeds when the last of them has ended. */
    public void open(List<EventLoop> loops, Promise<@Nullable Void> ended) {
        termination = ended;
        unended.set(loops.size());
        serving = loops;
        unparked = loops;
    }

    public String name() {
        return name;
    }

    public Transport transport() {
        return transport;
    }

    public @Nullable Resolver resolver() {
        return resolver;
    }

    public BlockingCalls blockingCalls() {
        if (blockingCalls.get() == null) {
            blockingCalls.compareAndSet(null, new BlockingCalls(name, maxBlockingCalls, blockingExecutor, simulator));
        }
        return Objects.requireNonNull(blockingCalls.get());
    }

    public BlockingCalls computeCalls() {
        return computeThreads().calls();
    }

    ComputeThreads computeThreads() {
        if (compute.get() == null) {
            compute.compareAndSet(null, new ComputeThreads(name, computeThreads, maxBlockingCalls, simulator));
        }
        return Objects.requireNonNull(compute.get());
    }

    /** The group's one object of a class that belongs to a layer above, made when it is first asked for. */
    public <T> T shared(Class<T> type, Supplier<T> factory) {
        return type.cast(shared.computeIfAbsent(type, _ -> factory.get()));
    }

    /** The loops that should get new work. The last loop stays in the list after its shutdown, to reject the work. */
    public List<EventLoop> serving() {
        return serving;
    }

    synchronized void retire(EventLoop loop) {
        List<EventLoop> rest = new ArrayList<>(serving);
        if (rest.remove(loop) && !rest.isEmpty()) {
            serving = List.copyOf(rest);
        }
        setParked(loop, true);
    }

    /** Whether loops move channels by themselves. */
    public boolean rebalances() {
        return rebalances;
    }

    /** How long a loop must have been quiet before it is parked, or 0 for never. */
    public long shrinkAfterNanos() {
        return shrinkAfterNanos;
    }

    /** The serving loops that should get new movable channels. It is never empty. */
    public List<EventLoop> unparked() {
        return unparked;
    }

    /** Parks a loop, or ends that. If none would be left unparked, all are. */
    public synchronized void setParked(EventLoop loop, boolean parked) {
        List<EventLoop> next = new ArrayList<>(serving);
        next.removeIf(each -> each == loop ? parked : !unparked.contains(each));
        unparked = next.isEmpty() ? serving : List.copyOf(next);
    }

    void loopEnded() {
        if (unended.decrementAndGet() == 0 && termination != null) {
            if (watchdog != null) {
                watchdog.stop();
            }
            ComputeThreads threads = compute.get();
            if (threads != null) {
                threads.stop();
            }
            termination.succeed(null);
        }
    }

    /** Waits for the watchdog and the compute threads to exit, once every loop has ended. */
    public void join(long timeoutNanos) throws InterruptedException {
        if (watchdog != null) {
            watchdog.join(timeoutNanos);
        }
        ComputeThreads threads = compute.get();
        if (threads != null) {
            threads.join(timeoutNanos);
        }
    }
}
