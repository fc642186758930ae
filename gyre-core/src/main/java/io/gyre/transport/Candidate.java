package io.gyre.transport;

import io.gyre.driver.Network;
import io.gyre.transport.nio.NioNetwork;
import java.io.IOException;
import java.util.List;

/** The transports that have a name. */
enum Candidate {
    NIO("nio", "");

    /** What {@code auto} tries before NIO, best first. */
    static final List<Candidate> PREFERRED = List.of();

    final String label;
    final String note;

    Candidate(String label, String note) {
        this.label = label;
        this.note = note;
    }

    static Candidate named(String name) {
        StringBuilder known = new StringBuilder("auto");
        for (Candidate candidate : values()) {
            if (candidate.label.equals(name)) {
                return candidate;
            }
            known.append(", ").append(candidate.label);
        }
        throw new IllegalArgumentException("there is no transport named '" + name + "'; choose one of " + known);
    }

    /** Refuses if a native call would make the JVM print a warning. */
    void requireQuietAccess() throws IOException {}

    /** Tries the real thing. A failure's message has the cause and the remedy. */
    Network probe() throws IOException {
        return new NioNetwork();
    }
}
