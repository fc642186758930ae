package io.gyre.connection;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Where a connection is in its life: its phase, the state of each direction, its pauses and its first cause. Any thread
 * may read it. All but the cause is one atomic word, so the check before each message is one load.
 */
@SuppressWarnings("EnumOrdinal") // The ordinals are what the word stores, and they never leave this class.
public final class ConnectionState {
    /** The phases, in the order in which they can follow each other. */
    public enum Phase {
        OPEN,

        /** The socket has failed. Input that came before is still being delivered. */
        FAILED,

        /** A close has begun, and is passing the layers above. No more messages are delivered. */
        CLOSING,

        /** The close has passed every layer, and waits for the send queue to drain. */
        FLUSHING,

        /** The kernel has all the output. The socket stays open, so that late input does not cause a reset. */
        LINGERING,

        /** The loop has yet to reset the socket. */
        ABORTING,

        /** The socket is being closed, and the kernel may still hold memory of ours. */
        RELEASING,

        CLOSED
    }

    enum Input {
        OPEN,

        /** Some input was thrown away during a close. The rest must follow it, or the stream would have a gap. */
        DISCARDING,

        ENDED
    }

    enum Output {
        OPEN,

        /** The output ends as soon as the send queue has drained. */
        ENDING,

        /** The output has ended, after everything that was written. */
        ENDED,

        /** A write was lost, so no later one may be sent. */
        LOST
    }

    enum Event {
        CLOSE,
        CLOSE_PASSED,
        LINGER,
        RELEASE,
        SOCKET_ERROR,
        ABORT,
        SOCKET_RESET,
        SOCKET_CLOSED,
        INPUT_DISCARDED,
        INPUT_ENDED,
        END_OUTPUT,
        OUTPUT_ENDED,
        OUTPUT_LOST
    }

    /** Who pauses the input. Reading resumes when all of them have resumed. */
    public enum Pauser {
        HANDLER(BY_HANDLER),

        /** The connection itself, for back-pressure or a shortage of memory. */
        CONNECTION(BY_CONNECTION),

        /** The loop's {@link MemoryGuard}, for a moment. It also stops the input that a layer above demands. */
        MEMORY_GUARD(BY_MEMORY_GUARD),

        /** Anybody else. These pauses are counted, so each needs exactly one resume. */
        OTHER(ONE_COUNTED_PAUSE);

        private final int bit;

        Pauser(int bit) {
            this.bit = bit;
        }
    }

    private static final int PHASE = 0b111;
    private static final int INPUT_SHIFT = 3;
    private static final int OUTPUT_SHIFT = 5;
    private static final int DIRECTION = 0b11;
    private static final int SOCKET_FAILED = 1 << 7;

    /**
     * Another thread has cleared a pause, which still holds until the loop has seen that. Otherwise it could end in the
     * middle of a pass through the layers above, so that later input overtakes earlier.
     */
    private static final int RESUME_PENDING = 1 << 8;

    private static final int SERVICE_POSTED = 1 << 9;
    private static final int BY_HANDLER = 1 << 10;
    private static final int BY_CONNECTION = 1 << 11;
    private static final int BY_MEMORY_GUARD = 1 << 12;
    private static final int ONE_COUNTED_PAUSE = 1 << 13;
    private static final int PAUSES = -BY_HANDLER;

    /** Every phase after FAILED has one of these bits. */
    private static final int CLOSE_BEGUN = 0b110;

    private static final Phase[] PHASES = Phase.values();
    private static final Input[] INPUTS = Input.values();
    private static final Output[] OUTPUTS = Output.values();

    /** Takes the place of a cause once it is too late for one. */
    private static final Object NO_CAUSE = new Object();

    private static final AtomicIntegerFieldUpdater<ConnectionState> WORD =
            AtomicIntegerFieldUpdater.newUpdater(ConnectionState.class, "word");
    private static final AtomicReferenceFieldUpdater<ConnectionState, @Nullable Object> CAUSE =
            AtomicReferenceFieldUpdater.newUpdater(ConnectionState.class, Object.class, "cause");

    private volatile int word;
    private volatile @Nullable Object cause;

    ConnectionState() {}

    /** Makes every change of phase or direction. An event that is late or repeated does nothing and returns false. */
    boolean apply(Event event) {
        while (true) {
            int before = word;
            int after = next(before, event);
            assert isConsistent(after) : event + " leads to " + describe(after);
            if (after == before) {
                return false;
            }
            if (WORD.compareAndSet(this, before, after)) {
                if (reached(after, Phase.RELEASING)) {
                    CAUSE.compareAndSet(this, null, NO_CAUSE);
                }
                return true;
            }
        }
    }

    private static int next(int word, Event event) {
        Phase phase = phaseOf(word);
        boolean late = reached(word, Phase.ABORTING);
        assert isPossible(word, event) : event + " cannot happen in " + describe(word);
        return switch (event) {
            case CLOSE -> advance(word, phase == Phase.FAILED ? Phase.RELEASING : Phase.CLOSING);
            case CLOSE_PASSED -> advance(word, Phase.FLUSHING);
            case LINGER -> advance(word, Phase.LINGERING);
            case RELEASE -> late ? word : advance(word, Phase.RELEASING);
            case SOCKET_ERROR ->
                late ? word : advance(loseOutput(word) | SOCKET_FAILED, closing(word) ? Phase.RELEASING : Phase.FAILED);
            case ABORT -> late ? word : advance(loseOutput(word), Phase.ABORTING);
            case SOCKET_RESET -> advance(word, Phase.RELEASING);
            case SOCKET_CLOSED -> advance(word, Phase.CLOSED);
            case INPUT_DISCARDED -> inputOf(word) == Input.OPEN ? with(word, Input.DISCARDING) : word;
            case INPUT_ENDED -> with(word, Input.ENDED);
            case END_OUTPUT -> outputOf(word) == Output.OPEN ? with(word, Output.ENDING) : word;
            case OUTPUT_ENDED -> outputOf(word) == Output.LOST ? word : with(word, Output.ENDED);
            case OUTPUT_LOST -> loseOutput(word);
        };
    }

    /** Whether an event can happen now, if only as a late or repeated one. */
    boolean isPossible(Event event) {
        return isPossible(word, event);
    }

    private static boolean isPossible(int word, Event event) {
        return switch (event) {
            case CLOSE_PASSED, INPUT_DISCARDED -> closing(word);
            case LINGER -> reached(word, Phase.FLUSHING);
            case RELEASE -> phaseOf(word) == Phase.FAILED || reached(word, Phase.FLUSHING);
            case SOCKET_RESET -> reached(word, Phase.ABORTING);
            case OUTPUT_ENDED -> outputOf(word) != Output.OPEN || reached(word, Phase.LINGERING);
            default -> true;
        };
    }

    private static boolean isConsistent(int word) {
        boolean outputOver = outputOf(word) == Output.ENDED || outputOf(word) == Output.LOST;
        boolean socketFailed = (word & SOCKET_FAILED) != 0;
        return switch (phaseOf(word)) {
            case OPEN -> !socketFailed && inputOf(word) != Input.DISCARDING;
            case FAILED -> socketFailed && outputOver && inputOf(word) != Input.DISCARDING;
            case CLOSING, FLUSHING, LINGERING -> !socketFailed;
            case ABORTING -> outputOver;
            case RELEASING, CLOSED -> outputOver || !socketFailed;
        };
    }

    /** A connection never goes back to an earlier phase. */
    private static int advance(int word, Phase phase) {
        return reached(word, phase) ? word : (word & ~PHASE) | phase.ordinal();
    }

    private static int loseOutput(int word) {
        return outputOf(word) == Output.ENDED ? word : with(word, Output.LOST);
    }

    private static int with(int word, Input input) {
        return (word & ~(DIRECTION << INPUT_SHIFT)) | input.ordinal() << INPUT_SHIFT;
    }

    private static int with(int word, Output output) {
        return (word & ~(DIRECTION << OUTPUT_SHIFT)) | output.ordinal() << OUTPUT_SHIFT;
    }

    private static Phase phaseOf(int word) {
        return PHASES[word & PHASE];
    }

    private static Input inputOf(int word) {
        return INPUTS[word >> INPUT_SHIFT & DIRECTION];
    }

    private static Output outputOf(int word) {
        return OUTPUTS[word >> OUTPUT_SHIFT & DIRECTION];
    }

    private static boolean reached(int word, Phase phase) {
        return (word & PHASE) >= phase.ordinal();
    }

    private static boolean closing(int word) {
        return (word & CLOSE_BEGUN) != 0;
    }

    /**
     * Sets or clears a pause, and returns whether that changed anything.
     *
     * @param onLoop whether the caller is the connection's loop; if not, a resume waits for {@link #confirmResume()}
     */
    boolean setPaused(Pauser who, boolean paused, boolean onLoop) {
        while (true) {
            int before = word;
            if (who != Pauser.OTHER && ((before & who.bit) != 0) == paused) {
                return false;
            }
            int after = paused ? before + who.bit : (before - who.bit) | (onLoop ? 0 : RESUME_PENDING);
            if (WORD.compareAndSet(this, before, after)) {
                return true;
            }
        }
    }

    /** Lets resumes from other threads take effect. The loop calls it where a pass through the input starts. */
    void confirmResume() {
        if ((word & RESUME_PENDING) != 0) {
            WORD.updateAndGet(this, before -> before & ~RESUME_PENDING);
        }
    }

    /** Notes whether a task is on its way to tell the loop of changes, and returns false if that was known. */
    boolean setServicePosted(boolean posted) {
        int before = WORD.getAndUpdate(this, posted ? old -> old | SERVICE_POSTED : old -> old & ~SERVICE_POSTED);
        return ((before & SERVICE_POSTED) != 0) != posted;
    }

    /** Keeps the first cause, unless the socket is already being closed. Returns whether this one was kept. */
    boolean recordCause(@Nullable Throwable error) {
        return error != null && CAUSE.compareAndSet(this, null, error);
    }

    /** The first cause, or null if all has been orderly. */
    public @Nullable Throwable cause() {
        return cause instanceof Throwable first ? first : null;
    }

    /** What to tell somebody whose output is refused: the first cause if there is one. */
    public Throwable closedError() {
        Throwable first = cause();
        return first != null ? first : new ClosedException();
    }

    public Phase phase() {
        return phaseOf(word);
    }

    Input input() {
        return inputOf(word);
    }

    Output output() {
        return outputOf(word);
    }

    /** Whether the next message may be delivered: nothing has paused the input, and no close has begun. */
    public boolean mayDeliver() {
        return (word & (PAUSES | RESUME_PENDING | CLOSE_BEGUN)) == 0;
    }

    public boolean isPaused() {
        return (word & PAUSES) != 0;
    }

    boolean isStoppedForMemory() {
        return (word & BY_MEMORY_GUARD) != 0;
    }

    public boolean isPausedByHandler() {
        return (word & BY_HANDLER) != 0;
    }

    /** Whether a close or an abort has begun, or is over. */
    public boolean isClosing() {
        return closing(word);
    }

    /** Whether the socket has been given up, so that nothing more is sent or received. */
    public boolean isTerminating() {
        return reached(word, Phase.ABORTING);
    }

    public boolean isClosed() {
        return phase() == Phase.CLOSED;
    }

    /** Whether the socket itself failed, at any time. */
    public boolean hasSocketFailed() {
        return (word & SOCKET_FAILED) != 0;
    }

    public boolean hasInputEnded() {
        return input() == Input.ENDED;
    }

    public boolean isOutputOpen() {
        return output() == Output.OPEN;
    }

    public boolean hasOutputEnded() {
        return output() == Output.ENDED;
    }

    public boolean isOutputLost() {
        return (word >> OUTPUT_SHIFT & DIRECTION) == Output.LOST.ordinal();
    }

    /** Whether queued bytes can still go to the socket. Those from before a lost write can. */
    boolean canSend() {
        int now = word;
        return phaseOf(now) != Phase.FAILED && !reached(now, Phase.LINGERING) && outputOf(now) != Output.ENDED;
    }

    private static String describe(int word) {
        return phaseOf(word) + ", input " + inputOf(word) + ", output " + outputOf(word);
    }

    @Override
    public String toString() {
        return describe(word);
    }
}
