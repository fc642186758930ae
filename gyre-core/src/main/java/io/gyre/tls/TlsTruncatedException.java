package io.gyre.tls;

import javax.net.ssl.SSLException;

/**
 * The connection ended without the peer's close_notify, so its input may have been cut short. Every record that did
 * arrive was delivered first. A protocol that marks the ends of its own messages can treat this as an ordinary close.
 * Any thread may use it.
 */
public final class TlsTruncatedException extends SSLException {
    private static final long serialVersionUID = 1;

    TlsTruncatedException() {
        super("the connection ended without a TLS close_notify, so its input may have been cut short");
    }
}
