package io.gyre.bench.soak;

/** A crowd that asks more of the {@link OverloadServer} than its limits allow. */
enum Overload {
    PARTIAL_LINES("partial lines", true),
    STUCK_READERS("stuck readers", true),
    HANDSHAKES("TLS storm", false),
    PUBLISHERS("fast publishers", false);

    final String label;

    /** Whether it must bring the server's memory near the limit, or else it has tested nothing. */
    final boolean fillsMemory;

    Overload(String label, boolean fillsMemory) {
        this.label = label;
        this.fillsMemory = fillsMemory;
    }
}
