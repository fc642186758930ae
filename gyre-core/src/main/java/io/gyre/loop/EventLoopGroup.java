package io.gyre.loop;

import io.gyre.loop.internal.BlockingCalls;
import io.gyre.loop.internal.Coalescing;
import io.gyre.loop.internal.GroupCore;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Loops;
import io.gyre.loop.internal.Movable;
import io.gyre.loop.internal.Require;
import io.gyre.loop.internal.Settings;
import io.gyre.transport.Transport;
import io.gyre.transport.internal.Networks;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of {@link EventLoop}s. As an executor, it gives each task to {@link #next()}. Any thread may call any
 * method; those that wait throw {@link IllegalStateException} on a loop.
 */
public final class EventLoopGroup implements ScheduledExecutorService, Iterable<EventLoop> {
    static {
        Loops.install(new Loops.Access() {
            @Override
            public LoopCore core(EventLoop loop) {
                return loop.core;
            }

            @Override
            public Settings settings(Builder builder) {
                return builder.settings;
            }

            @Override
            public Promise<@Nullable Void> newPromise(LoopCore core) {
                return new Promise<>(core);
            }

            @Override
            public void removeListener(Promise<?> promise, Consumer<?> listener) {
                promise.removeListener(listener);
            }

            @Override
            public <T extends @Nullable Object> Promise<T> newPromise(LoopCore core, Movable followed) {
                return new Promise<>(core, followed);
            }

            @Override
            public EventLoop nextUnparked(EventLoopGroup group) {
                return group.chooser.choose(group.core.unparked());
            }

            @Override
            public <T> LoopFuture<T> offLoop(EventLoop loop, BlockingCalls queue, Callable<T> call) {
                return loop.offLoop(queue, call);
            }
        });
    }

    private final GroupCore core;
    private final List<EventLoop> loops;
    private final Chooser chooser;
    private final Promise<@Nullable Void> termination;

    private EventLoopGroup(Settings settings, Transport transport) {
        core = new GroupCore(settings, transport);
        chooser = settings.chooser != null ? settings.chooser : Chooser.roundRobin();
        loops = buildLoops(this, core, settings);
        termination = loops.getFirst().<@Nullable Void>newPromise().uncancellable();
        core.open(loops, termination);
    }

    private static List<EventLoop> buildLoops(EventLoopGroup group, GroupCore core, Settings settings) {
        List<EventLoop> built = new ArrayList<>();
        try {
            while (built.size() < settings.threads) {
                built.add(new EventLoop(group, core, settings, built.size()));
            }
            return List.copyOf(built);
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "could not build loop " + (built.size() + 1) + " of " + settings.threads + ": " + e.getMessage(),
                    e);
        } finally {
            if (built.size() < settings.threads) {
                built.forEach(EventLoop::shutdown);
            }
        }
    }

    /** {@return a group of this many loops, with every other setting at its default} */
    public static EventLoopGroup of(int threads) {
        return builder().threads(threads).build();
    }

    /** {@return a builder with every setting at its default} */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * {@return the loop that the chooser picks} It passes over loops that have died or shut down, while others serve.
     */
    public EventLoop next() {
        return chooser.choose(core.serving());
    }

    /** {@return how many loops the group was built with} */
    public int size() {
        return loops.size();
    }

    /** {@return all the loops, in order and read-only} */
    @Override
    public Iterator<EventLoop> iterator() {
        return loops.iterator();
    }

    /** {@return the name that its loops' names start with} */
    public String name() {
        return core.name();
    }

    /** {@return the transport that the loops use} */
    public Transport transport() {
        return core.transport();
    }

    @Override
    public void execute(Runnable task) {
        next().execute(task);
    }

    @Override
    public <T extends @Nullable Object> LoopFuture<T> submit(Callable<T> task) {
        return next().submit(task);
    }

    @Override
    public <T extends @Nullable Object> LoopFuture<T> submit(Runnable task, T result) {
        return next().submit(task, result);
    }

    @Override
    public LoopFuture<?> submit(Runnable task) {
        return next().submit(task);
    }

    /** Runs a task on the next loop after a delay, and returns the future that cancels it. */
    public ScheduledFuture<?> schedule(Runnable task, Duration delay) {
        return next().schedule(task, delay);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return next().schedule(task, delay, unit);
    }

    @Override
    public <V extends @Nullable Object> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return next().schedule(task, delay, unit);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        return next().scheduleAtFixedRate(task, initialDelay, period, unit);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        return next().scheduleWithFixedDelay(task, initialDelay, delay, unit);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return Waits.invokeAll(this::next, tasks, Long.MAX_VALUE);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return Waits.invokeAll(this::next, tasks, unit.toNanos(timeout));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return Waits.invokeAny(this::next, tasks);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return Waits.invokeAny(this::next, tasks, unit.toNanos(timeout));
    }

    /** {@return whether every loop has begun to shut down} */
    public boolean isShuttingDown() {
        return loops.stream().allMatch(EventLoop::isShuttingDown);
    }

    /** {@return whether every loop refuses new tasks} */
    @Override
    public boolean isShutdown() {
        return loops.stream().allMatch(EventLoop::isShutdown);
    }

    @Override
    public boolean isTerminated() {
        return termination.isDone();
    }

    /** {@return the future that succeeds when the last loop has ended, however it did} */
    public LoopFuture<@Nullable Void> terminationFuture() {
        return termination;
    }

    /** Shuts down with no quiet period and a timeout of 15 seconds, and returns the termination future. */
    public LoopFuture<@Nullable Void> shutdownGracefully() {
        return shutdownGracefully(Duration.ZERO, Duration.ofNanos(EventLoop.DEFAULT_TIMEOUT_NANOS));
    }

    /**
     * Stops accepting, tells handlers and closes channels. Tasks are still taken. A loop ends when its channels and
     * blocking calls have finished and the quiet period has passed, or at the timeout: it then aborts the channels that
     * remain, refuses new tasks, runs those that it took and cancels its timers. Another call can only bring that
     * nearer.
     *
     * @param quietPeriod how long a loop must have had no task
     * @return the termination future
     */
    public LoopFuture<@Nullable Void> shutdownGracefully(Duration quietPeriod, Duration timeout) {
        for (EventLoop loop : loops) {
            var _ = loop.shutdownGracefully(quietPeriod, timeout);
        }
        return termination;
    }

    /** As {@link #shutdownGracefully()}, but new tasks are refused at once. */
    @Override
    public void shutdown() {
        loops.forEach(EventLoop::shutdown);
    }

    /** As {@link #shutdown()}, but channels get no time to drain. Accepted tasks still run, so the list is empty. */
    @Override
    public List<Runnable> shutdownNow() {
        loops.forEach(EventLoop::shutdownNow);
        return List.of();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        if (!termination.await(unit.toNanos(timeout))) {
            return false;
        }
        if (Waits.mayJoin()) {
            for (EventLoop loop : loops) {
                loop.core.lifecycle().join(Waits.JOIN_NANOS);
            }
            core.join(Waits.JOIN_NANOS);
        }
        return true;
    }

    /**
     * Calls {@link #shutdownGracefully()} and waits until no thread, descriptor or native memory is left. An interrupt
     * turns it into {@link #shutdownNow()}, and stays set.
     */
    @Override
    public void close() {
        var _ = shutdownGracefully();
        Waits.untilTerminated(this);
    }

    @Override
    public String toString() {
        return name();
    }

    /** A group's settings. Each method returns this builder. It is for one thread, and can build many groups. */
    public static final class Builder {
        private final Settings settings = new Settings();

        private Builder() {}

        /** Sets the number of loops. The default is twice the processors. */
        public Builder threads(int threads) {
            settings.threads = Require.positive("the number of threads", threads);
            return this;
        }

        /** Sets the name in threads, logs and metrics. The default is {@code gyre-} and a number. */
        public Builder name(String name) {
            settings.name = Objects.requireNonNull(name, "name");
            return this;
        }

        /** Has a factory make the loops' threads, in place of any executor. By default they are named non-daemons. */
        public Builder threadFactory(ThreadFactory factory) {
            settings.threadFactory = Objects.requireNonNull(factory, "factory");
            settings.executor = null;
            return this;
        }

        /** Has an executor supply the threads, in place of any factory. Each loop keeps one for its whole life. */
        public Builder executor(Executor executor) {
            settings.executor = Objects.requireNonNull(executor, "executor");
            settings.threadFactory = null;
            return this;
        }

        /** Sets the transport. The default is {@link Transport#auto()}. */
        public Builder transport(Transport transport) {
            settings.transport = Objects.requireNonNull(transport, "transport");
            return this;
        }

        /** Sets how {@link EventLoopGroup#next()} picks. The default is {@link Chooser#roundRobin()}. */
        public Builder chooser(Chooser chooser) {
            settings.chooser = Objects.requireNonNull(chooser, "chooser");
            return this;
        }

        /**
         * Sets whether a loop that stays much busier than another moves channels there. Only channels whose bootstrap
         * made them movable are moved. It is off by default.
         */
        public Builder rebalance(boolean on) {
            settings.rebalance = on;
            return this;
        }

        /**
         * Has movable channels gather on the first few loops once the group has been quiet for so long, so that the
         * other loops sleep. They spread again under load, as with {@link #rebalance}. The default is zero, for never.
         */
        public Builder shrinkAfter(Duration quiet) {
            settings.shrinkAfterNanos = LoopCore.delayNanos(Require.notNegative("shrinkAfter", quiet));
            return this;
        }

        /**
         * Sets I/O's share of a busy turn, from 1 to 100; the default is 50. Timers and tasks get
         * {@code ioTime * (100 - ratio) / ratio}, and always one batch. At 100, all that were waiting run.
         */
        public Builder ioRatio(int ratio) {
            Require.between("ioRatio", ratio, 1, 100);
            settings.ioRatio = ratio;
            return this;
        }

        /** Has a factory make each loop's task queue: thread-safe, first in first out, and unbounded. */
        public Builder taskQueues(Supplier<? extends Queue<Runnable>> factory) {
            settings.taskQueues = Objects.requireNonNull(factory, "factory");
            return this;
        }

        /**
         * Bounds the tasks waiting on each loop. Writes, closes, listeners and timers never count. The default is none.
         */
        public Builder maxPendingTasks(int tasks) {
            settings.maxPendingTasks = Require.positive("maxPendingTasks", tasks);
            return this;
        }

        /** Sets what happens to a task past the bound. By default its submitter gets an exception. */
        public Builder rejectionHandler(RejectionHandler handler) {
            settings.rejectionHandler = Objects.requireNonNull(handler, "handler");
            return this;
        }

        /** Sets what a loop with nothing to do does. The default is {@link WaitStrategy#block()}. */
        public Builder waitStrategy(WaitStrategy strategy) {
            settings.waitStrategy = Objects.requireNonNull(strategy, "strategy");
            return this;
        }

        /**
         * Sets how long a loop may pause so that more reads share a turn, up to 500 microseconds, or zero for never.
         * The default is 20 microseconds. Only a loop on io_uring pauses, and only when it is so busy that reads queue
         * and every peer it hears from had been silent for sixteen times as long. Tasks wait through a pause too.
         */
        public Builder coalesceReads(Duration pause) {
            settings.coalesceNanos =
                    Require.atMost("coalesceReads", pause, Coalescing.LONGEST).toNanos();
            return this;
        }

        /** Limits the pooled memory of all the loops together. The default is half of the JVM's maximum heap. */
        public Builder maxBufferBytes(long bytes) {
            settings.maxBufferBytes = Require.positive("maxBufferBytes", bytes);
            return this;
        }

        /** Sets how many {@linkplain EventLoop#blocking blocking calls} the group runs at once. The default is 256. */
        public Builder maxBlockingCalls(int calls) {
            settings.maxBlockingCalls = Require.positive("maxBlockingCalls", calls);
            return this;
        }

        /** Has an executor run blocking calls, in place of virtual threads. The group does not shut it down. */
        public Builder blockingExecutor(Executor executor) {
            settings.blockingExecutor = Objects.requireNonNull(executor, "executor");
            return this;
        }

        /**
         * Sets how many platform threads may run {@linkplain EventLoop#compute computations}, TLS handshakes among
         * them. The default is the number of processors, and at least two.
         */
        public Builder computeThreads(int threads) {
            settings.computeThreads = Require.positive("computeThreads", threads);
            return this;
        }

        /** Replaces the JDK's resolver. */
        public Builder resolver(Resolver resolver) {
            settings.resolver = Objects.requireNonNull(resolver, "resolver");
            return this;
        }

        /** Sets how long code may hold a loop before it is reported, or zero for never. The default is one second. */
        public Builder watchdog(Duration threshold) {
            settings.watchdogNanos = LoopCore.delayNanos(Require.notNegative("the watchdog's threshold", threshold));
            return this;
        }

        /**
         * {@return one loop that the calling thread drives} The settings for the number and the source of threads have
         * no effect.
         *
         * @throws IllegalStateException on a virtual thread, as a transport may tie a loop to one thread of the system
         * @throws UncheckedIOException if the system refuses what a loop needs
         */
        public ManualLoop buildManual() {
            if (Thread.currentThread().isVirtual()) {
                throw new IllegalStateException("a manual loop needs a platform thread, and this one is virtual");
            }
            int threads = settings.threads;
            settings.threads = 1;
            settings.owner = Thread.currentThread();
            try {
                return new ManualLoop(build());
            } finally {
                settings.threads = threads;
                settings.owner = null;
            }
        }

        /**
         * {@return a new group} Each loop starts its thread at its first task.
         *
         * @throws UncheckedIOException if the system refuses what a loop needs; the loops already built are closed
         */
        public EventLoopGroup build() {
            Transport transport = settings.transport != null ? settings.transport : Transport.auto();
            while (true) {
                try {
                    return new EventLoopGroup(settings, transport);
                } catch (UncheckedIOException e) {
                    // A probe proves one driver, and io_uring's locked memory can run out at a later one.
                    transport = Networks.fallback(transport, Objects.requireNonNull(e.getCause()));
                    if (transport == null) {
                        throw e;
                    }
                }
            }
        }
    }
}
