package io.gyre.channel;

import io.gyre.buffer.internal.Segment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Moves a connection's input up its pipeline, and knows every reason not to. All callbacks but a stage's outbound ones
 * start in {@link #pump()}, which is only called from the top of the loop; so none runs inside another.
 */
final class Inbound {
    private static final int BY_HANDLER = 1;
    private static final int BY_FLOW = 1 << 1;
    private static final int CLOSING = 1 << 2;

    /** The nodes must return to the pump, as the pipeline has changed or a notice is due. */
    private static final int RESTART = 1 << 3;

    private static final int DEAD = 1 << 4;

    /** A closing channel has thrown input away, so what follows would have a gap. */
    private static final int DROPPED = 1 << 5;

    /**
     * Another thread has cleared a pause, which still holds until the pump next starts from the handler. Otherwise it
     * could end half-way through a pass, with some nodes skipped and those below them run.
     */
    private static final int RESUMED = 1 << 6;

    /** The bits from here up count the {@link Pause}s that are set. */
    private static final int ONE_PAUSE = 1 << 8;

    private static final int PAUSES = ~(CLOSING | RESTART | DEAD | DROPPED | RESUMED);
    private static final int NOTICES_AT_A_TIME = 64;

    private static final AtomicIntegerFieldUpdater<Inbound> HALT =
            AtomicIntegerFieldUpdater.newUpdater(Inbound.class, "halt");

    /** A callback that pauses do not hold back. One with no node deals with its own errors. */
    private record Notice(@Nullable Node node, Node.Action action) {}

    private final Connection connection;

    /** Zero while messages may flow. One word, so that the check before each message is one load. */
    private volatile int halt;

    private int demands;
    private boolean pumping;
    private boolean again;
    private boolean reading;
    private @Nullable ArrayDeque<Notice> notices;

    Inbound(Connection connection) {
        this.connection = connection;
    }

    void received(Segment data) {
        if (discards()) {
            set(DROPPED);
            data.release();
            return;
        }
        if (demands > 0) {
            ReadAhead.count(connection, data.length());
        }
        Node first = connection.wire.above();
        Node.BUFFERS.chain(first.bytes()).append(data);
        first.fresh = true;
        pump();
    }

    // A closing channel goes on reading, or a peer that writes before it reads would never take the last reply.
    private boolean discards() {
        return isClosing() && ((halt & DROPPED) != 0 || (demands == 0 && !stagesMayYetAsk()));
    }

    // Not while a file that no stage holds up keeps the close back: that waits for the peer, which may in turn be
    // waiting to be read.
    private boolean stagesMayYetAsk() {
        return connection.flow.hasStages
                && !connection.queue.isClosing()
                && (connection.outbound.currentFile() == null || connection.extras.held > 0);
    }

    void pump() {
        if (pumping) {
            again = true;
            return;
        }
        pumping = true;
        connection.lease.enter();
        connection.core.working(connection);
        connection.queue.batchChanged();
        try {
            runCallbacks();
            compact();
        } finally {
            connection.core.working(null);
            connection.lease.exit();
            pumping = false;
            connection.queue.batchChanged();
        }
        connection.settle();
    }

    private void runCallbacks() {
        int budget = NOTICES_AT_A_TIME;
        do {
            again = false;
            if ((halt & (RESTART | RESUMED)) != 0) {
                clear(RESTART | RESUMED);
            }
            runMoves();
            if (isDead()) {
                return;
            }
            HandlerNode top = connection.top();
            top.open();
            if (top != connection.top()) {
                // It has upgraded, and the new handler must be opened before it hears anything.
                again = true;
            } else if (notices == null || notices.isEmpty()) {
                // From the handler back, since what got furthest arrived first.
                for (Node node = connection.top(); node != connection.wire && !again; node = node.below()) {
                    node.drain();
                }
                BadInput fault = connection.extras.badInput;
                if (fault != null) {
                    fault.closeIfDue(connection);
                }
            } else if (budget-- > 0) {
                run(notices.remove());
                again = true;
            } else {
                // Callbacks that keep causing each other wait their turn like everybody else.
                connection.wake();
                runMoves();
                return;
            }
        } while (again);
    }

    private void run(Notice notice) {
        Node node = notice.node;
        if (node == null) {
            connection.top().call(notice.action);
        } else if (!node.removed) {
            node.call(notice.action);
        }
    }

    private void compact() {
        for (Node node = connection.wire.above; node != null; node = node.above) {
            node.compact();
        }
    }

    boolean mayRun(Node node) {
        int reasons = halt;
        return reasons == 0 || ((reasons & (RESTART | DEAD)) == 0 && isDemanded(node));
    }

    /** Whether a node has to wait for something other than the pump itself. */
    boolean isHalted(Node node) {
        return (halt & ~RESTART) != 0 && (isDead() || !isDemanded(node));
    }

    private boolean isDemanded(Node from) {
        for (Node node = from; demands > 0 && node != null; node = node.above) {
            if (node instanceof StageNode stage && stage.demanding) {
                return true;
            }
        }
        return false;
    }

    /** Queues a callback of a node, or of the handler if that is null, ahead of any message. */
    void notice(@Nullable Node node, Node.Action action) {
        if (isDead()) {
            return;
        }
        if (notices == null) {
            notices = new ArrayDeque<>(2);
        }
        notices.add(new Notice(node, action));
        restart();
    }

    /** Moves waiting input after an edit: at once, unless a callback may be reading it. */
    void rearrange(List<Node> sources, Runnable move) {
        Runnable earlier = connection.extras.moves;
        boolean inUse = pumping
                && sources.stream()
                        .anyMatch(node -> node.fresh || (node instanceof StageNode stage && stage.isReceiving()));
        connection.ownExtras().moves = earlier == null
                ? move
                : () -> {
                    earlier.run();
                    move.run();
                };
        if (earlier == null && !inUse) {
            runMoves();
        }
        restart();
    }

    private void runMoves() {
        Runnable due = connection.extras.moves;
        if (due != null) {
            connection.ownExtras().moves = null;
            connection.lease.enter();
            due.run();
            connection.lease.exit();
        }
    }

    void restart() {
        if (pumping) {
            set(RESTART);
        }
        poke();
    }

    /** Makes sure that the pump looks at every node again. Any thread. */
    void poke() {
        if (connection.core.inLoop() && pumping) {
            again = true;
        } else {
            connection.wake();
        }
    }

    /** Tells the socket whether to read. */
    void updateReading() {
        int reasons = halt;
        boolean wanted =
                (reasons & ~(RESTART | RESUMED)) == 0 || (demands > 0 && ReadAhead.makeRoom(connection)) || discards();
        if (wanted != reading && (reasons & DEAD) == 0) {
            reading = wanted;
            connection.socket.setReading(wanted);
        }
    }

    boolean isPumping() {
        return pumping;
    }

    boolean isPaused() {
        return (halt & PAUSES) != 0;
    }

    boolean isPausedByHandler() {
        return (halt & BY_HANDLER) != 0;
    }

    boolean isClosing() {
        return (halt & CLOSING) != 0;
    }

    boolean isDead() {
        return (halt & DEAD) != 0;
    }

    boolean hasNotices() {
        return notices != null && !notices.isEmpty();
    }

    void setPausedByHandler(boolean paused) {
        if (paused) {
            notePause();
            change(BY_HANDLER, true);
        } else if (isPausedByHandler()) {
            HALT.accumulateAndGet(this, resumeMark(), (word, mark) -> (word & ~BY_HANDLER) | mark);
            poke();
        }
    }

    void setPausedByFlow(boolean paused) {
        change(BY_FLOW, paused);
    }

    void countPause(int delta) {
        if (delta > 0) {
            notePause();
            HALT.addAndGet(this, ONE_PAUSE);
        } else {
            HALT.accumulateAndGet(this, resumeMark(), (word, mark) -> (word - ONE_PAUSE) | mark);
        }
        poke();
    }

    private int resumeMark() {
        return connection.core.inLoop() ? 0 : RESUMED;
    }

    private void notePause() {
        Extras extras = connection.extras;
        if (extras.inputLent) {
            extras.pausedWhileLent = true;
        }
    }

    void countDemand(int delta) {
        demands += delta;
        poke();
    }

    void beginClosing() {
        change(CLOSING, true);
    }

    void die() {
        set(CLOSING | DEAD);
    }

    private void change(int bit, boolean on) {
        if (((halt & bit) != 0) != on) {
            if (on) {
                set(bit);
            } else {
                clear(bit);
            }
            poke();
        }
    }

    private void set(int bits) {
        HALT.accumulateAndGet(this, bits, (word, mask) -> word | mask);
    }

    private void clear(int bits) {
        HALT.accumulateAndGet(this, bits, (word, mask) -> word & ~mask);
    }
}
