package io.gyre.transport;

import io.gyre.driver.Socket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Records a socket's events, and checks the rules that hold for all of them. */
public abstract class Probe implements Socket.Listener {
    /** The events' names, with repeats merged. */
    public final List<String> events = new ArrayList<>();

    public final List<IOException> failures = new ArrayList<>();

    /** The events from which this listener throws. */
    public final Set<String> throwsFrom = new HashSet<>();

    public Throwable fault;
    public boolean closed;
    public boolean detached;

    final Rig rig;

    Probe(Rig rig) {
        this.rig = rig;
    }

    final void record(String event) {
        if (!rig.isDispatching() || closed || detached) {
            rig.faults.add(new AssertionError(event + " fired outside a dispatch, or after the last event"));
        }
        if (events.isEmpty() || !events.getLast().equals(event)) {
            events.add(event);
        }
        if (throwsFrom.contains(event)) {
            throw new InjectedError();
        }
    }

    final void record(String event, IOException failure) {
        record(event);
        failures.add(failure);
    }

    public final IOException awaitFailure() throws IOException {
        rig.until(() -> !failures.isEmpty());
        return failures.removeFirst();
    }

    @Override
    public final void failed(Throwable cause) {
        fault = cause;
        if (cause instanceof AssertionError || cause instanceof RuntimeException) {
            rig.faults.add(cause);
        }
        record("failed");
    }

    /** What a test makes a listener throw. */
    static final class InjectedError extends Error {
        private static final long serialVersionUID = 1;
    }

    @Override
    public final void closed() {
        try {
            record("closed");
        } finally {
            closed = true;
        }
    }

    @Override
    public final void detached() {
        record("detached");
        detached = true;
    }
}
