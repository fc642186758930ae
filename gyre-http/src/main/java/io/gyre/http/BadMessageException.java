package io.gyre.http;

import io.gyre.channel.LimitExceededException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A message that was received is malformed, cut short or over a limit. In the last case the cause is a {@link
 * LimitExceededException}. The text never quotes the peer. Any thread may use it.
 */
public final class BadMessageException extends IOException {
    private static final long serialVersionUID = 1;

    /** The status that refuses the message. */
    private final int status;

    BadMessageException(int status, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    BadMessageException(int status, String message) {
        this(status, message, null);
    }

    static BadMessageException malformed(String message) {
        return new BadMessageException(400, message);
    }

    static BadMessageException timedOut(String message) {
        return new BadMessageException(408, message, new SocketTimeoutException(message));
    }

    static BadMessageException overLimit(int status, String what, long size, String limit, long value) {
        var cause = new LimitExceededException(what, size, limit, value);
        return new BadMessageException(status, cause.getMessage(), cause);
    }

    /** {@return the status to answer with: 400 or a more exact one for a request, and 502 for a response} */
    public int status() {
        return status;
    }
}
