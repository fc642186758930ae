package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/** The right to use one connection's pooled buffers, held by the thread that is inside one of its callbacks. */
public sealed class Lease permits Loan {
    private static final int DEPTH_BITS = 16;
    private static final long DEPTH = (1 << DEPTH_BITS) - 1;

    /**
     * The holding thread's id in the high bits and its count of nested entries in the low ones, or 0 if nobody holds
     * the lease. Every use of a buffer checks it, so it is a single word, which {@link Loan} also writes directly. It
     * needs no memory fence, because a thread can only find its own id here if it wrote that itself.
     */
    long holder;

    @Nullable
    Loan loan;

    public final void enter() {
        holder = heldOnce() + (holder & DEPTH);
    }

    public final void exit() {
        if ((--holder & DEPTH) == 0) {
            revoke();
        }
    }

    final void revoke() {
        holder = 0;
        if (loan != null) {
            loan.close();
        }
    }

    public final boolean isHeld() {
        return holder >>> DEPTH_BITS == Thread.currentThread().threadId();
    }

    static long heldOnce() {
        return Thread.currentThread().threadId() << DEPTH_BITS | 1;
    }

    /** Lends the first bytes of a chain, or returns null if the connection's one frame is already out. */
    public final @Nullable Buffer lend(Chain source, int length) {
        if (loan == null) {
            loan = new Loan(source.pool);
        }
        return loan.holder == 0 ? loan.begin(source, length) : null;
    }

    /**
     * Drops some bytes and lends the next, if all lie well inside the segment that the last frame came from. Otherwise,
     * and for any numbers that are out of range, it changes nothing and returns null.
     */
    public final @Nullable Buffer lendNext(Chain source, int skipped, int length) {
        return loan == null ? null : loan.slide(source, skipped, length);
    }

    /** Whether a frame is out. */
    public final boolean isLending() {
        return loan != null && loan.holder != 0;
    }

    /** Whether this is the frame that is out, or one that was lent from it. */
    public final boolean isLending(Buffer buffer) {
        return loan != null && loan.holder != 0 && (loan.isFrame(buffer) || loan.isLending(buffer));
    }

    /** Turns the frame that is out, if any, into a buffer on the heap that belongs to whoever has it. */
    public final void keepLentFrame() {
        if (loan != null && loan.holder != 0) {
            loan.keepLentFrame();
            loan.giveAway();
            loan = null;
        }
    }

    /** Forgets the reusable frame, which belongs to a loop's pool. Nobody may hold the lease. */
    public final void leavePool() {
        assert holder == 0 : "a callback is running";
        loan = null;
    }

    /** Takes back the frame, if it was lent from this chain. */
    public final void endLoan(Chain source) {
        if (loan != null) {
            loan.takeBack(source);
        }
    }
}
