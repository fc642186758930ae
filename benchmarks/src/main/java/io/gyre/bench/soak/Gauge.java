package io.gyre.bench.soak;

import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** What the server must give back. */
enum Gauge {
    CHANNELS(0),
    TIMERS(0),
    DESCRIPTORS(0),
    THREADS(0),
    /** They start when work comes and leave after half a minute without any, so only their limit can be checked. */
    COMPUTE_THREADS(SoakServer.COMPUTE_THREADS),
    /** In use and cached, by the loops' own statistics. */
    POOLED_BYTES(0),
    /** Arenas and direct buffers, by the JVM's native memory tracking. The allowance is less than any slab. */
    NATIVE_BYTES(32 << 10),
    /** Live after a full collection. Tables keep the size of their busiest moment, and more classes have loaded. */
    HEAP_BYTES(2 << 20);

    /** How far above its starting level it may end. */
    final long allowance;

    Gauge(long allowance) {
        this.allowance = allowance;
    }

    long in(Map<Gauge, Long> reading) {
        return Objects.requireNonNull(reading.get(this), name());
    }

    String line(long value) {
        return name() + " " + value + "\n";
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
