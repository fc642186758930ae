package io.gyre.connection;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The places in a send queue's stream where a flush completes or a region starts. Made for the first of either. */
final class FlushMarks {
    private record At<T>(long position, T item) {}

    private final ArrayDeque<At<FlushMark>> flushes = new ArrayDeque<>(2);
    private final ArrayDeque<At<Region>> regions = new ArrayDeque<>(2);

    /** How many bytes have been sent since this was made. */
    private long position;

    private long regionBytes;

    /** Why some output was dropped, after which no flush can succeed. */
    private @Nullable Throwable failure;

    long regionBytes() {
        return regionBytes;
    }

    void add(FlushMark mark, long memoryAhead) {
        if (failure != null) {
            mark.failed(failure);
        } else {
            flushes.add(new At<>(position + memoryAhead + regionBytes, mark));
            completeFlushes();
        }
    }

    void add(Region region, long memoryAhead) {
        regions.add(new At<>(position + memoryAhead + regionBytes, region));
        regionBytes += region.remaining();
    }

    /** The region whose turn it is, if any. */
    @Nullable
    Region currentRegion() {
        return bytesBeforeRegion() <= 0 ? regions.element().item : null;
    }

    long bytesBeforeRegion() {
        return regions.isEmpty() ? Long.MAX_VALUE : regions.element().position - position;
    }

    void advance(long bytes) {
        Region region = currentRegion();
        if (region != null) {
            regionBytes -= bytes;
            region.advance(bytes);
            if (region.remaining() == 0) {
                regions.remove().item.close();
            }
        }
        position += bytes;
        completeFlushes();
    }

    private void completeFlushes() {
        while (!flushes.isEmpty() && flushes.element().position <= position) {
            flushes.remove().item.reached();
        }
    }

    void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
        regionBytes = 0;
        while (!flushes.isEmpty()) {
            flushes.remove().item.failed(cause);
        }
        while (!regions.isEmpty()) {
            regions.remove().item.close();
        }
    }
}
