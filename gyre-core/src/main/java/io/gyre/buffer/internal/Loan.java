package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connection's one reusable frame: a window on its input, so that a frame costs no copy and no allocation. From one
 * frame of a segment to the next only the window's bounds change. This class is itself the frame's lease, because a
 * separate object would cost every message two more loads.
 */
final class Loan extends Lease {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final Segment window = Segment.onHeap(0);
    private final Chain chain;
    private final Buffer frame;
    private @Nullable Chain source;

    Loan(@Nullable SegmentPool pool) {
        chain = new Chain(pool);
        frame = BufferAccess.get().wrap(chain, this);
    }

    Buffer begin(Chain from, int length) {
        chain.clear();
        source = from;
        holder = heldOnce();
        Segment segment = from.first;
        if (segment == null || length > segment.length()) {
            from.moveTo(chain, length);
            return frame;
        }
        // A frame that is lent from another frame pins the real segment, because the outer frame may be dropped first.
        Segment pinned = segment.source != null ? segment.source : segment;
        pinned.addWindow();
        window.source = pinned;
        window.memory = segment.memory;
        window.array = segment.array;
        chain.link(window);
        show(segment.head, length);
        from.consume(segment, length);
        return frame;
    }

    /** The fast path: moves the window on within its segment. Returns null if {@link #begin} is needed. */
    @Nullable
    Buffer slide(Chain from, int skipped, int length) {
        Segment segment = from.first;
        if (holder != 0 || segment == null || segment != window.source || from != source) {
            return null;
        }
        if ((skipped | length) < 0 || length >= segment.length() - skipped) {
            return null;
        }
        int start = segment.head + skipped;
        holder = heldOnce();
        show(start, length);
        segment.head = start + length;
        from.size -= skipped + length;
        return frame;
    }

    private void show(int start, int length) {
        window.head = start;
        window.tail = start + length;
        window.limit = start + length;
        chain.size = length;
    }

    boolean isFrame(Buffer buffer) {
        return buffer == frame;
    }

    void giveAway() {
        BufferAccess.get().moveToHeap(frame);
        BufferAccess.get().dropLease(frame);
        close();
    }

    void takeBack(Chain from) {
        if (from == source) {
            holder = 0;
            if (chain.last != window || loan != null) {
                close();
            }
        }
    }

    /** Takes the frame back, and also releases the segment under the window. */
    void close() {
        revoke();
        chain.clear();
        // Otherwise each idle connection would keep the array of its last frame alive, long after the pool has freed
        // it.
        window.memory = NOTHING;
        window.array = null;
    }
}
