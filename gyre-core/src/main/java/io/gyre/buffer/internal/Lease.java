package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/** The right to use one connection's pooled buffers, held by the thread that is inside one of its callbacks. */
public final class Lease {
    private static final long NOBODY = 0;

    // A plain field is enough: whatever stale value another thread reads, it is never that thread's own id.
    long holder = NOBODY;
    private int depth;
    private @Nullable Loan loan;

    public void enter() {
        if (depth++ == 0) {
            holder = Thread.currentThread().threadId();
        }
    }

    public void exit() {
        if (--depth == 0) {
            holder = NOBODY;
            if (loan != null) {
                loan.close();
            }
        }
    }

    public boolean isHeld() {
        return holder == Thread.currentThread().threadId();
    }

    /** Lends the first bytes of a chain, or returns null if the connection's one frame is already out. */
    public @Nullable Buffer lend(Chain source, int length) {
        if (loan == null) {
            loan = new Loan(source.pool);
        }
        return loan.lease.holder == NOBODY ? loan.begin(source, length, holder) : null;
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
        private final Lease lease = new Lease();
        private final Segment window = Segment.onHeap(0);
        private final Chain chain;
        private final Buffer frame;
        private @Nullable Chain source;

        Loan(@Nullable SegmentPool pool) {
            chain = new Chain(pool);
            frame = BufferAccess.get().wrap(chain, lease);
        }

        Buffer begin(Chain from, int length, long holder) {
            lease.holder = holder;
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
            lease.holder = NOBODY;
            if (chain.last != window || lease.loan != null) {
                close();
            }
        }

        /** Also lets go of the segment under the window. */
        void close() {
            lease.holder = NOBODY;
            if (lease.loan != null) {
                lease.loan.close();
            }
            chain.clear();
        }
    }
}
