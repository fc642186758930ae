package io.gyre.http.websocket;

import static java.util.Objects.requireNonNullElse;

import io.gyre.http.Headers;
import io.gyre.http.Response;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A server has answered a request for a WebSocket with an ordinary response. Any thread may use it. */
public final class UpgradeRefusedException extends IOException {
    private static final long serialVersionUID = 1;

    /** The response's status. */
    private final int status;

    private final transient @Nullable Headers headers;

    UpgradeRefusedException(Response response) {
        super("the server answered a request for a WebSocket with the status " + response.status());
        status = response.status();
        headers = response.headers();
    }

    /** {@return the response's status} */
    public int status() {
        return status;
    }

    /** {@return the response's headers, such as {@code Location} or {@code Retry-After}} Serialization drops them. */
    public Headers headers() {
        return requireNonNullElse(headers, Headers.EMPTY);
    }
}
