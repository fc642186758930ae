package io.gyre.transport.socket;

import io.gyre.driver.Socket;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;

/** Reports what was unexpectedly thrown in the work for one socket, so that it never reaches the loop. */
public final class SocketFaults {
    private static final AtomicLong LOGGED = new AtomicLong();

    private SocketFaults() {}

    /** Tells the listener of an open socket, and survives its throwing in turn. */
    public static void tell(Socket.Listener listener, Throwable cause) {
        try {
            listener.failed(cause);
        } catch (Throwable again) {
            log("A socket's listener threw as it was told of " + cause, again);
        }
    }

    /** Fires {@code closed} or {@code detached}. The driver has let go of the socket, so there is nothing to abort. */
    public static void fireLastEvent(Socket.Listener listener, boolean closed) {
        try {
            if (closed) {
                listener.closed();
            } else {
                listener.detached();
            }
        } catch (Throwable e) {
            log("A socket's listener threw from its last event", e);
        }
    }

    /** For a fault that no listener can be told of. A peer may repeat it, so the log thins out as the count doubles. */
    public static void log(String message, Throwable cause) {
        long count = LOGGED.incrementAndGet();
        if (count <= 16 || Long.bitCount(count) == 1) {
            try {
                System.getLogger("io.gyre.transport").log(Level.WARNING, message + " (fault " + count + ")", cause);
            } catch (Throwable unloggable) {
                // Memory may still be short, and the loop matters more than the message.
            }
        }
    }
}
