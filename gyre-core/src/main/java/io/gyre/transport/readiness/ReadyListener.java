package io.gyre.transport.readiness;

import io.gyre.driver.ListeningSocket;
import io.gyre.transport.socket.RawSocket;
import java.io.IOException;
import java.net.SocketAddress;

/** A listening socket on the readiness driver. */
final class ReadyListener extends ReadySocket<ListeningSocket.Listener> implements ListeningSocket {
    private static final int ACCEPTS_PER_TURN = 64;

    ReadyListener(RawSocket raw, boolean unix) {
        super(raw, unix ? UNIX : 0);
    }

    @Override
    public void listen(SocketAddress local, int backlog) throws IOException {
        raw.listen(local, backlog);
        set(ACTIVE);
        register();
    }

    @Override
    boolean writes() {
        return false;
    }

    @Override
    void serve() {
        for (int left = ACCEPTS_PER_TURN; left > 0 && mayRead(); left--) {
            RawSocket accepted;
            try {
                accepted = driver().transfers().accept(raw);
            } catch (IOException e) {
                // It stays readable: the connection is still in the backlog, and no new edge will announce it.
                setReading(false);
                listener().acceptFailed(e);
                return;
            }
            if (accepted == null) {
                clear(READABLE);
            } else {
                listener().accepted(ReadyStream.accepted(accepted, has(UNIX)));
            }
        }
    }
}
