package io.gyre.loop;

import io.gyre.loop.internal.BlockingCalls;
import io.gyre.loop.internal.GroupCore;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import io.gyre.loop.internal.Settings;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One thread that serves channels, runs tasks and fires timers. Any thread may call any method, except
 * {@link #random()} and {@link #secureRandom()}; those that wait throw {@link IllegalStateException} on a loop.
 *
 * <p>Tasks from one thread run in order, and each runs once unless its submitter gets a
 * {@link java.util.concurrent.RejectedExecutionException}. Timers fire by deadline, then in the order of submission,
 * and never early. Code that throws does not harm the loop: a task from {@code submit} or a scheduled {@link Callable}
 * fails its future, and anything else is logged.
 */
public final class EventLoop implements ScheduledExecutorService {
    /** The stages of a loop's life, in order. Any thread may use it. */
    public enum State {
        /** It has had no task yet, and has no thread. */
        NOT_STARTED,
        /** It is serving. */
        STARTED,
        /** It is closing its channels, and still runs tasks. */
        SHUTTING_DOWN,
        /** It takes no more tasks, and is running the last that it took. */
        SHUT_DOWN,
        /** It has ended and freed everything. */
        TERMINATED
    }

    static final long DEFAULT_TIMEOUT_NANOS = 15_000_000_000L;

    final LoopCore core;
    private final EventLoopGroup parent;
    private final Admission admission;

    EventLoop(EventLoopGroup parent, GroupCore group, Settings settings, int index) throws IOException {
        this.parent = parent;
        core = new LoopCore(this, group, settings, index);
        admission = new Admission(core, settings);
    }

    /** {@return the loop that the caller is running on, or null} */
    public static @Nullable EventLoop current() {
        LoopCore core = LoopCore.current();
        return core == null ? null : core.loop();
    }

    /** {@return the group that this loop belongs to} */
    public EventLoopGroup parent() {
        return parent;
    }

    /** {@return the group's name and this loop's index, which is also the default name of its thread} */
    public String name() {
        return core.name();
    }

    /** {@return whether the caller is running on this loop} */
    public boolean inEventLoop() {
        return core.inLoop();
    }

    /** {@return whether a thread is running this loop} None is before it starts, or after it ends. */
    public boolean inEventLoop(Thread thread) {
        return Objects.requireNonNull(thread, "thread").equals(core.lifecycle().thread());
    }

    /** {@return the clock of this loop's timers} It is {@link System#nanoTime()}, or a simulation's time. */
    public long nanoTime() {
        return core.nanoTime();
    }

    /**
     * {@return the time of day, for what is sent to peers} It is {@link System#currentTimeMillis()}, or a
     * simulation's time, which starts at the epoch.
     */
    public long currentTimeMillis() {
        return core.currentTimeMillis();
    }

    /**
     * Logs a failure that the program has survived, as the loop logs its own: repeats are merged, and a simulation
     * hears of it.
     *
     * @param what what failed, without a peer's text, since only the same words are merged
     */
    public void report(String what, Throwable cause) {
        core.report(Objects.requireNonNull(what, "what"), Objects.requireNonNull(cause, "cause"));
    }

    /**
     * {@return this loop's random numbers, which a simulation seeds} Use them on the loop only, and not for secrets.
     */
    public RandomGenerator random() {
        return core.random();
    }

    /**
     * {@return random numbers that a peer cannot predict, for masks and nonces} Use them on the loop only. In a
     * simulation they are seeded, as {@link #random()} is.
     */
    public RandomGenerator secureRandom() {
        return core.secureRandom();
    }

    /** {@return what this loop is doing} It neither stops nor wakes the loop. */
    public LoopStats stats() {
        return core.stats();
    }

    /** {@return an unfinished promise whose listeners run on this loop} */
    public <T extends @Nullable Object> Promise<T> newPromise() {
        return new Promise<>(core);
    }

    /**
     * {@return a future of this loop with all the results, in the order of the futures} They may belong to any loops.
     * It fails as soon as one of them does, and leaves the others running. Cancelling it, or timing it out, does the
     * same to them all.
     */
    public <T extends @Nullable Object> LoopFuture<List<T>> allOf(
            Collection<? extends LoopFuture<? extends T>> futures) {
        return Futures.<T>allOf(core, List.copyOf(futures));
    }

    /** Queues a task, also when called on this loop, and wakes the loop if it sleeps. */
    @Override
    public void execute(Runnable task) {
        admission.admit(task, true);
    }

    /** Queues a task without waking the loop. It runs in its place in the order when something else does. */
    public void executeLazily(Runnable task) {
        admission.admit(task, false);
    }

    @Override
    public <T extends @Nullable Object> LoopFuture<T> submit(Callable<T> task) {
        Promise<T> promise = newPromise();
        execute(new SubmittedTask<>(Objects.requireNonNull(task, "task"), promise));
        return promise;
    }

    @Override
    public <T extends @Nullable Object> LoopFuture<T> submit(Runnable task, T result) {
        return submit(Executors.callable(task, result));
    }

    @Override
    public LoopFuture<?> submit(Runnable task) {
        return submit(Executors.callable(task));
    }

    /** Runs a task after a delay, and returns the future that cancels it. */
    public ScheduledFuture<?> schedule(Runnable task, Duration delay) {
        return schedule(task, LoopCore.delayNanos(delay), TimeUnit.NANOSECONDS);
    }

    @Override
    public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
        return start(new ScheduledTask.Once(core, Objects.requireNonNull(task, "task"), unit.toNanos(delay)));
    }

    @Override
    public <V extends @Nullable Object> ScheduledFuture<V> schedule(Callable<V> task, long delay, TimeUnit unit) {
        return start(new ScheduledTask.WithResult<>(core, Objects.requireNonNull(task, "task"), unit.toNanos(delay)));
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long initialDelay, long period, TimeUnit unit) {
        Objects.requireNonNull(task, "task");
        return start(new ScheduledTask.Repeating(core, task, unit.toNanos(initialDelay), unit.toNanos(period), true));
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long initialDelay, long delay, TimeUnit unit) {
        Objects.requireNonNull(task, "task");
        return start(new ScheduledTask.Repeating(core, task, unit.toNanos(initialDelay), unit.toNanos(delay), false));
    }

    private <T extends ScheduledTask<?>> T start(T task) {
        admission.checkOpen();
        if (!task.start()) {
            throw admission.refusal();
        }
        return task;
    }

    /**
     * Makes one blocking call off the loop, on a virtual thread unless the group was told otherwise. The group runs a
     * {@linkplain EventLoopGroup.Builder#maxBlockingCalls bounded number} at once and the rest in order. A graceful
     * shutdown waits for them, and interrupts them at its timeout.
     *
     * @return the call's result, whose listeners run on this loop; it fails if the loop has shut down
     */
    public <T extends @Nullable Object> LoopFuture<T> blocking(Callable<T> call) {
        return offLoop(core.group().blockingCalls(), call);
    }

    /**
     * Does work that keeps a processor busy, such as signing or compressing, on one of the group's {@linkplain
     * EventLoopGroup.Builder#computeThreads few platform threads}. Calls start in order. TLS handshakes run there too,
     * so work that waits belongs in {@link #blocking}. A shutdown treats both kinds alike.
     *
     * @return the call's result, whose listeners run on this loop; it fails if the loop has shut down
     */
    public <T extends @Nullable Object> LoopFuture<T> compute(Callable<T> call) {
        return offLoop(core.group().computeCalls(), call);
    }

    <T extends @Nullable Object> LoopFuture<T> offLoop(BlockingCalls queue, Callable<T> call) {
        Objects.requireNonNull(call, "call");
        Promise<T> promise = newPromise();
        if (core.lifecycle().isRefusing() || !new BlockingCall<>(core, queue, call, promise, false).start()) {
            promise.fail(admission.refusal());
        }
        return promise;
    }

    /**
     * Looks up a host without blocking: with the group's {@link Resolver}, or else with the JDK's as a blocking call.
     * An address literal needs neither, and its future is complete on return.
     *
     * @return at least one address, best first
     */
    public LoopFuture<List<InetAddress>> resolve(String host) {
        Promise<List<InetAddress>> promise = newPromise();
        if (!new Lookup(core, Objects.requireNonNull(host, "host"), promise).start()) {
            promise.fail(admission.refusal());
        }
        return promise;
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(Collection<? extends Callable<T>> tasks)
            throws InterruptedException {
        return Waits.invokeAll(() -> this, tasks, Long.MAX_VALUE);
    }

    @Override
    public <T extends @Nullable Object> List<Future<T>> invokeAll(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit) throws InterruptedException {
        return Waits.invokeAll(() -> this, tasks, unit.toNanos(timeout));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> tasks)
            throws InterruptedException, ExecutionException {
        return Waits.invokeAny(() -> this, tasks);
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> tasks, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        return Waits.invokeAny(() -> this, tasks, unit.toNanos(timeout));
    }

    /** {@return how far this loop is in its life} */
    public State state() {
        return core.lifecycle().state();
    }

    /** {@return whether a shutdown has begun, or the loop has died} */
    public boolean isShuttingDown() {
        return core.isShuttingDown();
    }

    /** {@return whether new tasks are refused} */
    @Override
    public boolean isShutdown() {
        return core.lifecycle().isRefusing();
    }

    @Override
    public boolean isTerminated() {
        return state() == State.TERMINATED;
    }

    /** {@return the future of this loop's end} If the loop died, it fails with the cause. */
    public LoopFuture<@Nullable Void> terminationFuture() {
        return core.termination();
    }

    /** Does {@link EventLoopGroup#shutdownGracefully()} for this loop alone, and returns its termination future. */
    public LoopFuture<@Nullable Void> shutdownGracefully() {
        core.lifecycle().shutDown(0, DEFAULT_TIMEOUT_NANOS);
        return terminationFuture();
    }

    /**
     * Does {@link EventLoopGroup#shutdownGracefully(Duration, Duration)} for this loop alone, and returns its
     * termination future. The group gives it no more work.
     */
    public LoopFuture<@Nullable Void> shutdownGracefully(Duration quietPeriod, Duration timeout) {
        long quietNanos = LoopCore.delayNanos(Require.notNegative("the quiet period", quietPeriod));
        core.lifecycle().shutDown(quietNanos, LoopCore.delayNanos(Require.notNegative("the timeout", timeout)));
        return terminationFuture();
    }

    /** As {@link #shutdownGracefully()}, but new tasks are refused at once. */
    @Override
    public void shutdown() {
        core.lifecycle().shutDown(0, DEFAULT_TIMEOUT_NANOS);
        core.lifecycle().refuse();
    }

    /** As {@link #shutdown()}, but channels get no time to drain. Accepted tasks still run, so the list is empty. */
    @Override
    public List<Runnable> shutdownNow() {
        core.lifecycle().shutDown(0, 0);
        core.lifecycle().refuse();
        return List.of();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        if (!core.termination().await(unit.toNanos(timeout))) {
            return false;
        }
        if (Waits.mayJoin()) {
            core.lifecycle().join(Waits.JOIN_NANOS);
        }
        return true;
    }

    /** Calls {@link #shutdownGracefully()} and waits for the end. */
    @Override
    public void close() {
        core.lifecycle().shutDown(0, DEFAULT_TIMEOUT_NANOS);
        Waits.untilTerminated(this);
    }

    @Override
    public String toString() {
        return name();
    }
}
