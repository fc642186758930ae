package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The right to use one connection's pooled buffers, held by the thread that is inside one of its callbacks. */
public final class Lease {
    /** The loop's thread, which is the one that creates a lease. No other gets far enough to race on the rest. */
    private final Thread owner = Thread.currentThread();

    private int depth;
    private @Nullable Loan loan;

    public void enter() {
        depth++;
    }

    public void exit() {
        if (--depth == 0 && loan != null) {
            loan.close();
        }
    }

    public boolean isHeld() {
        return owner == Thread.currentThread() && depth > 0;
    }

    /** Lends the first bytes of a chain, or returns null if the connection's one frame is already out. */
    public @Nullable Buffer lend(Chain source, int length) {
        if (loan == null) {
            loan = new Loan(source.pool);
        }
        return loan.lease.depth == 0 ? loan.begin(source, length) : null;
    }

    /** Takes back the frame, if it was lent from this chain. */
    public void endLoan(Chain source) {
        if (loan != null && loan.source == source) {
            loan.end();
        }
    }

    /**
     * A connection's one reusable frame: a window on its input, so that a frame costs no copy and no allocation. From
     * one frame of a segment to the next only the window's bounds change.
     */
    private static final class Loan {
        private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

        private final Lease lease = new Lease();
        private final Segment window = Segment.onHeap(0);
        private final Chain chain;
        private final Buffer frame;
        private @Nullable Chain source;

        Loan(@Nullable SegmentPool pool) {
            chain = new Chain(pool);
            frame = BufferAccess.get().wrap(chain, lease);
        }

        Buffer begin(Chain from, int length) {
            lease.depth = 1;
            Segment segment = from.first;
            if (segment == null || segment != window.source || from != source || length > segment.length()) {
                return beginElsewhere(from, length);
            }
            slide(from, segment, length);
            return frame;
        }

        private Buffer beginElsewhere(Chain from, int length) {
            chain.clear();
            source = from;
            Segment segment = from.first;
            if (segment == null || length > segment.length()) {
                from.moveTo(chain, length);
                return frame;
            }
            segment.users++;
            window.source = segment;
            window.memory = segment.memory;
            window.array = segment.array;
            chain.link(window);
            slide(from, segment, length);
            return frame;
        }

        private void slide(Chain from, Segment segment, int length) {
            int end = segment.head + length;
            window.head = segment.head;
            window.tail = end;
            window.end = end;
            chain.size = length;
            from.consume(segment, length);
        }

        void end() {
            lease.depth = 0;
            if (chain.last != window || lease.loan != null) {
                close();
            }
        }

        /** Also lets go of the segment under the window. */
        void close() {
            lease.depth = 0;
            if (lease.loan != null) {
                lease.loan.close();
            }
            chain.clear();
            // Or each idle connection would keep the bench of its last frame alive, long after the pool has freed it.
            window.memory = NOTHING;
            window.array = null;
        }
    }
}
