package io.gyre.loop.internal;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.Network;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopStats;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One loop, as the layers above it see it. Any thread may call the first part; the second is for the loop alone. */
public final class LoopCore implements TaskRunner {
    /** What {@link #nextDeadline()} returns for a loop with nothing to do. */
    public static final long NO_DEADLINE = Long.MAX_VALUE;

    /** The longest delay, some 73 years. It leaves room to add and subtract deadlines. */
    public static final long MAX_DELAY_NANOS = Long.MAX_VALUE / 4;

    final Inbox inbox;
    final Timers timers;
    final LoopMembers members;
    final Ending ending;
    final Turn turn;

    // Plain, because a thread can only find itself here if it wrote that itself.
    @Nullable
    Thread runner;

    @Nullable
    Object subject;

    private final EventLoop loop;
    private final GroupCore group;
    private final String name;
    private final @Nullable Simulator simulator;
    private final @Nullable ManualSteps manualSteps;
    private final SegmentPool pool;
    private final Driver driver;
    private final LoopCounters counters;
    private final Lifecycle lifecycle;
    private final Promise<@Nullable Void> termination;
    private final AtomicInteger placements = new AtomicInteger();
    private @Nullable RandomGenerator random;
    private @Nullable RandomGenerator secureRandom;
    private @Nullable IdentityHashMap<Object, Object> locals;
    private @Nullable Reporter reporter;

    @SuppressWarnings("NullAway") // The parts are built in the order in which they need each other.
    public LoopCore(EventLoop loop, GroupCore group, Settings settings, int index) throws IOException {
        this.loop = loop;
        this.group = group;
        name = group.name().concat("-").concat(Integer.toString(index));
        simulator = group.simulator;
        manualSteps = settings.owner == null ? null : new ManualSteps(this, settings.owner);
        random = simulator == null ? null : simulator.newRandom();
        TaskQueue queue =
                settings.taskQueues == null ? Inbox.defaultQueue() : new TaskQueue.Supplied(settings.taskQueues.get());
        long now = nanoTime();
        pool = new SegmentPool(group.budget);
        driver = group.network.newDriver(pool);
        counters = new LoopCounters(now);
        inbox = new Inbox(queue, driver);
        timers = new Timers(this, now);
        members = new LoopMembers(this);
        ending = new Ending(this);
        turn = new Turn(this, settings, now);
        termination = Loops.access().newPromise(this).uncancellable();
        lifecycle = new Lifecycle(this, settings, termination);
    }

    public static LoopCore of(EventLoop loop) {
        return Loops.access().core(loop);
    }

    /** The loop that is running on this thread, or null. */
    public static @Nullable LoopCore current() {
        return Lifecycle.current();
    }

    /** Chooses a loop for a channel, which counts as load there until {@link #placementDone()}, so a burst spreads. */
    public static EventLoop place(EventLoopGroup group) {
        return place(group, false);
    }

    /** The same. A channel that can move later is kept off the loops that a quiet group has parked. */
    public static EventLoop place(EventLoopGroup group, boolean movable) {
        EventLoop chosen = movable ? Loops.access().nextUnparked(group) : group.next();
        of(chosen).placements.incrementAndGet();
        return chosen;
    }

    /** A duration as a delay: from 0 to {@link #MAX_DELAY_NANOS}. */
    public static long delayNanos(Duration duration) {
        return Math.clamp(TimeUnit.NANOSECONDS.convert(duration), 0, MAX_DELAY_NANOS);
    }

    public EventLoop loop() {
        return loop;
    }

    public GroupCore group() {
        return group;
    }

    public String name() {
        return name;
    }

    public Network network() {
        return group.network;
    }

    public Lifecycle lifecycle() {
        return lifecycle;
    }

    public Promise<@Nullable Void> termination() {
        return termination;
    }

    public @Nullable Simulator simulator() {
        return simulator;
    }

    /** Null unless a user's thread drives this loop. */
    public @Nullable ManualSteps manualSteps() {
        return manualSteps;
    }

    public boolean isSimulated() {
        return simulator != null;
    }

    /** Throws if this loop is simulated and the caller is not the simulation's thread. */
    public void checkThread() {
        if (simulator != null) {
            simulator.checkThread();
        }
    }

    public long nanoTime() {
        return simulator == null ? System.nanoTime() : simulator.nanoTime();
    }

    public long currentTimeMillis() {
        return simulator == null ? System.currentTimeMillis() : simulator.currentTimeMillis();
    }

    @Override
    public boolean inLoop() {
        return runner == Thread.currentThread();
    }

    public boolean isShuttingDown() {
        return lifecycle.state().compareTo(EventLoop.State.SHUTTING_DOWN) >= 0;
    }

    /**
     * Queues a task of Gyre's own, in order with users' tasks and past their bound. It runs even if the loop dies.
     *
     * @return false if it will never run: the loop takes no more tasks, or can get no thread
     */
    @Override
    public boolean post(Runnable task) {
        try {
            return offer(task, true);
        } catch (RejectedExecutionException e) {
            report("a task was refused", e);
            return false;
        }
    }

    /** As {@link #post}, but it throws {@link RejectedExecutionException} if the loop can get no thread. */
    public boolean offer(Runnable task, boolean wake) {
        if (simulator != null) {
            return offerSimulated(simulator, task, wake);
        }
        lifecycle.ensureStarted();
        return inbox.offer(task, wake);
    }

    private boolean offerSimulated(Simulator owner, Runnable task, boolean wake) {
        owner.checkThread();
        lifecycle.ensureStarted();
        boolean accepted = inbox.offer(task, false);
        if (accepted && wake) {
            owner.workArrived(this);
        }
        return accepted;
    }

    /** Has a future's listeners run on the loop, up to its very end. Returns false if there is no loop to run them. */
    public boolean deliver(Runnable listeners) {
        return post(listeners)
                || (lifecycle.state().compareTo(EventLoop.State.STARTED) > 0 && ending.addLate(listeners));
    }

    /** Has the loop arm or disarm a timer before it next fires any. Returns false if it never will. */
    public boolean changeTimers(Runnable change) {
        checkThread();
        return timers.change(change);
    }

    /** Makes a graceful shutdown wait, up to its timeout, for one matching {@link #release()}. */
    public void hold() {
        ending.holds.incrementAndGet();
    }

    /** Ends a hold, after whatever the caller has posted so far. */
    public void release() {
        if (!post(ending.holds::decrementAndGet)) {
            ending.holds.decrementAndGet();
        }
    }

    /** Has work abandoned if the loop ends before {@link #untrack}. Returns false if it already has. */
    public boolean track(Abandonable work) {
        checkThread();
        return ending.track(work);
    }

    public void untrack(Abandonable work) {
        ending.untrack(work);
    }

    /** A promise whose listeners follow something that is on this loop now. */
    public <T extends @Nullable Object> Promise<T> newPromise(Movable followed) {
        return Loops.access().<T>newPromise(this, followed);
    }

    /** Ends one placement counted by {@link #place}. */
    public void placementDone() {
        placements.decrementAndGet();
    }

    /** The sockets on this loop and on their way to it. */
    public int occupancy() {
        return placements.get() + counters.members;
    }

    public int pendingTasks() {
        return inbox.size();
    }

    public LoopStats stats() {
        return counters.snapshot(nanoTime(), inbox.size());
    }

    /** Logs a failure through {@link System.Logger}, with repeats merged and control characters escaped. */
    public void report(String what, Throwable cause) {
        if (simulator != null) {
            simulator.reported(this, what, cause);
        }
        try {
            reporter().report(what, cause, nanoTime());
        } catch (Throwable e) {
            // Logging can fail, with no memory or no descriptors left. That must not kill a loop.
            System.err.println(name.concat(": a failure could not be logged"));
        }
    }

    /**
     * Lets a strict simulation see an error on its way to a handler's {@code onError}, where it may never be logged.
     */
    public void handlerFailed(Throwable cause) {
        if (simulator != null) {
            simulator.handlerFailed(cause);
        }
    }

    private synchronized Reporter reporter() {
        if (reporter == null) {
            reporter = new Reporter(name);
        }
        return reporter;
    }

    // The rest is for the loop alone.

    public Driver driver() {
        return driver;
    }

    public SegmentPool pool() {
        return pool;
    }

    public LoopCounters counters() {
        return counters;
    }

    /** The clock as read after this turn's wait: free, and slightly stale. */
    public long turnNanos() {
        return turn.began;
    }

    /** Counts a read with no known gap before it. That turns read coalescing off. */
    public void received(int bytes) {
        received(bytes, turn.began);
    }

    /** Counts a read on a connection whose traffic before it was at that time. */
    public void received(int bytes, long previousTraffic) {
        counters.received(bytes);
        turn.coalescing.read(turn.began, turn.began - previousTraffic);
    }

    /** Arms a timer, or moves it. The deadline is on the loop's clock, at most {@link #MAX_DELAY_NANOS} away. */
    public void arm(Timer timer, long deadlineNanos) {
        timers.arm(timer, deadlineNanos);
    }

    public void disarm(Timer timer) {
        timers.disarm(timer);
    }

    /** A member that is added after shutdown began is still told, later and never inside this call. */
    public void add(LoopMember member) {
        members.add(member);
    }

    public void remove(LoopMember member) {
        members.remove(member);
    }

    /** Removes a member that goes to another loop, so that this one never touches it again. Not from a flush. */
    public void handOver(LoopMember member) {
        members.handOver(member);
    }

    /** A snapshot. */
    public List<LoopMember> members() {
        return members.snapshot();
    }

    /** Asks for one flush, after this turn's I/O or after its tasks, and always before the loop sleeps. */
    public void requestFlush(LoopMember member) {
        members.requestFlush(member);
    }

    /** Sets the one hook that runs at the end of each turn while the budget is tight, even with the pool trimmed. */
    public void onMemoryPressure(Runnable hook) {
        turn.onMemoryPressure = hook;
    }

    /** Sets what the watchdog names if the loop is blocked now. The loop clears it after each phase of a turn. */
    public void working(@Nullable Object on) {
        subject = on;
    }

    /** What {@link #working} was last given. */
    public @Nullable Object subject() {
        return subject;
    }

    public RandomGenerator random() {
        if (random == null) {
            random = new SplittableRandom();
        }
        return random;
    }

    public RandomGenerator secureRandom() {
        if (secureRandom == null) {
            secureRandom = simulator == null ? new SecureNumbers() : random();
        }
        return secureRandom;
    }

    /** The loop-local values. Never iterated, as their order is not repeatable. */
    public IdentityHashMap<Object, Object> locals() {
        if (locals == null) {
            locals = new IdentityHashMap<>();
        }
        return locals;
    }

    /** Runs a task, and reports what it throws. */
    public void runSafely(Runnable task) {
        try {
            task.run();
        } catch (Throwable e) {
            report("a task threw", e);
        }
    }

    synchronized void cleanUp() {
        locals = null;
        subject = null;
        counters.sleeping();
        if (reporter != null) {
            reporter.flush();
        }
    }

    // For the simulator, on its thread.

    /** Runs one turn without waiting. Meanwhile this loop, and no other, is the one running. */
    public void step() {
        requireSimulated();
        lifecycle.step(0);
    }

    /** When the loop next needs a step, I/O aside: now, a later time on its clock, or {@link #NO_DEADLINE}. */
    public long nextDeadline() {
        requireSimulated();
        if (lifecycle.state() == EventLoop.State.TERMINATED) {
            return NO_DEADLINE;
        }
        long now = nanoTime();
        long delay = turn.delay(now);
        return delay == Driver.FOREVER ? NO_DEADLINE : now + delay;
    }

    /**
     * Ends the loop as a crash would: users' tasks and timers never run, futures fail with the cause, members are
     * aborted with it, and nothing is logged. It happens at once, or as the loop's own step ends if called from there.
     */
    public void kill(Throwable cause) {
        requireSimulated();
        lifecycle.kill(cause);
    }

    private void requireSimulated() {
        if (simulator == null) {
            throw new IllegalStateException(name + " runs on a thread of its own");
        }
        simulator.checkThread();
    }

    @Override
    public String toString() {
        return name;
    }
}
