package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Locale;
import javax.net.ssl.SNIHostName;
import org.jspecify.annotations.Nullable;

/** The server_name extension of a ClientHello (RFC 6066, section 3), as a server sees it. */
final class ServerName {
    private static final int EXTENSION_TYPE = 0;

    /** The list's length, and the type and the length of its one name. libssl checks all three after the callback. */
    private static final int PREFIX_BYTES = 5;

    private ServerName() {}

    /** Returns the name in lower case, or null if there is none. Call it from the callback for the hello. */
    static @Nullable String requested(long ssl) throws AlertException {
        byte[] extension;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment data = arena.allocate(JAVA_LONG);
            MemorySegment length = arena.allocate(JAVA_LONG);
            if (C.SSL_client_hello_get0_ext.call(ssl, EXTENSION_TYPE, data.address(), length.address()) != 1) {
                return null;
            }
            extension = Library.bytes(data.get(JAVA_LONG, 0), length.get(JAVA_LONG, 0));
        }
        try {
            byte[] name = Arrays.copyOfRange(extension, PREFIX_BYTES, extension.length);
            return new SNIHostName(name).getAsciiName().toLowerCase(Locale.ROOT);
        } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
            throw illegal("the client asked for a server name that is not a valid host name");
        }
    }

    static AlertException illegal(String message) {
        return new AlertException(Alert.ILLEGAL_PARAMETER, message);
    }

    /**
     * Lets the connection resume only a session that was made for the same name, or for none if it has none. libssl
     * compares a session's "id context", which has room for a hash.
     */
    static void restrictResumption(long ssl, @Nullable String name) {
        try (Arena arena = Arena.ofConfined()) {
            byte[] hash =
                    MessageDigest.getInstance("SHA-256").digest(name == null ? new byte[0] : name.getBytes(US_ASCII));
            C.SSL_set_session_id_context.require(
                    ssl, arena.allocateFrom(JAVA_BYTE, hash).address(), hash.length);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }
}
