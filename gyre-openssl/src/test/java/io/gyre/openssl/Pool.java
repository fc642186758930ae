package io.gyre.openssl;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Lease;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/** Pooled buffers without a loop, for the thread that makes it. Closing it checks that all of them were emptied. */
final class Pool implements AutoCloseable {
    private final SegmentPool segments = new SegmentPool(new MemoryBudget(Long.MAX_VALUE));
    private final Lease lease = new Lease();

    Pool() {
        lease.enter();
    }

    Buffer newBuffer() {
        return BufferAccess.get().wrap(new Chain(segments), lease);
    }

    /** Spreads bytes over segments of random lengths, some native and some on the heap. */
    Buffer scatter(byte[] bytes, RandomGenerator random) {
        var chain = new Chain(segments);
        for (int at = 0, length; at < bytes.length; at += length) {
            length = Math.min(bytes.length - at, 1 + random.nextInt(random.nextInt(4) == 0 ? 20 : 20_000));
            Segment segment;
            if (random.nextInt(4) == 0) {
                segment = Segment.over(Arrays.copyOfRange(bytes, at, at + length), 0, length);
            } else {
                segment = segments.take(length);
                segment.memory.put(segment.tail, bytes, at, length);
                segment.tail += length;
            }
            chain.link(segment);
        }
        return BufferAccess.get().wrap(chain, lease);
    }

    static byte[] drain(Buffer buffer) {
        return buffer.readBytes().toByteArray();
    }

    @Override
    public void close() {
        assertEquals(0, segments.usedBytes(), "pooled bytes that were leaked");
        segments.trim();
    }
}
