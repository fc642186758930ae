package io.gyre.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.LimitExceededException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import org.jspecify.annotations.Nullable;

/** The code and the reason in a close frame. It is immutable, so any thread may use it. */
public final class CloseStatus {
    /** The connection has served its purpose. */
    public static final int NORMAL = 1000;

    /** A server is shutting down, or a browser has left the page. */
    public static final int GOING_AWAY = 1001;

    /** A frame broke the protocol. */
    public static final int PROTOCOL_ERROR = 1002;

    /** A message was of a kind that the receiver does not take, such as binary. */
    public static final int UNSUPPORTED_DATA = 1003;

    /** The close frame had no code. This number itself is never sent. */
    public static final int NO_CODE = 1005;

    /** A message's content was invalid, such as text that is not UTF-8. */
    public static final int INVALID_DATA = 1007;

    /** A message broke a rule that has no code of its own. */
    public static final int POLICY_VIOLATION = 1008;

    /** A message was over a limit. */
    public static final int TOO_BIG = 1009;

    /** The sender has failed for a reason of its own. */
    public static final int INTERNAL_ERROR = 1011;

    private static final int MAX_REASON_BYTES = Frames.MAX_CONTROL_BYTES - Short.BYTES;

    private final int code;
    private final String reason;

    private CloseStatus(int code, String reason) {
        this.code = code;
        this.reason = reason;
    }

    /** {@return a status with no reason} The code may also be {@link #NO_CODE}. */
    public static CloseStatus of(int code) {
        return code == NO_CODE ? new CloseStatus(code, "") : of(code, "");
    }

    /**
     * {@return a status to send}
     *
     * @param code 1000 to 1003, 1007 to 1014, or 3000 to 4999; an application's own codes start at 4000
     * @throws IllegalArgumentException for any other code, or a reason with CR, LF, NUL or over 123 bytes of UTF-8
     */
    public static CloseStatus of(int code, String reason) {
        if (!isAllowedOnWire(code)) {
            throw new IllegalArgumentException(
                    "a close code is 1000 to 1003, 1007 to 1014 or 3000 to 4999, and not " + code);
        }
        if (reason.chars().anyMatch(c -> c == '\r' || c == '\n' || c == 0)) {
            throw new IllegalArgumentException("a close reason must not contain CR, LF or NUL");
        }
        int size = Bytes.of(reason).size();
        if (size > MAX_REASON_BYTES) {
            throw new IllegalArgumentException(
                    "a close reason has at most " + MAX_REASON_BYTES + " bytes of UTF-8, and not " + size);
        }
        return new CloseStatus(code, reason);
    }

    private static boolean isAllowedOnWire(int code) {
        return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) || (code >= 3000 && code <= 4999);
    }

    /** What to tell a peer whose input was refused. The error is one of this package's, so its message is ASCII. */
    static CloseStatus forBadInput(Exception error) {
        int code = switch (error) {
            case LimitExceededException _ -> TOO_BIG;
            case MalformedTextException _ -> INVALID_DATA;
            case SocketTimeoutException _ -> POLICY_VIOLATION;
            default -> PROTOCOL_ERROR;
        };
        String reason = String.valueOf(error.getMessage());
        return of(code, reason.substring(0, Math.min(reason.length(), MAX_REASON_BYTES)));
    }

    static CloseStatus fromPayload(Bytes payload) throws ProtocolException {
        if (payload.isEmpty()) {
            return of(NO_CODE);
        }
        if (payload.size() < Short.BYTES) {
            throw new ProtocolException("a close frame has half a code");
        }
        int code = (int) payload.getUnsigned(0, Short.BYTES);
        if (!isAllowedOnWire(code)) {
            throw new ProtocolException("a close frame has the forbidden code " + code);
        }
        Bytes reason = payload.slice(Short.BYTES, payload.size() - Short.BYTES);
        Utf8.requireValid(reason, "a close reason");
        return new CloseStatus(code, reason.toString(UTF_8));
    }

    Bytes toPayload() {
        return code == NO_CODE
                ? Bytes.EMPTY
                : new Buffer().writeShort(code).writeString(reason, UTF_8).readBytes();
    }

    /** {@return the code} */
    public int code() {
        return code;
    }

    /** {@return the reason, which may be empty} A peer's reason is any text, so log this object and not the string. */
    public String reason() {
        return reason;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CloseStatus status && code == status.code && reason.equals(status.reason);
    }

    @Override
    public int hashCode() {
        return 31 * reason.hashCode() + code;
    }

    /** {@return the code and the reason, with control characters escaped, which is safe to log} */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder().append(code).append(reason.isEmpty() ? "" : " ");
        reason.chars().forEach(c -> {
            boolean breaksLine = Character.isISOControl(c) || c == '\u2028' || c == '\u2029';
            text.append(breaksLine ? "\\u%04x".formatted(c) : Character.toString(c));
        });
        return text.toString();
    }
}
