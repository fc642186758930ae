package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.Loops;
import io.netty.channel.AbstractEventLoopGroup;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import io.netty.util.internal.ThreadExecutorMap;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * A Netty event loop group whose loops are Gyre's. It takes this package's channels, and {@link #gyre()} runs native
 * Gyre code on the same threads. Any thread may call any method.
 */
public final class GyreEventLoopGroup extends AbstractEventLoopGroup {
    /** The names that the JDK gives a platform thread and a virtual one by default. */
    private static final Pattern UNNAMED = Pattern.compile("Thread-\\d+|");

    // Filled before any loop can have a task, and so before any has a thread.
    private final Map<EventLoop, GyreEventLoop> loops = new LinkedHashMap<>();
    private final EventLoopGroup group;
    private final Future<?> termination;

    /** A group with Gyre's default settings. */
    public GyreEventLoopGroup() {
        this(EventLoopGroup.builder());
    }

    /** A group of this many loops. As in Netty, 0 stands for the default. */
    public GyreEventLoopGroup(int threads) {
        this(threads == 0 ? EventLoopGroup.builder() : EventLoopGroup.builder().threads(threads));
    }

    /**
     * A group with these settings. It replaces the builder's thread factory or executor with threads that suit Netty.
     */
    public GyreEventLoopGroup(EventLoopGroup.Builder builder) {
        this(builder, LoopThread::new);
    }

    /**
     * A group with these settings, and threads from a factory that replaces the builder's. Netty's allocator caches
     * work on any thread, and are quickest on a {@link FastThreadLocalThread}. A thread that the factory has not named
     * gets its loop's name.
     */
    public GyreEventLoopGroup(EventLoopGroup.Builder builder, ThreadFactory threads) {
        NettyVersion.require();
        group = Loops.wrapRuns(builder.threadFactory(threads), this::run).build();
        for (EventLoop loop : group) {
            loops.put(loop, new GyreEventLoop(this, loop));
        }
        termination = GyreEventLoop.mirror(group.terminationFuture());
    }

    private static final class LoopThread extends FastThreadLocalThread {
        LoopThread(Runnable run) {
            super(run);
            setDaemon(false);
        }
    }

    /** Netty's allocators keep a cache only for a thread that names its executor and promises to clean up. */
    private void run(EventLoop loop, Runnable body) {
        Thread thread = Thread.currentThread();
        if (UNNAMED.matcher(thread.getName()).matches()) {
            thread.setName(loop.name());
        }
        // The builder may have gone on to build a group of its own.
        GyreEventLoop executor = loops.get(loop);
        Runnable mapped = executor == null ? body : ThreadExecutorMap.apply(body, executor);
        NettyVersion.runWithThreadLocals(mapped);
    }

    /** {@return the same loops as a Gyre group} Shutting either down shuts down both. */
    public EventLoopGroup gyre() {
        return group;
    }

    /**
     * {@return Netty's view of one of this group's loops}
     *
     * @throws IllegalArgumentException if the loop is another group's
     */
    public GyreEventLoop loop(EventLoop loop) {
        GyreEventLoop found = loops.get(requireNonNull(loop, "loop"));
        if (found == null) {
            throw new IllegalArgumentException(loop + " is not a loop of " + group);
        }
        return found;
    }

    @Override
    public GyreEventLoop next() {
        return loop(group.next());
    }

    @Override
    public Iterator<EventExecutor> iterator() {
        return Collections.<EventExecutor>unmodifiableCollection(loops.values()).iterator();
    }

    @Override
    public ChannelFuture register(Channel channel) {
        return next().register(channel);
    }

    @Override
    public ChannelFuture register(ChannelPromise promise) {
        return next().register(promise);
    }

    @Deprecated
    @Override
    public ChannelFuture register(Channel channel, ChannelPromise promise) {
        return next().register(channel, promise);
    }

    /** Shuts down as Gyre does: each channel sends what was written to it, up to the timeout, and then closes. */
    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        group.shutdownGracefully(Duration.ofNanos(unit.toNanos(quietPeriod)), Duration.ofNanos(unit.toNanos(timeout)));
        return termination;
    }

    @Deprecated
    @Override
    public void shutdown() {
        group.shutdown();
    }

    @Deprecated
    @Override
    public List<Runnable> shutdownNow() {
        return group.shutdownNow();
    }

    /** Shuts down gracefully with no quiet period, and waits for the end. */
    @Override
    public void close() {
        group.close();
    }

    @Override
    public Future<?> terminationFuture() {
        return termination;
    }

    @Override
    public boolean isShuttingDown() {
        return group.isShuttingDown();
    }

    @Override
    public boolean isShutdown() {
        return group.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return group.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return group.awaitTermination(timeout, unit);
    }

    @Override
    public String toString() {
        return group.name();
    }
}
