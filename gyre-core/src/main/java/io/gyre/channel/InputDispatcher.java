package io.gyre.channel;

import io.gyre.buffer.internal.Segment;
import io.gyre.connection.Connection;
import io.gyre.connection.ConnectionListener.Backlog;
import io.gyre.connection.ConnectionListener.Demand;
import io.gyre.connection.ConnectionState;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Moves a connection's input up its pipeline. All callbacks but a stage's outbound ones start in {@link #dispatch()},
 * which is only called from the top of the loop; so none runs inside another.
 */
final class InputDispatcher {
    private static final int CALLBACKS_AT_A_TIME = 64;

    /** A callback that pauses do not hold back. With no stage, it counts as the handler's. */
    private record PendingCallback(@Nullable StageNode stage, Callback callback) {}

    /**
     * A fault after which the input cannot go on. It closes the channel behind the messages that came before it.
     *
     * @param reportedByStage whether a stage failed with it, so that the handler is not told and cannot reply
     */
    private record Fault(Throwable error, boolean reportedByStage) {}

    /** What a connection that only exchanges messages never needs. */
    private static final class Rare {
        private final ArrayDeque<PendingCallback> callbacks = new ArrayDeque<>(2);

        /** The size of {@link #callbacks}, for other threads to read. */
        private volatile int callbackCount;

        private @Nullable Fault fault;

        /** How many stages want input through pauses and a close. */
        private int demands;

        /** The bytes read for such a stage since nothing last waited above it. Messages have no known size. */
        private long readAhead;

        private volatile @Nullable BorrowedInput borrowed;

        /** The fault that the handler has been told of. */
        private volatile @Nullable Throwable badInput;
    }

    private final PipelineRunner runner;
    private boolean dispatching;

    /** Whether something has changed, so that every node needs another look. */
    private boolean due;

    /** Whether the nodes must return to {@link #runCallbacks()} first, as after an edit or for a pending callback. */
    private boolean interrupted;

    private volatile @Nullable Rare rare;

    InputDispatcher(PipelineRunner runner) {
        this.runner = runner;
    }

    void received(Segment data) {
        int length = data.length();
        Rare more = rare;
        boolean pilesUp = more != null && more.demands > 0 && hasInputAbove(highestDemanding());
        runner.nodes().first().addSegment(data);
        if (more != null && more.demands > 0) {
            more.readAhead = pilesUp ? more.readAhead + length : 0;
        }
        dispatch();
    }

    /** Makes sure that every node gets another look, at the next service if none is getting one now. */
    void requestDispatch() {
        due = true;
        if (!dispatching) {
            runner.connection().requestService();
        }
    }

    /** Like {@link #requestDispatch()}, and stops the pass that is going on at the next message. */
    void interrupt() {
        interrupted = dispatching;
        requestDispatch();
    }

    /** Queues a callback of a stage, or of the handler if that is null, ahead of any message. */
    void defer(@Nullable StageNode stage, Callback callback) {
        if (!runner.state().isTerminating()) {
            Rare more = rare();
            more.callbacks.add(new PendingCallback(stage, callback));
            more.callbackCount = more.callbacks.size();
            interrupt();
        }
    }

    /** How many deferred callbacks wait. Any thread. */
    int pendingCallbacks() {
        Rare more = rare;
        return more == null ? 0 : more.callbackCount;
    }

    /** Sends an event on from a node, or from the socket if that is null. */
    void fire(@Nullable Node from, Object event) {
        // The receiver is looked up on delivery, as an earlier event may have edited the pipeline.
        defer(null, () -> runner.nodes().after(from).receiveEvent(event));
    }

    void dispatchIfDue() {
        if (due) {
            dispatch();
        }
    }

    void dispatch() {
        assert !dispatching : "callbacks never run inside each other";
        Connection connection = runner.connection();
        runner.lease().enter();
        dispatching = true;
        try {
            connection.beginBatch();
            runCallbacks();
            keepLentFrameIfNeeded();
            runner.nodes().compact();
        } finally {
            dispatching = false;
            interrupted = false;
            runner.lease().exit();
            connection.endBatch();
        }
    }

    private void runCallbacks() {
        NodeList nodes = runner.nodes();
        int budget = CALLBACKS_AT_A_TIME;
        do {
            due = false;
            interrupted = false;
            runner.connection().confirmResume();
            nodes.finishEdits();
            if (runner.state().isTerminating()) {
                return;
            }
            HandlerNode handler = nodes.handler();
            handler.open();
            Rare more = rare;
            if (handler != nodes.handler()) {
                // It has upgraded, and the new handler must be opened before it hears anything.
                due = true;
            } else if (more == null || more.callbacks.isEmpty()) {
                // The handler's end goes first, since what got furthest arrived first.
                for (Node node = handler; node != null && !due; node = node.below()) {
                    node.drain();
                }
                closeForFaultIfDue();
            } else if (budget-- > 0) {
                more.callbackCount = more.callbacks.size() - 1;
                run(more.callbacks.remove());
                due = true;
            } else {
                // Callbacks that keep causing each other wait their turn like everybody else.
                nodes.finishEdits();
                due = true;
                runner.connection().requestService();
                return;
            }
        } while (due);
    }

    private void run(PendingCallback pending) {
        if (pending.stage == null) {
            runner.nodes().handler().call(pending.callback);
        } else if (!pending.stage.isRemoved()) {
            pending.stage.call(pending.callback);
        }
    }

    boolean isDispatching() {
        return dispatching;
    }

    /** Whether a node may take its next message. */
    boolean mayRun(Node node) {
        return !interrupted && !isHeldUp(node);
    }

    /** The same, for a hot loop that has the state at hand. */
    boolean mayRun(Node node, ConnectionState state) {
        return (state.mayDeliver() && !interrupted) || mayRun(node);
    }

    /** Whether a node has to wait for a pause or a close. */
    boolean isHeldUp(Node node) {
        return !runner.state().mayDeliver() && (runner.state().isTerminating() || !isDemanded(node));
    }

    /** A message that has to wait may have a lent frame inside, which must then outlast its loan. */
    void keepLentFrameIfNeeded() {
        if (runner.lease().isLending()) {
            for (Node node = runner.nodes().first(); node != null; node = node.above()) {
                if (node.hasMessages()) {
                    runner.lease().keepLentFrame();
                    return;
                }
            }
        }
    }

    // Input that a stage demands.

    void countDemand(int change) {
        rare().demands += change;
        requestDispatch();
    }

    private boolean isDemanded(Node from) {
        Rare more = rare;
        for (Node node = from; more != null && more.demands > 0 && node != null; node = node.above()) {
            if (node instanceof StageNode stage && stage.isDemanding()) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Node highestDemanding() {
        Node node = runner.nodes().handler();
        while (node != null && !(node instanceof StageNode stage && stage.isDemanding())) {
            node = node.below();
        }
        return node;
    }

    Demand demand() {
        Rare more = rare;
        if (more == null || more.demands == 0) {
            return stagesMayYetAsk() ? Demand.LATER : Demand.NEVER;
        }
        if (more.readAhead <= runner.limits().maxUnreadBytes()) {
            return Demand.NOW;
        }
        Node stage = highestDemanding();
        if (runner.state().isClosing()) {
            // Nobody will take what has piled up, so it makes room.
            for (Node node = runner.nodes().after(stage); node != null; node = node.above()) {
                node.refuseInput();
            }
        }
        return hasInputAbove(stage) ? Demand.LATER : Demand.NOW;
    }

    // While sendFile delays the close, keep reading and discard: the peer may not read until we do.
    private boolean stagesMayYetAsk() {
        boolean waitsForFile = runner.output().hasFile() && runner.sender().heldBytes() == 0;
        return runner.state().phase() == ConnectionState.Phase.CLOSING
                && !waitsForFile
                && runner.nodes().hasStages();
    }

    // What waits.

    /** Whether input waits anywhere above a node, or above the socket if that is null. */
    private boolean hasInputAbove(@Nullable Node from) {
        for (Node node = from == null ? runner.nodes().first() : from.above(); node != null; node = node.above()) {
            if (node.hasInput()) {
                return true;
            }
        }
        Rare more = rare;
        BorrowedInput borrowed = more == null ? null : more.borrowed;
        return borrowed != null && borrowed.isOut();
    }

    /** Another thread's resume has yet to make a dispatch due, and shows only in the state. */
    boolean hasInputDue() {
        return (due || !runner.state().mayDeliver()) && hasInputAbove(null);
    }

    /** Whether all the input so far has been taken, and no callback or edit is due. */
    boolean isIdle() {
        return !due && !hasInputAbove(null) && runner.nodes().first().unreadBytes() == 0;
    }

    Backlog backlog() {
        Rare more = rare;
        if (isStuck()) {
            return hasInputAbove(null) || !runner.state().hasInputEnded() ? Backlog.STUCK : Backlog.EMPTY;
        }
        return hasInputAbove(null) || (more != null && !more.callbacks.isEmpty()) ? Backlog.WAITING : Backlog.EMPTY;
    }

    /** Lost output never drains, so a channel that waited for such a pause could be kept open by any peer. */
    private boolean isStuck() {
        return runner.state().isPausedByHandler() && runner.nodes().handler().mayAwaitWritable();
    }

    /** Notes that the handler has taken its raw bytes to another thread, and may give some back. */
    BorrowedInput lendInput(HandlerNode borrower) {
        BorrowedInput borrowed = new BorrowedInput(borrower);
        rare().borrowed = borrowed;
        return borrowed;
    }

    /** Somebody has paused the channel. Any thread. */
    void paused() {
        Rare more = rare;
        BorrowedInput borrowed = more == null ? null : more.borrowed;
        if (borrowed != null) {
            borrowed.paused();
        }
    }

    // Bad input.

    /** A node can take no more input. The channel closes once the input that had passed it has been delivered. */
    void failed(Node node, Throwable error, boolean reportedByStage) {
        Fault fault = new Fault(error, reportedByStage);
        if (cannotWait(fault) || !hasInputAbove(node)) {
            closeFor(fault);
        } else if (rare().fault == null || reportedByStage) {
            runner.connection().recordCause(error);
            rare().fault = fault;
            requestDispatch();
        }
    }

    /** Like an end of input, a fault that has had to wait also waits for every pause. */
    private void closeForFaultIfDue() {
        Rare more = rare;
        Fault fault = more == null ? null : more.fault;
        if (fault != null && (cannotWait(fault) || !(runner.state().isPaused() || hasInputAbove(null)))) {
            rare().fault = null;
            closeFor(fault);
        }
    }

    private boolean cannotWait(Fault fault) {
        return runner.state().isClosing() || (fault.reportedByStage && isStuck());
    }

    private void closeFor(Fault fault) {
        if (fault.reportedByStage || runner.state().isClosing()) {
            runner.close(fault.error);
        } else {
            rare().badInput = fault.error;
            runner.nodes().handler().error(fault.error);
            runner.closeWhenDone(fault.error);
        }
    }

    /** Whether an error that the handler was given is the input's, and not its own. Any thread. */
    boolean isBadInput(Throwable error) {
        Rare more = rare;
        return more != null && more.badInput == error;
    }

    private Rare rare() {
        Rare more = rare;
        if (more == null) {
            more = new Rare();
            rare = more;
        }
        return more;
    }
}
