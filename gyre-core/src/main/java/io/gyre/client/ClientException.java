package io.gyre.client;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Why a call got no reply, or a borrower no connection. Any thread may use it. */
public final class ClientException extends IOException {
    private static final long serialVersionUID = 1;

    /** The kinds of failure. Any thread may use it. */
    public enum Reason {
        /** The deadline passed. If there was no connection, the cause is why the last attempt to connect failed. */
        TIMEOUT,
        /** The connection ended, or could not be made by a pool that fails fast, with the cause if there was one. */
        CONNECTION_LOST,
        /** As many were waiting as {@link PoolSettings#maxWaiters()} allows. */
        OVERLOADED,
        /** The client, the pool or their group was closed. */
        CLOSED
    }

    /** The kind of failure. */
    private final Reason reason;

    /** Whether the request was ever written to a connection. */
    private final boolean mayHaveBeenSent;

    /** Creates the error. Its message is the given one, followed by whether the request can have been sent. */
    public ClientException(Reason reason, boolean mayHaveBeenSent, String message, @Nullable Throwable cause) {
        super(message + (mayHaveBeenSent ? "; the request may have been sent" : "; nothing was sent"), cause);
        this.reason = requireNonNull(reason, "reason");
        this.mayHaveBeenSent = mayHaveBeenSent;
    }

    /** {@return the kind of failure} */
    public Reason reason() {
        return reason;
    }

    /** {@return false if the server cannot have seen the request and never will, so that it is safe to repeat} */
    public boolean mayHaveBeenSent() {
        return mayHaveBeenSent;
    }
}
