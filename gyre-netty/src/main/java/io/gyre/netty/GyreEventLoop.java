package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.internal.LoopCore;
import io.netty.channel.AbstractEventLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.GlobalEventExecutor;
import io.netty.util.concurrent.Promise;
import io.netty.util.concurrent.ScheduledFuture;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Netty's view of one Gyre loop. Its tasks and timers share the loop's queue and wheel with native ones. Any thread may
 * call any method.
 */
public final class GyreEventLoop extends AbstractEventLoop {
    final LoopCore core;

    private final EventLoop loop;
    private final Future<?> termination;
    private boolean seeingOut;

    GyreEventLoop(GyreEventLoopGroup parent, EventLoop loop) {
        super(parent);
        this.loop = loop;
        core = LoopCore.of(loop);
        termination = mirror(loop.terminationFuture());
    }

    /** A Netty future for the end of a loop or group, which therefore cannot run its listeners. */
    static Future<?> mirror(LoopFuture<@Nullable Void> end) {
        Promise<@Nullable Void> promise = GlobalEventExecutor.INSTANCE.newPromise();
        promise.setUncancellable();
        end.addListener(ended -> {
            Throwable cause = ended.cause();
            if (cause == null) {
                promise.setSuccess(null);
            } else {
                promise.setFailure(cause);
            }
        });
        return promise;
    }

    /** {@return the same loop, for native Gyre code and for its statistics} */
    public EventLoop gyre() {
        return loop;
    }

    @Override
    public boolean inEventLoop() {
        return core.inLoop();
    }

    @Override
    public boolean inEventLoop(@Nullable Thread thread) {
        return thread != null && loop.inEventLoop(thread);
    }

    /** Queues a task. Netty sends writes and closes this way, so the group's bound on tasks does not apply. */
    @Override
    public void execute(Runnable task) {
        offer(task, true);
    }

    @Override
    public void lazyExecute(Runnable task) {
        offer(task, false);
    }

    // A loop that refuses others still takes its own tasks, as a closing channel's last events are among them.
    private void offer(Runnable task, boolean wake) {
        requireNonNull(task, "task");
        boolean taken = core.inLoop()
                ? core.offer(task, wake) || (seeingOut && core.deliver(task))
                : !loop.isShutdown() && core.offer(task, wake);
        if (!taken) {
            throw refusal();
        }
    }

    /** Closes a channel so that its handlers hear of it, even if the loop has died and takes no more tasks. */
    void finishShutdown(Runnable close) {
        seeingOut = true;
        try {
            close.run();
        } finally {
            seeingOut = false;
        }
    }

    private RejectedExecutionException refusal() {
        return new RejectedExecutionException(
                loop.name() + " has shut down", core.lifecycle().failure());
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return schedule(Executors.callable(task), delay, unit);
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return start(new TimerFuture<>(this, requireNonNull(task, "task"), unit.toNanos(delay), 0, false));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        return repeat(task, unit.toNanos(initialDelay), unit.toNanos(period), true);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        return repeat(task, unit.toNanos(initialDelay), unit.toNanos(delay), false);
    }

    private ScheduledFuture<?> repeat(Runnable task, long delayNanos, long periodNanos, boolean fixedRate) {
        if (periodNanos <= 0) {
            throw new IllegalArgumentException("the period must be positive, not " + periodNanos + " ns");
        }
        return start(new TimerFuture<>(this, Executors.callable(task), delayNanos, periodNanos, fixedRate));
    }

    private <V> ScheduledFuture<V> start(TimerFuture<V> timer) {
        if (loop.isShutdown() || !timer.start()) {
            throw refusal();
        }
        return timer;
    }

    @Override
    public ChannelFuture register(Channel channel) {
        return register(new DefaultChannelPromise(channel, this));
    }

    @Override
    public ChannelFuture register(ChannelPromise promise) {
        return register(promise.channel(), promise);
    }

    @Deprecated
    @Override
    public ChannelFuture register(Channel channel, ChannelPromise promise) {
        requireNonNull(promise, "promise");
        channel.unsafe().register(loopFor(channel), promise);
        return promise;
    }

    private io.netty.channel.EventLoop loopFor(Channel channel) {
        return channel instanceof StreamChannel child
                        && child.isAdoptable()
                        && channel.parent() instanceof ListeningChannel server
                ? server.loopForChild(this)
                : this;
    }

    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        loop.shutdownGracefully(Duration.ofNanos(unit.toNanos(quietPeriod)), Duration.ofNanos(unit.toNanos(timeout)));
        return termination;
    }

    @Deprecated
    @Override
    public void shutdown() {
        loop.shutdown();
    }

    @Deprecated
    @Override
    public List<Runnable> shutdownNow() {
        return loop.shutdownNow();
    }

    /** Shuts this loop down gracefully with no quiet period, and waits for its end. */
    @Override
    public void close() {
        loop.close();
    }

    @Override
    public Future<?> terminationFuture() {
        return termination;
    }

    @Override
    public boolean isShuttingDown() {
        return loop.isShuttingDown();
    }

    @Override
    public boolean isShutdown() {
        return loop.isShutdown();
    }

    @Override
    public boolean isTerminated() {
        return loop.isTerminated();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        return loop.awaitTermination(timeout, unit);
    }

    @Override
    public String toString() {
        return loop.name();
    }
}
