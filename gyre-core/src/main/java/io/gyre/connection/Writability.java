package io.gyre.connection;

import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Holds a socket's waiting output against the water marks. Output waits in three places: in transit from another
 * thread, held by a layer above, and in the send queue. It is for the loop, except where a method says otherwise.
 *
 * <p>The declared and the charged bytes have no bearing on the water marks. They are kept here for {@link Sender}
 * because they are as rare as the held bytes, and a place of their own would make every idle connection larger.
 */
final class Writability {
    private static final AtomicLongFieldUpdater<Writability> IN_TRANSIT =
            AtomicLongFieldUpdater.newUpdater(Writability.class, "inTransit");
    private static final AtomicLongFieldUpdater<Writability> PUBLISHED =
            AtomicLongFieldUpdater.newUpdater(Writability.class, "published");

    /** The counts that stay at zero without stages or files, so most connections do without them. */
    private static final class Rare {
        private long heldBytes;
        private long heldFileBytes;
        private long chargedBytes;
        private long declaredBytes;
        private volatile long publishedFileBytes;
    }

    private volatile long inTransit;

    /** The loop's own count, files included, for other threads to read. */
    private volatile long published;

    private volatile @Nullable Rare rare;
    private volatile boolean unwritable;

    /** Like {@link #unwritable}, but without the writes in transit, for which no send has been tried yet. */
    private boolean congested;

    /** Whether the output was found stalled, at any time since it was last writable. */
    private boolean stalled;

    /** Any thread. */
    boolean isWritable() {
        return !unwritable;
    }

    void markStalled() {
        stalled = true;
    }

    boolean isStalled() {
        return stalled;
    }

    boolean isCongested() {
        return congested;
    }

    /**
     * Counts a write that is about to leave for the loop, and returns the bytes that then wait in memory. Any thread.
     * Call it before handing the write over, so that the loop's next {@link #update} cannot miss the change.
     */
    long addInTransit(long bytes, SendLimits limits) {
        long total = IN_TRANSIT.addAndGet(this, bytes) + published;
        if (total > limits.highWaterMark()) {
            unwritable = true;
        }
        Rare counts = rare;
        return counts == null ? total : total - counts.publishedFileBytes;
    }

    /** Any thread. On the loop, {@link #publish} the bytes' new place first, so that they never count nowhere. */
    void removeInTransit(long bytes) {
        IN_TRANSIT.addAndGet(this, -bytes);
    }

    /** Any thread. */
    long inTransitBytes() {
        return inTransit;
    }

    /** Any thread. */
    long publishedBytes() {
        return published;
    }

    /** Counts bytes in memory and in files that a layer above has begun to hold, or no longer holds if negative. */
    void hold(long bytes, long fileBytes) {
        if (bytes != 0 || fileBytes != 0) {
            Rare counts = ownRare();
            counts.heldBytes += bytes;
            counts.heldFileBytes += fileBytes;
        }
    }

    long heldBytes() {
        Rare counts = rare;
        return counts == null ? 0 : counts.heldBytes;
    }

    long heldFileBytes() {
        Rare counts = rare;
        return counts == null ? 0 : counts.heldFileBytes;
    }

    /** What the handler has declared that it keeps on the heap. */
    long declaredBytes() {
        Rare counts = rare;
        return counts == null ? 0 : counts.declaredBytes;
    }

    void setDeclaredBytes(long bytes) {
        if (bytes != declaredBytes()) {
            ownRare().declaredBytes = bytes;
        }
    }

    /** What those bytes, and the output outside the send queue, count for in the group's memory. */
    long chargedBytes() {
        Rare counts = rare;
        return counts == null ? 0 : counts.chargedBytes;
    }

    void setChargedBytes(long bytes) {
        ownRare().chargedBytes = bytes;
    }

    private Rare ownRare() {
        Rare counts = rare;
        if (counts == null) {
            counts = new Rare();
            rare = counts;
        }
        return counts;
    }

    /** Shows other threads what the send queue has and what is held, and returns the sum. */
    long publish(long queuedBytes, long queuedFileBytes) {
        long files = queuedFileBytes + heldFileBytes();
        if (files != 0 || rare != null) {
            ownRare().publishedFileBytes = files;
        }
        long total = queuedBytes + heldBytes() + files;
        PUBLISHED.lazySet(this, total);
        return total;
    }

    /** Applies the water marks after a send was tried. Returns true if that made the socket writable again. */
    boolean update(long queuedBytes, long queuedFileBytes, SendLimits limits) {
        long total = publish(queuedBytes, queuedFileBytes);
        if (total > limits.highWaterMark()) {
            congested = true;
            unwritable = true;
        } else if (total <= limits.lowWaterMark()) {
            congested = false;
            if (unwritable && total + inTransit <= limits.lowWaterMark()) {
                stalled = false;
                unwritable = false;
                return true;
            }
        }
        stalled &= unwritable;
        return false;
    }
}
