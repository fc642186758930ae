package io.gyre.transport;

import io.gyre.driver.ListeningSocket;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Records a listening socket's events. */
public final class ListenerProbe extends Probe implements ListeningSocket.Listener {
    public final ListeningSocket socket;
    public final List<StreamSocket> accepted = new ArrayList<>();

    ListenerProbe(Rig rig, ListeningSocket socket) {
        super(rig);
        this.socket = socket;
    }

    @Override
    public void accepted(StreamSocket child) {
        // It may throw, and so leave the socket to the driver.
        record("accepted");
        accepted.add(rig.ownSocket(child));
    }

    @Override
    public void acceptFailed(IOException cause) {
        record("acceptFailed", cause);
    }
}
