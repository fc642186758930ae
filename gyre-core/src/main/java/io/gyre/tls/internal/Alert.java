package io.gyre.tls.internal;

import java.util.Locale;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;

/** The alerts of RFC 8446, section 6, and those of TLS 1.2 that peers still send. */
public enum Alert {
    CLOSE_NOTIFY(0),
    UNEXPECTED_MESSAGE(10),
    BAD_RECORD_MAC(20),
    RECORD_OVERFLOW(22),
    HANDSHAKE_FAILURE(40),
    BAD_CERTIFICATE(42),
    UNSUPPORTED_CERTIFICATE(43),
    CERTIFICATE_REVOKED(44),
    CERTIFICATE_EXPIRED(45),
    CERTIFICATE_UNKNOWN(46),
    ILLEGAL_PARAMETER(47),
    UNKNOWN_CA(48),
    ACCESS_DENIED(49),
    DECODE_ERROR(50),
    DECRYPT_ERROR(51),
    PROTOCOL_VERSION(70),
    INSUFFICIENT_SECURITY(71),
    INTERNAL_ERROR(80),
    INAPPROPRIATE_FALLBACK(86),
    USER_CANCELED(90),
    NO_RENEGOTIATION(100),
    MISSING_EXTENSION(109),
    UNSUPPORTED_EXTENSION(110),
    UNRECOGNIZED_NAME(112),
    BAD_CERTIFICATE_STATUS_RESPONSE(113),
    UNKNOWN_PSK_IDENTITY(115),
    CERTIFICATE_REQUIRED(116),
    NO_APPLICATION_PROTOCOL(120);

    private final int code;

    Alert(int code) {
        this.code = code;
    }

    /** Its number on the wire. */
    public int code() {
        return code;
    }

    /** The error for a fatal alert from the peer, in the words that the JDK's engine uses. */
    public static SSLException received(int code, boolean duringHandshake) {
        String name = "number " + code;
        boolean rejection = duringHandshake;
        for (Alert alert : values()) {
            if (alert.code == code) {
                name = alert.name().toLowerCase(Locale.ROOT);
                rejection |= alert.rejectsHandshake();
            }
        }
        String message = "Received fatal alert: " + name;
        return rejection ? new SSLHandshakeException(message) : new SSLException(message);
    }

    /** Under TLS 1.3 a server judges a client's certificate after the client's handshake has ended. */
    private boolean rejectsHandshake() {
        return name().contains("CERTIFICATE")
                || this == UNKNOWN_CA
                || this == ACCESS_DENIED
                || this == HANDSHAKE_FAILURE
                || this == DECRYPT_ERROR;
    }
}
