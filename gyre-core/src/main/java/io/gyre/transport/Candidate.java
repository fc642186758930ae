package io.gyre.transport;

import io.gyre.driver.Network;
import io.gyre.transport.epoll.EpollNetwork;
import io.gyre.transport.kqueue.KqueueNetwork;
import io.gyre.transport.nio.NioNetwork;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.uring.UringNetwork;
import java.io.IOException;
import java.util.List;

/** The transports that have a name. */
enum Candidate {
    IO_URING("io_uring", ""),
    EPOLL("epoll", ""),
    KQUEUE("kqueue", KqueueNetwork.UNPROVEN),
    NIO("nio", "");

    /** What {@code auto} tries before NIO, best first. */
    static final List<Candidate> PREFERRED = List.of(IO_URING, EPOLL);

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

    /** Refuses if a probe would make the JVM print a warning. Off Linux, it fails before its first native call. */
    void requireQuietAccess() throws IOException {
        if (Platform.IS_LINUX) {
            Platform.requireNativeAccessEnabled();
        }
    }

    /** Tries the real thing. A failure's message has the cause and the remedy. */
    Network probe() throws IOException {
        return switch (this) {
            case IO_URING -> UringNetwork.probe();
            case EPOLL -> EpollNetwork.probe();
            case KQUEUE -> KqueueNetwork.probe();
            case NIO -> new NioNetwork();
        };
    }
}
