package io.gyre.driver;

import java.net.SocketException;

/** The peer has reset the connection, or has closed it and takes no more. The JDK has no public type for that. */
public final class ConnectionResetException extends SocketException {
    private static final long serialVersionUID = 1;

    public ConnectionResetException(String message) {
        super(message);
    }
}
