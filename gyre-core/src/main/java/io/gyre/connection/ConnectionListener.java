package io.gyre.connection;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.SpliceTarget;
import org.jspecify.annotations.Nullable;

/** The only way up from a {@link Connection}. Every call comes on the loop, except where a method says otherwise. */
public interface ConnectionListener {
    /** Takes over a segment of input, even if it throws. */
    void received(Segment data);

    /** Where the next read's bytes may go in place of {@link #received}, if anywhere. It changes nothing. */
    @Nullable
    SpliceTarget spliceTarget();

    /** The peer has ended its output cleanly. */
    void inputEnded();

    /** A pause may have ended, or a close begun, so waiting input is worth another look at the next service. */
    void inputUnblocked();

    /** Whether input waits for a pause to end, or for a service that has already been requested, as after a resume. */
    boolean hasInputDue();

    /** What to do with input while the connection is paused or closing. */
    Demand demand();

    /** What is left of the input that came before the socket failed. */
    Backlog backlog();

    /** The memory that it holds for this connection. */
    long retainedBytes();

    /** Whether a call of its own is running, and may be in the middle of using its buffers or the send queue. */
    boolean isRunning();

    /** Whether the writes in transit wait behind something slow, and not only for the loop to get to them. */
    boolean isHoldingUpWrites();

    /** Moves what it holds out of the slabs that the pool is emptying. No call of its own is running. */
    void defragment();

    /** Frees the input that waits, after an abort. No call of its own is running. */
    void dropInput();

    /** Does the work that {@link Connection#requestService()} was called for. No call of its own is running. */
    void service();

    /** The last chance to write what it has gathered. */
    void beforeSend();

    /** The output had passed the high water mark, and has now drained to the low one. */
    void writable();

    /** The output is no longer open: it is ending, has ended or is lost. It may be told again. Any thread. */
    void outputClosed();

    /** Something has grown to a size that is over the named limit. It must abort. Any thread. */
    void overLimit(String what, long size, String limit, long value);

    /** The state may have changed. */
    void advanced();

    /** The loop has begun a graceful shutdown. */
    void shutdown();

    /** The last call. */
    void closed();

    /** What the listener wants of input that it cannot deliver now. */
    enum Demand {
        /** Read on, as a handshake must. */
        NOW,

        /** Leave it in the kernel, as it may be wanted. */
        LATER,

        /** Nobody will take it once a close has begun. */
        NEVER
    }

    /** The state of the input that the listener has yet to deliver. */
    enum Backlog {
        EMPTY,

        /** It will be delivered once the pauses have ended, however long that takes. */
        WAITING,

        /** It is behind a pause that may be waiting for the output to drain, which it now never will. */
        STUCK
    }
}
