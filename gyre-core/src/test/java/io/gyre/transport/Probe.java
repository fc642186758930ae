package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.driver.Socket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Records a socket's events, and checks the rules that hold for all of them. */
public abstract class Probe implements Socket.Listener {
    /** The events' names, with repeats merged. */
    public final List<String> events = new ArrayList<>();

    public final List<IOException> failures = new ArrayList<>();
    public boolean closed;
    public boolean detached;

    final Rig rig;

    Probe(Rig rig) {
        this.rig = rig;
    }

    final void record(String event) {
        assertThat(rig.isDispatching()).as("%s fires from dispatch", event).isTrue();
        assertThat(closed || detached).as("%s follows the last event", event).isFalse();
        if (events.isEmpty() || !events.getLast().equals(event)) {
            events.add(event);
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
    public final void closed() {
        record("closed");
        closed = true;
    }

    @Override
    public final void detached() {
        record("detached");
        detached = true;
    }
}
