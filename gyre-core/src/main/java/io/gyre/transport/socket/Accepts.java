package io.gyre.transport.socket;

import io.gyre.driver.ListeningSocket;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.util.function.Function;

/** One accept, as every driver makes it. */
public final class Accepts {
    /** How many connections a listening socket takes before the loop's other sockets get a turn. */
    public static final int PER_TURN = 64;

    private Accepts() {}

    /**
     * Accepts a connection and hands it to the listener, and returns false if none was waiting. Whatever is thrown, no
     * descriptor is left without an owner.
     */
    public static boolean next(
            Transfers transfers,
            RawSocket listening,
            Function<RawSocket, StreamSocket> wrap,
            ListeningSocket.Listener listener)
            throws IOException {
        RawSocket accepted = transfers.accept(listening);
        if (accepted == null) {
            return false;
        }
        StreamSocket stream = null;
        try {
            stream = wrap.apply(accepted);
            listener.accepted(stream);
            return true;
        } catch (Throwable e) {
            if (stream == null) {
                accepted.abort();
            } else {
                stream.abort();
            }
            throw e;
        }
    }

    /** Stops accepting, since a retry at once could spin, and tells the listener. */
    public static void fail(ListeningSocket socket, ListeningSocket.Listener listener, Throwable cause) {
        socket.setReading(false);
        try {
            listener.acceptFailed(
                    cause instanceof IOException io
                            ? io
                            : new IOException(Failures.message("accept on", null, cause.toString()), cause));
        } catch (Throwable again) {
            SocketFaults.log("A socket's listener threw as it was told of " + cause, again);
        }
    }
}
