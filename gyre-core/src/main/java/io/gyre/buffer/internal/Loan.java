package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A connection's one reusable frame: a window on its input, so that a frame costs no copy and no allocation. From one
 * frame of a segment to the next only the window's bounds change. It is that frame's lease, which saves every message
 * two loads.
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
        // Lent from a frame, it pins the memory itself: that frame's window lets go whenever it is dropped.
        Segment pinned = segment.source != null ? segment.source : segment;
        pinned.users++;
        window.source = pinned;
        window.memory = segment.memory;
        window.array = segment.array;
        chain.link(window);
        show(segment.head, length);
        from.consume(segment, length);
        return frame;
    }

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
        window.end = start + length;
        chain.size = length;
    }

    void end(Chain from) {
        if (from == source) {
            holder = 0;
            if (chain.last != window || loan != null) {
                close();
            }
        }
    }

    /** Also lets go of the segment under the window. */
    void close() {
        release();
        chain.clear();
        // Or each idle connection would keep the heap scratch segment of its last frame alive, long after the pool has
        // freed it.
        window.memory = NOTHING;
        window.array = null;
    }
}
