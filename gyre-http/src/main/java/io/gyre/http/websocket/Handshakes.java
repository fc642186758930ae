package io.gyre.http.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gyre.http.Headers;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** What both ends of an opening handshake share. */
final class Handshakes {
    static final String KEY = "Sec-WebSocket-Key";
    static final String ACCEPT = "Sec-WebSocket-Accept";
    static final String VERSION = "Sec-WebSocket-Version";
    static final String PROTOCOL = "Sec-WebSocket-Protocol";
    static final String EXTENSIONS = "Sec-WebSocket-Extensions";

    static final String ONLY_VERSION = "13";
    static final Headers UPGRADE = Headers.of("Upgrade", "websocket", "Connection", "Upgrade");

    private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

    private Handshakes() {}

    static boolean hasUpgrade(Headers headers) {
        return headers.hasToken("Upgrade", "websocket") && headers.hasToken("Connection", "Upgrade");
    }

    /** The answer to a client's key, which shows that the server speaks WebSocket and that no cache has replied. */
    static String acceptFor(String key) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-1").digest((key + KEY_SUFFIX).getBytes(US_ASCII));
            return Base64.getEncoder().encodeToString(digest);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JDK has SHA-1", e);
        }
    }

    /** Refuses a user's headers if they would contradict those of the handshake. */
    static void requireNoneOwned(Headers headers) {
        for (String name : new String[] {"Upgrade", KEY, ACCEPT, VERSION, PROTOCOL, EXTENSIONS}) {
            if (headers.contains(name)) {
                throw new IllegalArgumentException(
                        "the handshake sets the header " + name + " itself, according to its WebSocketSettings");
            }
        }
    }
}
