package io.gyre.tls;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopLocal;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * How many handshakes one server may have under way in a group. Each loop gets an equal share and a queue of its own,
 * so a loop that is held up or dead takes no places from the others. Thread-safe.
 */
final class HandshakeLimit {
    /** A handshake holds about 20 KiB of heap, and a peer can make it buffer a message of 32 KiB besides. */
    private static final long HEAP_BYTES_EACH = 128 * 1024;

    private static final int LEAST_DEFAULT = 64;
    private static final int MOST_DEFAULT = 16_384;

    /** The keys are weak because a loop outlives the servers that have used it. */
    private static final LoopLocal<Map<HandshakeLimit, AdmissionQueue>> QUEUES =
            new LoopLocal<>(_ -> new WeakHashMap<>());

    private final int max;

    HandshakeLimit(int max) {
        this.max = max;
    }

    static int defaultMax() {
        return Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_BYTES_EACH, LEAST_DEFAULT, MOST_DEFAULT);
    }

    int max() {
        return max;
    }

    /** Call it on that loop. */
    AdmissionQueue queueOf(EventLoop loop) {
        int share = Math.ceilDiv(max, loop.parent().size());
        return QUEUES.get().computeIfAbsent(this, _ -> new AdmissionQueue(share));
    }
}
