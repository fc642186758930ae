package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The pooled segments from which the kernel picks one when data arrives.
 *
 * <p>A filled segment leaves for good and a fresh one takes its place, so a listener that keeps its data takes nothing
 * from the others. That happens only between turns, which bounds what all receives together deliver in one. The kernel
 * goes through the buffers in order, so a few stay in the CPU's cache where many would not: there are none until a socket reads, and more
 * only when they have run out.
 */
final class ReceiveBuffers {
    static final int BUFFER_BYTES = 4096;

    private static final int FIRST_TARGET = 16;

    private final SegmentPool pool;
    private final ByteBuffer ring;

    /** By buffer id. */
    private final @Nullable Segment[] provided;

    /** From {@link #count} on, the ids that are not provided. */
    private final short[] spareIds;

    private int count;
    private int target;
    private int tail;
    private boolean ranOut;
    private boolean outOfMemory;

    ReceiveBuffers(SegmentPool pool, ByteBuffer ring) {
        this.pool = pool;
        this.ring = ring;
        provided = new Segment[ring.capacity() / Uapi.BUF_BYTES];
        spareIds = new short[provided.length];
        for (int id = 0; id < spareIds.length; id++) {
            spareIds[id] = (short) id;
        }
    }

    int most() {
        return provided.length;
    }

    long reservedBytes() {
        return (long) count * BUFFER_BYTES;
    }

    /** A receive is about to be submitted. */
    void expectReceive() {
        if (target == 0) {
            target = Math.min(FIRST_TARGET, most());
        }
    }

    /** There were too few for this turn's sockets. */
    void ranOut() {
        ranOut = true;
    }

    /** Whether the last refill left the kernel with no buffer, because none could be allocated. */
    boolean isOutOfMemory() {
        return outOfMemory;
    }

    void refill() {
        outOfMemory = false;
        if (ranOut) {
            ranOut = false;
            // No close gives these back, and they are filled even after a stop, so they stay a small part of the limit.
            long affordable = Math.max(FIRST_TARGET, 2 * pool.budget().grain() / BUFFER_BYTES);
            target = (int) Math.min(affordable, Math.min(2 * target, most()));
        }
        if (count == target) {
            return;
        }
        while (count < target) {
            Segment segment;
            try {
                segment = pool.take(BUFFER_BYTES);
            } catch (OutOfMemoryError e) {
                // The sockets make do with what there is, and the next turn tries again.
                outOfMemory = count == 0;
                break;
            }
            short id = spareIds[count++];
            provided[id] = segment;
            // Field by field, because the last two bytes of the first entry are the ring's tail.
            int at = (tail++ & (most() - 1)) * Uapi.BUF_BYTES;
            ring.putLong(at + Uapi.BUF_ADDR, segment.tailAddress());
            ring.putInt(at + Uapi.BUF_LEN, BUFFER_BYTES);
            ring.putShort(at + Uapi.BUF_BID, id);
        }
        VarHandle.releaseFence();
        ring.putShort(Uapi.BUF_RING_TAIL, (short) tail);
    }

    /** Takes back the buffer that a completion names, if any, and returns it if it holds data. */
    @Nullable
    Segment claim(int result, int flags) {
        if ((flags & Uapi.CQE_F_BUFFER) == 0) {
            return null;
        }
        int id = flags >>> Uapi.CQE_BUFFER_SHIFT;
        Segment segment = requireNonNull(provided[id]);
        provided[id] = null;
        spareIds[--count] = (short) id;
        if (result <= 0) {
            segment.release();
            return null;
        }
        segment.tail += result;
        return segment;
    }

    /** Returns every buffer to the pool. Call only when no receive is left in the kernel, which reads the ring only for one. */
    void withdrawAll() {
        tail -= count;
        ring.putShort(Uapi.BUF_RING_TAIL, (short) tail);
        for (short id = 0; count > 0; id++) {
            Segment segment = provided[id];
            if (segment != null) {
                provided[id] = null;
                spareIds[--count] = id;
                segment.release();
            }
        }
        target = 0;
        ranOut = false;
    }
}
