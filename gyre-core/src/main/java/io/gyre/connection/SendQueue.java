package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.PoolChange;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import org.jspecify.annotations.Nullable;

/** The bytes and regions that wait for a socket, in order, and the flushes that wait for them. */
final class SendQueue {
    private static final BufferAccess BUFFERS = BufferAccess.get();

    /** The most in one send near the memory limit, because bytes in flight can be neither moved nor freed. */
    private static final int TIGHT_SEND_BYTES = 32 * 1024;

    /** What writers add to. The kernel never sees its chain, so nothing that they do can free memory in flight. */
    private final Buffer sink;

    // Both chains are borrowed from the pool, and only while there is something to send.
    private Chain pending = Chain.RESTING;
    private Chain sending = Chain.RESTING;

    private @Nullable FlushMarks marks;
    private int recheckThreshold = -1;

    SendQueue(Lease lease) {
        sink = BUFFERS.wrap(Chain.RESTING, lease);
    }

    /** Whether {@link #borrowChains} must come before the sink is written to. */
    boolean isResting() {
        return pending == Chain.RESTING;
    }

    void borrowChains(SegmentPool pool, boolean batching) {
        Chain first = pool.takeChain();
        sending = pool.takeChain();
        pending = first;
        pending.mayUseHeapScratch = batching;
        BUFFERS.bind(sink, pending);
    }

    /** Gives the chains of an empty queue back. */
    void returnChains() {
        SegmentPool pool = pending.pool;
        if (pool != null) {
            pool.recycle(sending);
            pool.recycle(pending);
            pending = Chain.RESTING;
            sending = Chain.RESTING;
            BUFFERS.bind(sink, Chain.RESTING);
        }
    }

    /** Hands its bytes over, and is not to be used until the change is finished. No send may be in flight. */
    void leavePool(PoolChange change) {
        if (seal() > 0) {
            change.carry(sending, chain -> {
                sending = chain;
                pending = requireNonNull(chain.pool).takeChain();
                BUFFERS.bind(sink, pending);
            });
        }
        returnChains();
    }

    Buffer sink() {
        return sink;
    }

    /** Sets whether many small writes may follow, which are faster in the pool's heap scratch. */
    void setBatching(boolean on) {
        if (!isResting()) {
            pending.mayUseHeapScratch = on;
            pending.leaveHeapScratch();
        }
    }

    /** Whether the queue has grown so far that its owner must look at the water marks again. */
    boolean needsRecheck() {
        return pending.size > recheckThreshold;
    }

    /** Lets writes go unchecked until the queue holds more than this. */
    void setRecheckThreshold(long bytes) {
        recheckThreshold = Math.clamp(bytes - sending.size, -1, Integer.MAX_VALUE);
    }

    /** Makes room under the threshold for bytes that wait elsewhere. */
    void lowerRecheckThreshold(long bytes) {
        recheckThreshold = (int) Math.max(recheckThreshold - bytes, -1);
    }

    void forceRecheck() {
        recheckThreshold = -1;
    }

    void add(Region region) {
        if (region.remaining() > 0) {
            marks().add(region, seal());
        }
    }

    void add(FlushMark mark) {
        marks().add(mark, seal());
    }

    private FlushMarks marks() {
        if (marks == null) {
            marks = new FlushMarks();
        }
        return marks;
    }

    /** Puts what was written out of the writers' reach, and returns how many bytes wait in memory. */
    long seal() {
        forceRecheck();
        if (pending.size > 0) {
            pending.drainTo(sending);
        }
        return sending.size;
    }

    long memoryBytes() {
        return pending.size + sending.size;
    }

    long weight() {
        return pending.weight() + sending.weight();
    }

    void defragment(boolean inFlight) {
        pending.defragment(0);
        sending.defragment(bytesInFlight(inFlight));
    }

    /** Frees all that the kernel is not using. {@link #discard} must follow once the socket has closed. */
    void dropUnsent(boolean inFlight) {
        pending.clear();
        sending.truncate(bytesInFlight(inFlight));
    }

    private long bytesInFlight(boolean inFlight) {
        return inFlight && currentRegion() == null ? sending.preparedBytes() : 0;
    }

    long regionBytes() {
        return marks == null ? 0 : marks.regionBytes();
    }

    /** Whether anything was written since the last {@link #seal()}. */
    boolean hasNewBytes() {
        return pending.size > 0;
    }

    boolean isEmpty() {
        return memoryBytes() + regionBytes() == 0;
    }

    /** The region at the front of the queue, or null if bytes in memory come first. */
    @Nullable
    Region currentRegion() {
        return marks == null ? null : marks.currentRegion();
    }

    /** Makes the bytes at the front ready for the kernel, and returns how many follow {@link #firstSegment()}. */
    long prepareSend() {
        long limit = seal();
        if (marks != null) {
            limit = marks.bytesBeforeRegion();
        }
        boolean tight = requireNonNull(sending.pool).budget().isTight();
        return sending.prepareSend(tight ? Math.min(limit, TIGHT_SEND_BYTES) : limit);
    }

    Segment firstSegment() {
        return requireNonNull(sending.first);
    }

    /** Takes what the kernel has taken off the front. */
    void advance(long bytes) {
        if (currentRegion() == null) {
            sending.skip(bytes);
        }
        if (marks != null) {
            marks.advance(bytes);
        }
    }

    /**
     * Drops everything, so no send may be in flight. Every flush that waits then fails, and so does any later one that
     * needed those bytes.
     */
    void discard(Throwable cause) {
        boolean losesBytes = memoryBytes() > 0;
        pending.clear();
        sending.clear();
        returnChains();
        if (losesBytes || marks != null) {
            marks().fail(cause);
        }
    }
}
