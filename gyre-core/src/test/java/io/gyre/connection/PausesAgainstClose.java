package io.gyre.connection;

import io.gyre.connection.ConnectionState.Event;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.ConnectionState.Phase;
import io.gyre.race.Race;

/** Two threads each clear a pause and a third fails the socket, while the loop is in the middle of a pass. */
public final class PausesAgainstClose extends Race {
    @Override
    public void run() {
        ConnectionState state = shared(new ConnectionState());
        state.setPaused(Pauser.HANDLER, true, true);
        state.setPaused(Pauser.OTHER, true, true);
        concurrently(
                () -> state.setPaused(Pauser.HANDLER, false, false),
                () -> state.setPaused(Pauser.OTHER, false, false),
                () -> {
                    state.apply(Event.SOCKET_ERROR);
                    check(!state.mayDeliver(), "a resume does not take effect in the middle of a pass");
                });
        state.confirmResume();
        check(state.mayDeliver(), "no resume is lost");
        check(state.phase() == Phase.FAILED, "no event is lost");
    }
}
