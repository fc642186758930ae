package io.gyre.connection;

import io.gyre.buffer.internal.PoolChange;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.connection.Move.Reason;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the moves of one {@link MovableConnection}, one at a time and in the order in which they were asked for.
 * Methods are for the connection's loop unless they say otherwise.
 *
 * <p>Callbacks go on running while the socket leaves its driver. So whether the connection may move is asked twice:
 * first to spare the socket that work, and again at the last moment, when the answer can no longer change.
 */
public final class Mover {
    private final MovableConnection connection;
    private final MoveListener layers;

    /** The first is under way, and the others wait for it. */
    private final ArrayDeque<Move> moves = new ArrayDeque<>(1);

    private final AtomicInteger stays = new AtomicInteger();
    private final Rest rest = new Rest();
    private volatile @Nullable Mover partner;

    /** Whether its loop is the pair's, if the two ends were sent different ways at once. */
    private volatile boolean firstOfPair;

    private @Nullable ConnectionTimer look;
    private long began;

    Mover(MovableConnection connection, MoveListener layers) {
        this.connection = connection;
        this.layers = layers;
    }

    /** Asks for a move to a loop of the same group. Any thread. */
    public LoopFuture<@Nullable Void> moveTo(EventLoop destination) {
        Promise<@Nullable Void> done = connection.newPromise();
        if (!post(new Move(LoopCore.of(destination), Reason.REQUESTED, done))) {
            done.fail(connection.state().closedError());
        }
        return done;
    }

    /** Refuses moves until the future has completed, and the listeners that it has now have run. Any thread. */
    public void stayUntil(LoopFuture<?> done) {
        stays.incrementAndGet();
        done.addListener(_ -> connection.post(stays::decrementAndGet));
    }

    /** Makes two connections move together from now on, if they are of one group. Any thread. */
    public void pairWith(Mover other) {
        if (connection.loop().parent() != other.connection.loop().parent()) {
            // Each group has its own transport, memory limit and shutdown, so no connection may follow into another.
            return;
        }
        firstOfPair = true;
        partner = other;
        other.partner = this;
    }

    /** The connection that it moves with, if that is on the calling loop. */
    @Nullable
    Mover partnerHere() {
        Mover other = partner;
        return other != null && other.connection.inLoop() ? other : null;
    }

    /** Whether it is open on the calling loop, and not about to leave. Any loop. */
    boolean isSettledHere() {
        return connection.inLoop() && moves.isEmpty() && connection.state().phase() == Phase.OPEN;
    }

    Rest rest() {
        return rest;
    }

    private boolean post(Move move) {
        return connection.post(() -> add(move));
    }

    void add(Move move) {
        moves.add(move);
        if (connection.state().isClosed()) {
            closed();
        } else if (moves.size() == 1) {
            lookFirst();
        }
    }

    /** A move begins behind a look at the socket, so that moves in quick succession cannot starve input and timers. */
    private void lookFirst() {
        if (look == null) {
            look = new ConnectionTimer(connection, _ -> begin());
        }
        began = connection.nanoTime();
        look.start(began);
    }

    private void begin() {
        Move move = moves.element();
        LoopCore here = connection.core();
        if (move.done() != null && move.done().isDone()) {
            next();
            return;
        }
        boolean leads = move.reason() != Reason.FOLLOWING && move.reason() != Reason.REJOINING;
        String refusal = move.destination() == here ? null : refusal(move, leads ? partnerHere() : null);
        if (refusal != null) {
            refuse(refusal, move.reason() == Reason.FOLLOWING);
            return;
        }
        if (leads) {
            sendPartner(move.destination(), Reason.FOLLOWING);
        }
        if (move.destination() == here) {
            succeed();
        } else {
            connection.detachSocket();
        }
    }

    /** Why the move cannot be made now, or null if it can. */
    private @Nullable String refusal(Move move, @Nullable Mover alongside) {
        // The layers are asked first, because their callbacks may change all the rest.
        String decliner = connection.state().phase() == Phase.OPEN ? layers.whoDeclines() : null;
        if (connection.state().phase() != Phase.OPEN) {
            return "it is closing";
        } else if (decliner != null) {
            return decliner + " declined in canMove";
        } else if (stays.get() > 0) {
            return "it stays until a blocking call or another future completes";
        } else if (connection.core().isShuttingDown() || move.destination().isShuttingDown()) {
            return "one of the loops is shutting down";
        } else if (connection.pool().budget().isTight()) {
            return "the group is near maxBufferBytes, and a move copies what is queued";
        }
        String ofPartner = alongside == null ? null : alongside.refusal(move, null);
        return ofPartner == null ? null : "the other end of its pipe cannot, as " + ofPartner;
    }

    private void sendPartner(LoopCore destination, Reason reason) {
        Mover other = partner;
        if (other != null
                && !connection.state().isClosing()
                && !other.connection.state().isClosing()) {
            var _ = other.post(new Move(destination, reason, null));
        }
    }

    /** The socket has left its driver. */
    void socketDetached() {
        Move move = moves.element();
        LoopCore from = connection.core();
        LoopCore to = move.destination();
        // A loop with no channels ends as soon as it is shut down. The hold makes it wait for one that is on its way.
        to.hold();
        PoolChange memory = new PoolChange();
        String refusal = tryToLeave(move, memory);
        if (refusal != null) {
            to.release();
            refuse(refusal, move.reason() != Reason.REJOINING);
            connection.attachSocket();
        } else if (!to.post(() -> arrive(from, to, memory))) {
            arrive(from, from, memory);
        }
    }

    /** Returns null if the connection has left, or else why it has not. */
    private @Nullable String tryToLeave(Move move, PoolChange memory) {
        try {
            String refusal = refusal(move, null);
            if (refusal == null) {
                connection.leave(move.destination(), memory);
            }
            return refusal;
        } catch (Throwable error) {
            connection.crash(error);
            return "it failed with " + error;
        }
    }

    /** Runs on the new loop, or on the old one if the new one took no task. */
    private void arrive(LoopCore from, LoopCore here, PoolChange memory) {
        Move move = moves.element();
        connection.arrive(here, memory);
        move.destination().release();
        if (here == from) {
            refuse(move.destination() + " has ended, or could not start", move.reason() != Reason.REJOINING);
        } else {
            connection.guard(() -> layers.moved(from.loop()));
            record(from, move, null);
            rest.moved(move.reason(), connection.nanoTime());
            if (firstOfPair) {
                sendPartner(here, Reason.REJOINING);
            }
            succeed();
        }
        connection.attachSocket();
        connection.runWaitingTasks();
    }

    private void succeed() {
        Promise<@Nullable Void> done = moves.element().done();
        if (done != null) {
            done.succeed(null);
        }
        next();
    }

    /** Ends the move that is under way. If the partner may have gone ahead, it is called back. */
    private void refuse(String why, boolean recallPartner) {
        Move move = moves.element();
        record(connection.core(), move, why);
        rest.refused(connection.nanoTime());
        if (move.done() != null) {
            move.done()
                    .fail(
                            connection.state().phase() == Phase.OPEN
                                    ? new IllegalStateException(
                                            connection + " cannot move to " + move.destination() + ": " + why)
                                    : connection.state().closedError());
        }
        if (recallPartner) {
            sendPartner(connection.core(), Reason.REJOINING);
        }
        next();
    }

    private void next() {
        moves.remove();
        if (!moves.isEmpty()) {
            lookFirst();
        }
    }

    private void record(LoopCore from, Move move, @Nullable String refusal) {
        if (FlightRecorder.isInitialized()) {
            MoveEvent.record(connection, from.name(), move, connection.nanoTime() - began, refusal);
        }
    }

    /** The connection has closed, so no move that waits will be made. */
    void closed() {
        if (look != null) {
            look.stop();
        }
        while (!moves.isEmpty()) {
            Promise<@Nullable Void> done = moves.remove().done();
            if (done != null) {
                done.fail(connection.state().closedError());
            }
        }
    }
}
