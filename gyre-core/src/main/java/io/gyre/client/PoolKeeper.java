package io.gyre.client;

import static io.gyre.client.ClientException.Reason.CLOSED;
import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.OVERLOADED;
import static io.gyre.client.ClientException.Reason.TIMEOUT;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The insides of a pool. While a connection has room and nobody waits, any thread reserves and releases it with one
 * atomic operation each. Everything else (waiting, opening, retiring, closing) happens on one loop, the pool's home,
 * where each event changes a little state and then calls {@link #update()}. So no loop ever waits for a lock.
 */
final class PoolKeeper<C> {
    private static final String IS_CLOSED = "the connection pool is closed";

    private enum State {
        OPEN,
        /** It takes no new work, and waits for the work that it has. */
        DRAINING,
        /** The time for draining is over, or the home loop has ended: it only waits for its channels to close. */
        STOPPING
    }

    private final PoolSettings settings;
    private final ConnectionKind<C> kind;
    private final SerialQueue home;
    private final Balancer<C> balancer;
    private final WaitQueue<C> waiters;
    private final Promise<@Nullable Void> terminated;

    // For any thread.
    private final AtomicBoolean updateRequested = new AtomicBoolean();
    private volatile List<Pooled<C>> usable = List.of();
    private volatile boolean mayGrow;
    private volatile boolean refusing;

    // For the home loop.
    private final List<Slot<C>> slots = new ArrayList<>();
    private final Backoff backoff;
    private final Runnable atLoopEnd;
    private State state = State.OPEN;
    private @Nullable Future<?> backoffTimer;
    private @Nullable Future<?> drainTimer;
    private long drainDeadline;

    PoolKeeper(EventLoopGroup group, PoolSettings settings, ConnectionKind<C> kind) {
        this.settings = settings;
        this.kind = kind;
        balancer = new Balancer<>(group, settings.maxConnections(), kind);
        waiters = new WaitQueue<>(settings.maxWaiters());
        home = new SerialQueue(group.next());
        terminated = home.loop().<@Nullable Void>newPromise().uncancellable();
        backoff = new Backoff(home.loop(), settings);
        atLoopEnd = () -> home.execute(this::loopEnded);
    }

    // Any thread may call the methods from here to shutDown.

    void start() {
        home.execute(() -> {
            if (home.loop().inEventLoop()) {
                LoopEnd.add(atLoopEnd);
                update();
            } else {
                loopEnded();
            }
        });
    }

    int capacity() {
        return kind.capacity();
    }

    /** Reserves weight on a connection, or returns null if the caller has to queue. */
    @Nullable
    Pooled<C> tryReserve(int weight, @Nullable EventLoop caller) {
        return refusing || hasWaiters() ? null : reserve(weight, caller);
    }

    private @Nullable Pooled<C> reserve(int weight, @Nullable EventLoop caller) {
        List<Pooled<C>> connections = usable;
        Pooled<C> chosen = balancer.reserve(connections, weight, caller);
        if (chosen != null && mayGrow && balancer.wantsAnother(connections, chosen, weight, caller)) {
            mayGrow = false;
            home.execute(() -> grow(caller));
        }
        return chosen;
    }

    /** Where a user's listeners should run: on its own loop, or else where its future is likely to be completed. */
    EventLoop loopOfFuture(@Nullable EventLoop caller, @Nullable Pooled<C> reserved) {
        return caller != null ? caller : reserved != null ? reserved.loop() : home.loop();
    }

    /** Serves a waiter with what {@link #tryReserve} returned, or queues it if that was null. */
    void serveOrQueue(Waiter<C> waiter, @Nullable Pooled<C> reserved) {
        if (reserved != null) {
            waiter.serve(reserved);
        } else if (refusing) {
            waiter.fail(CLOSED, IS_CLOSED, null);
        } else if (waiters.tryTakePlace()) {
            home.execute(() -> enqueue(waiter));
        } else {
            waiter.fail(
                    OVERLOADED, "the queue for a connection is full, at maxWaiters = " + settings.maxWaiters(), null);
        }
    }

    boolean hasWaiters() {
        return waiters.hasPlacesTaken();
    }

    void requestUpdate() {
        if (!updateRequested.get() && updateRequested.compareAndSet(false, true)) {
            home.execute(() -> {
                updateRequested.set(false);
                update();
            });
        }
    }

    void connectionWorked() {
        home.execute(() -> {
            backoff.reset();
            update();
        });
    }

    LoopFuture<@Nullable Void> shutDown(long timeoutNanos) {
        long deadline = home.loop().nanoTime() + timeoutNanos;
        refusing = true;
        home.execute(() -> drainUntil(deadline));
        return terminated;
    }

    // The rest runs in the home queue.

    LoopFuture<Ready<C>> open(EventLoop loop) {
        return kind.open().apply(loop);
    }

    void attemptFailed(Throwable cause) {
        backoff.recordFailure(cause);
        if (settings.failFast() && count(slot -> slot.isOpening() || slot.usable() != null) == 0) {
            waiters.failAll(CONNECTION_LOST, "connecting failed with " + cause, cause);
        }
    }

    boolean hasMoreThanMinimum() {
        return usable.size() > settings.minConnections();
    }

    private void enqueue(Waiter<C> waiter) {
        long delay = waiter.deadline() - home.loop().nanoTime();
        waiters.add(waiter, home.schedule(() -> timeOut(waiter), delay));
        waiter.future().addListener(future -> {
            if (!future.isSuccess()) {
                home.execute(() -> withdraw(waiter));
            }
        });
        update();
    }

    private void withdraw(Waiter<C> waiter) {
        if (waiters.remove(waiter)) {
            update();
        }
    }

    private void timeOut(Waiter<C> waiter) {
        if (waiters.remove(waiter)) {
            // A pool that has all its connections is busy, whatever failed before they opened.
            Throwable cause = usable.size() < settings.maxConnections() ? backoff.lastFailure() : null;
            String why = cause != null
                    ? "connecting last failed with " + cause
                    : usable.size() + " open, of maxConnections = " + settings.maxConnections();
            waiter.fail(TIMEOUT, "no connection was free in time (" + why + ")", cause);
            update();
        }
    }

    /** Brings everything in line with the state. It may be called at any time, and more often than needed. */
    void update() {
        advanceSlots();
        serveWaiters();
        if (state == State.OPEN && home.loop().isShuttingDown()) {
            refusing = true;
            state = State.DRAINING;
        }
        if (state == State.STOPPING || home.loop().isShuttingDown()) {
            waiters.failAll(CLOSED, IS_CLOSED, backoff.lastFailure());
        }
        if (state == State.OPEN || (state == State.DRAINING && hasWaiters())) {
            openWhatIsNeeded();
        } else {
            slots.forEach(Slot::retire);
            advanceSlots();
            terminateIfEmpty();
        }
        mayGrow = state == State.OPEN && mayOpen() && count(Slot::isOpening) == 0;
    }

    private void advanceSlots() {
        slots.removeIf(slot -> slot.advance(state != State.STOPPING));
        List<Pooled<C>> connections = new ArrayList<>(slots.size());
        for (Slot<C> slot : slots) {
            Pooled<C> connection = slot.usable();
            if (connection != null) {
                connections.add(connection);
            }
        }
        if (!connections.equals(usable)) {
            usable = connections;
        }
    }

    private void serveWaiters() {
        for (Waiter<C> waiter = waiters.oldest(); waiter != null; waiter = waiters.oldest()) {
            Pooled<C> connection = reserve(waiter.weight(), waiter.caller());
            if (connection == null) {
                return;
            }
            waiter.leaveQueue(home.loop().nanoTime());
            waiter.serve(connection);
            // Only now may its place go, or its thread's next call could overtake it.
            waiters.remove(waiter);
        }
    }

    private void openWhatIsNeeded() {
        int belowMinimum = state == State.OPEN ? settings.minConnections() - usable.size() : 0;
        long needed = Math.max(belowMinimum, Math.ceilDiv(waiters.weight(), capacity())) - count(Slot::isOpening);
        for (; needed > 0 && mayOpen(); needed--) {
            openSlot(waiters.newestCaller());
        }
        long delay = backoff.remainingNanos();
        if (delay > 0 && backoffTimer == null) {
            backoffTimer = home.schedule(this::backoffEnded, delay);
        }
    }

    private void backoffEnded() {
        backoffTimer = null;
        update();
    }

    private void grow(@Nullable EventLoop caller) {
        if (state == State.OPEN && mayOpen() && count(Slot::isOpening) == 0) {
            openSlot(caller);
        }
        update();
    }

    /** A server that has been failing gets one attempt at a time. */
    private boolean mayOpen() {
        return slots.size() < settings.maxConnections()
                && !home.loop().isShuttingDown()
                && (!backoff.isFailing() || (backoff.remainingNanos() == 0 && count(Slot::isOpening) == 0));
    }

    private void openSlot(@Nullable EventLoop caller) {
        EventLoop loop = balancer.place(caller, candidate -> count(slot -> slot.loop() == candidate));
        slots.add(new Slot<>(this, home, settings, backoff, loop));
    }

    private int count(Predicate<Slot<C>> test) {
        return (int) slots.stream().filter(test).count();
    }

    private void drainUntil(long deadline) {
        if (terminated.isDone() || (drainTimer != null && deadline - drainDeadline >= 0)) {
            return;
        }
        cancel(drainTimer);
        drainDeadline = deadline;
        drainTimer = home.schedule(this::stop, deadline - home.loop().nanoTime());
        if (state == State.STOPPING) {
            stop();
        } else {
            state = State.DRAINING;
            update();
        }
    }

    private void loopEnded() {
        refusing = true;
        stop();
    }

    /** Connections on other loops may still be draining when the home loop ends, and keep the time that they have. */
    private void stop() {
        state = State.STOPPING;
        if (drainTimer != null) {
            var cause = new ClientException(CLOSED, true, "the pool was closed, and its time to drain ran out", null);
            slots.forEach(slot -> slot.abortIn(drainDeadline - home.loop().nanoTime(), cause));
        }
        update();
    }

    private void terminateIfEmpty() {
        if (slots.isEmpty() && terminated.succeed(null)) {
            state = State.STOPPING;
            cancel(backoffTimer);
            cancel(drainTimer);
            if (home.loop().inEventLoop()) {
                LoopEnd.remove(atLoopEnd);
            }
        }
    }

    private static void cancel(@Nullable Future<?> timer) {
        if (timer != null) {
            timer.cancel(false);
        }
    }
}
