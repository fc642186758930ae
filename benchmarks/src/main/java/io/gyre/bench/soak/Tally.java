package io.gyre.bench.soak;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;

/** What the clients saw. Thread-safe. */
final class Tally {
    /** Connections that went as they should. */
    final Map<Role, Long> visits = new ConcurrentSkipListMap<>();

    /** How often each thing went wrong. */
    final Map<String, Long> faults = new ConcurrentSkipListMap<>();

    final LongAdder verifiedBytes = new LongAdder();
    final LongAccumulator slowestEchoNanos = new LongAccumulator(Math::max, 0);

    void visited(Role role) {
        visits.merge(role, 1L, Long::sum);
    }

    void failed(Role role, String how) {
        faults.merge(role + " clients: " + how, 1L, Long::sum);
    }
}
