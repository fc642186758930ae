package io.gyre.netty;

import io.netty.channel.AbstractEventLoop;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPromise;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.ArrayDeque;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The event loop that a stage's Netty handlers see. It runs only inside the stage's callbacks, so it needs no thread
 * and works in the simulator, and a call from anywhere else comes back as such a callback.
 */
final class CodecLoop extends AbstractEventLoop {
    private final Executor callbacks;
    private final ArrayDeque<Runnable> tasks = new ArrayDeque<>(2);

    /** The thread that is inside {@link #run}. Another thread may read a stale value, but never itself. */
    private @Nullable Thread running;

    /** A loop whose tasks from outside go to an executor, which must pass them to {@link #run}. */
    CodecLoop(Executor callbacks) {
        this.callbacks = callbacks;
    }

    /** Runs an action, and then the tasks that it has caused. */
    void run(Runnable action) {
        running = Thread.currentThread();
        try {
            for (Runnable task = action; task != null; task = tasks.poll()) {
                task.run();
            }
        } finally {
            running = null;
        }
    }

    @Override
    public boolean inEventLoop(@Nullable Thread thread) {
        return thread != null && thread == running;
    }

    @Override
    public void execute(Runnable task) {
        if (inEventLoop()) {
            tasks.add(task);
        } else {
            callbacks.execute(task);
        }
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
        channel.unsafe().register(this, promise);
        return promise;
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        throw noTimers();
    }

    @Override
    public <V> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        throw noTimers();
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        throw noTimers();
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        throw noTimers();
    }

    private static UnsupportedOperationException noTimers() {
        return new UnsupportedOperationException(
                "a Netty handler in a Gyre stage cannot set timers: use setTimeout or schedule of the Gyre channel");
    }

    @Override
    public Future<?> shutdownGracefully(long quietPeriod, long timeout, TimeUnit unit) {
        throw noLifeCycle();
    }

    @Deprecated
    @Override
    public void shutdown() {
        throw noLifeCycle();
    }

    @Override
    public Future<?> terminationFuture() {
        throw noLifeCycle();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
        throw noLifeCycle();
    }

    private static UnsupportedOperationException noLifeCycle() {
        return new UnsupportedOperationException("this loop lasts as long as its Gyre channel");
    }

    @Override
    public boolean isShuttingDown() {
        return false;
    }

    @Override
    public boolean isShutdown() {
        return false;
    }

    @Override
    public boolean isTerminated() {
        return false;
    }
}
