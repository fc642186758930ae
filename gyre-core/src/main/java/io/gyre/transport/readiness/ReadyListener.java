package io.gyre.transport.readiness;

import io.gyre.driver.ListeningSocket;
import io.gyre.transport.socket.Accepts;
import io.gyre.transport.socket.RawSocket;
import java.io.IOException;
import java.net.SocketAddress;

/** A listening socket on the readiness driver. */
final class ReadyListener extends ReadySocket<ListeningSocket.Listener> implements ListeningSocket {
    ReadyListener(RawSocket raw, boolean listening) {
        super(raw, listening ? ACTIVE : 0);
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
    void serve() throws IOException {
        for (int left = Accepts.PER_TURN; left > 0 && mayRead(); left--) {
            if (!Accepts.next(driver().transfers(), raw, ReadyStream::accepted, listener())) {
                clear(READABLE);
            }
        }
    }

    /** The socket stays readable, since no new edge will announce the connections that are left in the backlog. */
    @Override
    void onFault(Throwable cause) {
        Accepts.fail(this, listener(), cause);
    }
}
