package io.gyre.connection;

import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.PoolChange;
import io.gyre.buffer.internal.Segment;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Movable;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A connection that can change its loop. It takes the steps of a move, and its {@link Mover} decides when:
 *
 * <ol>
 *   <li>{@link #detachSocket()}: the socket begins to leave the driver. The connection goes on running meanwhile, and
 *       takes what the kernel had already completed, but starts no send.
 *   <li>{@link #leave}: once the socket has left, the connection gives up its memory, its timers and its ownership.
 *   <li>{@link #arrive}: the new loop takes those up again.
 *   <li>{@link #attachSocket()}: on the new loop, or on the old one if the move was called off after the first step.
 * </ol>
 */
public final class MovableConnection extends Connection implements Movable {
    private final StreamSocket socket;
    private final MoveListener layers;
    private final Ownership<LoopCore> ownership;
    private final Mover mover;

    /** The deadlines of its timers, in the order in which they were armed. Some may have fired since. */
    private final Map<Timer, Long> deadlines = new LinkedHashMap<>(2);

    /** Its loop's balancer, if the group rebalances. */
    private @Nullable LoopBalancer balancer;

    private boolean attached = true;

    /** What the kernel held when the socket began to leave, and has taken since. Only a driver can ask it again. */
    private long undeliveredWhileDetached;

    private MovableConnection(
            LoopCore core,
            StreamSocket socket,
            boolean unixDomain,
            SendLimits limits,
            Lease lease,
            ConnectionListener listener,
            MoveListener layers) {
        super(core, socket, unixDomain, limits, lease, listener);
        this.socket = socket;
        this.layers = layers;
        ownership = new Ownership<>(core, this::runTask);
        mover = new Mover(this, layers);
    }

    /** The result has the general type, so that a program with no movable channel never loads this class. */
    public static Connection create(
            LoopCore core,
            StreamSocket socket,
            boolean unixDomain,
            SendLimits limits,
            Lease lease,
            ConnectionListener listener,
            MoveListener layers) {
        return new MovableConnection(core, socket, unixDomain, limits, lease, listener, layers);
    }

    @Override
    public void open() {
        balancer = LoopBalancer.of(core());
        super.open();
    }

    @Override
    public void closed() {
        try {
            super.closed();
        } finally {
            mover.closed();
        }
    }

    // What other threads may ask while it moves.

    @Override
    public Mover mover() {
        return mover;
    }

    @Override
    public boolean inLoop() {
        return ownership.inLoop();
    }

    @Override
    public LoopCore currentCore() {
        return ownership.loop();
    }

    @Override
    public EventLoop loop() {
        return currentCore().loop();
    }

    @Override
    public boolean post(Runnable task) {
        return ownership.post(task);
    }

    @Override
    public <T extends @Nullable Object> Promise<T> newPromise() {
        return currentCore().<T>newPromise(this);
    }

    // The entries that take time, which the balancer may be measuring.

    @Override
    public void received(Segment data) {
        int bytes = data.length();
        long began = beginWork();
        super.received(data);
        endWork(began, bytes);
    }

    @Override
    public void sent(long bytes) {
        if (!attached && undeliveredWhileDetached != StreamSocket.UNKNOWN) {
            undeliveredWhileDetached += bytes;
        }
        long began = beginWork();
        super.sent(bytes);
        endWork(began, bytes);
    }

    @Override
    protected void flush() {
        long began = beginWork();
        super.flush();
        endWork(began, 0);
    }

    private void runTask(Runnable task) {
        long began = beginWork();
        core().runSafely(task);
        endWork(began, 0);
    }

    private long beginWork() {
        return balancer == null ? LoopBalancer.NOT_MEASURED : balancer.beginWork();
    }

    private void endWork(long began, long bytes) {
        if (began != LoopBalancer.NOT_MEASURED && balancer != null) {
            balancer.endWork(mover, began, bytes);
        }
    }

    // What a socket with no driver cannot do waits until it has one.

    @Override
    long sendFront(SendQueue queue, boolean urgent) throws IOException {
        return attached ? super.sendFront(queue, urgent) : StreamSocket.IN_FLIGHT;
    }

    @Override
    boolean isSendDeferred() {
        return !attached || super.isSendDeferred();
    }

    @Override
    void check() {
        if (attached) {
            super.check();
        }
    }

    @Override
    long undeliveredBytes() {
        return attached ? super.undeliveredBytes() : undeliveredWhileDetached;
    }

    @Override
    void arm(Timer timer, long deadline) {
        deadlines.remove(timer);
        deadlines.put(timer, deadline);
        super.arm(timer, deadline);
    }

    @Override
    void disarm(Timer timer) {
        deadlines.remove(timer);
        super.disarm(timer);
    }

    // The steps of a move.

    void detachSocket() {
        undeliveredWhileDetached = undeliveredBytes();
        attached = false;
        socket.detach();
    }

    @Override
    public void detached() {
        mover.socketDetached();
    }

    /** Leaves the loop, unless it throws. The caller must not touch the connection afterwards. */
    void leave(LoopCore destination, PoolChange memory) {
        LoopCore core = core();
        layers.leavePool(memory);
        sender().leavePool(memory);
        deadlines.keySet().removeIf(timer -> !timer.isArmed());
        deadlines.keySet().forEach(core::disarm);
        // This pause is the old loop's, which could no longer clear it.
        state().setPaused(Pauser.MEMORY_GUARD, false, true);
        core.handOver(this);
        core.counters().channelMovedOut();
        ownership.leave(destination);
    }

    /** Joins the calling loop. The socket is still to be attached, and the tasks that came meanwhile to be run. */
    void arrive(LoopCore core, PoolChange memory) {
        setCore(core);
        ownership.arrive(core);
        core.add(this);
        core.counters().channelMovedIn();
        balancer = null;
        guard(() -> {
            balancer = LoopBalancer.of(core);
            memory.finish(core.pool());
            // Timers that are overdue fire in the order in which they are armed.
            deadlines.entrySet().stream()
                    .sorted((first, second) -> Long.signum(first.getValue() - second.getValue()))
                    .forEachOrdered(timer -> core.arm(timer.getKey(), timer.getValue()));
            MemoryGuard.current().opened(this);
        });
    }

    void attachSocket() {
        try {
            socket.attach(core().driver(), this);
        } catch (Throwable error) {
            // Usually a callback has aborted it meanwhile. With no driver, no event will say that the socket has
            // closed.
            abort(error);
            closed();
            return;
        }
        attached = true;
        sender().forgetSendInFlight();
        guard(this::repeatLook);
    }

    void runWaitingTasks() {
        ownership.runWaitingTasks();
    }
}
