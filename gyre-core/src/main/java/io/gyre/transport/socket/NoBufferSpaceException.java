package io.gyre.transport.socket;

import java.net.SocketException;

/** {@code ENOBUFS}. From a send on macOS it means only that the system is short of buffers for the moment. */
public final class NoBufferSpaceException extends SocketException {
    /** The system's words for it. */
    public static final String TEXT = "No buffer space available";

    private static final long serialVersionUID = 1;

    public NoBufferSpaceException(String message) {
        super(message);
    }
}
