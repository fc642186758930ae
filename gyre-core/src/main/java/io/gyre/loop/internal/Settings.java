package io.gyre.loop.internal;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.loop.Chooser;
import io.gyre.loop.RejectionHandler;
import io.gyre.loop.Resolver;
import io.gyre.loop.WaitStrategy;
import io.gyre.transport.Transport;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a group's builder has been told, with null for a default. Read only while a group is being built. */
public final class Settings {
    public int threads = 2 * Runtime.getRuntime().availableProcessors();
    public int ioRatio = 50;
    public int maxPendingTasks = Integer.MAX_VALUE;
    public int maxBlockingCalls = 256;

    /** Zero for the default, which a simulation must not take from the machine that it runs on. */
    public int computeThreads;

    public long maxBufferBytes = MemoryBudget.defaultLimit();
    public long watchdogNanos = 1_000_000_000;
    public long coalesceNanos = 20_000;
    public boolean rebalance;
    public long shrinkAfterNanos;
    public @Nullable String name;
    public @Nullable ThreadFactory threadFactory;
    public @Nullable Executor executor;
    public @Nullable Executor blockingExecutor;
    public @Nullable Transport transport;
    public @Nullable Chooser chooser;
    public @Nullable Supplier<? extends Queue<Runnable>> taskQueues;
    public @Nullable RejectionHandler rejectionHandler;
    public @Nullable WaitStrategy waitStrategy;
    public @Nullable Resolver resolver;

    /** The thread that drives a manual loop. */
    public @Nullable Thread owner;

    @Nullable
    RunWrapper wrapper;

    @Nullable
    Simulator simulator;
}
