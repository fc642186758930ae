package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

/**
 * Copies a pooled chain's bytes from the heap into native segments, which is where the kernel can read them. No send
 * from the chain may be in flight, because bytes change their place.
 */
final class Staging {
    /** Enough to fill a socket's buffer, and little enough to pin for a peer that has stalled. */
    private static final int STAGED_BYTES = 128 * 1024;

    private static final int MAX_GATHERED_SEGMENTS = 64;

    private Staging() {}

    static long prepareSend(Chain chain, long limit) {
        if (chain.size <= SegmentPool.LARGEST && chain.pinnedBytes() > 2 * chain.size + SegmentPool.SMALLEST) {
            // This is the rest of a partial send, and it may have to wait for a long time.
            stage(chain, requireNonNull(chain.first), chain.size);
        }
        long ready = 0;
        Segment segment = chain.first;
        for (int count = 0; segment != null && ready < limit && count < MAX_GATHERED_SEGMENTS; count++) {
            if (!segment.isNative()) {
                if (ready >= STAGED_BYTES) {
                    break;
                }
                segment = stage(chain, segment, chain.size - ready);
            }
            ready += segment.length();
            segment = segment.next;
        }
        if (segment != null && isMostlySent(segment, requireNonNull(chain.pool))) {
            for (long left = segment.length(); left > 0; ) {
                Segment copy = stage(chain, requireNonNull(segment), left);
                left -= copy.length();
                segment = copy.next;
            }
        }
        return Math.min(ready, limit);
    }

    /**
     * Whether the rest of a large array should be staged now, so that the array can be freed. A value that waits in
     * many queues is left alone until their copies together would be smaller than it.
     */
    private static boolean isMostlySent(Segment segment, SegmentPool pool) {
        byte[] array = segment.array;
        if (array == null || array.length - segment.length() <= Math.max(segment.length(), SegmentPool.LARGEST)) {
            return false;
        }
        pool.chargeHeap(); // The budget must know of the queues that got the value in this turn.
        return 2L * segment.length() * pool.budget().holdersOf(array) < array.length;
    }

    /**
     * Puts a native segment in front of another, and fills it from that one and from those that follow. Small values
     * and their headers thus share a segment, where one for each would be mostly empty.
     */
    static Segment stage(Chain chain, Segment from, long expectedBytes) {
        Segment copy = requireNonNull(chain.pool).take(expectedBytes);
        chain.insertBefore(from, copy);
        for (Segment next = from; next != null && copy.room() > 0; next = copy.next) {
            int count = Math.min(next.length(), copy.room());
            Memory.copy(next, next.head, copy, copy.tail, count);
            copy.tail += count;
            next.head += count;
            if (next.length() == 0) {
                chain.remove(next);
            }
        }
        return copy;
    }
}
