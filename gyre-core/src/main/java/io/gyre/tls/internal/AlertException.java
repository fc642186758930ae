package io.gyre.tls.internal;

import javax.net.ssl.SSLProtocolException;

/** The peer has broken the protocol, in a way that has an alert. */
public final class AlertException extends SSLProtocolException {
    private static final long serialVersionUID = 1;

    private final Alert alert;

    public AlertException(Alert alert, String message) {
        super(message);
        this.alert = alert;
    }

    /** What the peer should be told. */
    public Alert alert() {
        return alert;
    }
}
