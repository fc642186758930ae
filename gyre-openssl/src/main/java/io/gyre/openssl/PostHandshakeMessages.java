package io.gyre.openssl;

import static io.gyre.openssl.Library.MEMORY;
import static io.gyre.tls.internal.Alert.DECODE_ERROR;
import static io.gyre.tls.internal.Alert.ILLEGAL_PARAMETER;
import static io.gyre.tls.internal.Alert.UNEXPECTED_MESSAGE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gyre.tls.internal.AlertException;

/**
 * Follows the handshake messages that come after a TLS 1.3 handshake (RFC 8446, section 4.6). A message may be split
 * over records, and a record may hold several. It stores none of them, so a peer cannot make it grow.
 */
final class PostHandshakeMessages {
    /** What one record held. */
    enum Found {
        /** NewSessionTicket messages, or parts of them. */
        ONLY_TICKETS,
        /** A KeyUpdate that goes on in the next record. */
        START_OF_UPDATE,
        /** A KeyUpdate, so the next record has a new key. */
        UPDATE,
        /** A KeyUpdate that asks for one in return. */
        UPDATE_REQUESTED
    }

    private static final byte NEW_SESSION_TICKET = 4;
    private static final byte KEY_UPDATE = 24;
    private static final byte UPDATE_NOT_REQUESTED = 0;
    private static final byte UPDATE_REQUESTED = 1;

    /** A type, and a length of three bytes. */
    private static final int HEADER_BYTES = 4;

    // The shortest and the longest that the fields of section 4.6.1 add up to.
    private static final int MIN_TICKET_BYTES = 4 + 4 + 1 + (2 + 1) + 2;
    private static final int MAX_TICKET_BYTES = 4 + 4 + (1 + 0xff) + (2 + 0xffff) + (2 + 0xfffe);

    private final boolean client;
    private byte type;
    private int headerBytesRead;
    private long ticketCount;

    /** The length as far as it has been read, and then how much of the body is still to come. */
    private int remaining;

    PostHandshakeMessages(boolean client) {
        this.client = client;
    }

    /** A whole KeyUpdate. It asks for none in return, as the peer minds its own key's limit. */
    static byte[] keyUpdate() {
        return new byte[] {KEY_UPDATE, 0, 0, 1, UPDATE_NOT_REQUESTED};
    }

    /** How many tickets have begun. */
    long ticketCount() {
        return ticketCount;
    }

    boolean isBetweenMessages() {
        return headerBytesRead == 0;
    }

    /** Reads the content of one handshake record. */
    Found read(long content, int size) throws AlertException {
        for (int at = 0; at < size; ) {
            if (headerBytesRead < HEADER_BYTES) {
                readHeaderByte(MEMORY.get(JAVA_BYTE, content + at++));
            } else if (type == KEY_UPDATE) {
                return endKeyUpdate(MEMORY.get(JAVA_BYTE, content + at), at == size - 1);
            } else {
                int skipped = Math.min(remaining, size - at);
                at += skipped;
                remaining -= skipped;
                if (remaining == 0) {
                    headerBytesRead = 0;
                }
            }
        }
        return type == KEY_UPDATE ? Found.START_OF_UPDATE : Found.ONLY_TICKETS;
    }

    private void readHeaderByte(byte value) throws AlertException {
        if (headerBytesRead++ == 0) {
            // A CertificateRequest is refused too, since a client never offers post_handshake_auth (section 4.6.2).
            if (value != KEY_UPDATE && !(client && value == NEW_SESSION_TICKET)) {
                throw new AlertException(
                        UNEXPECTED_MESSAGE,
                        "the peer sent a handshake message of type " + (value & 0xff) + " after the handshake");
            }
            type = value;
            ticketCount += value == NEW_SESSION_TICKET ? 1 : 0;
            remaining = 0;
            return;
        }
        remaining = remaining << Byte.SIZE | (value & 0xff);
        boolean possible =
                type == KEY_UPDATE ? remaining == 1 : remaining >= MIN_TICKET_BYTES && remaining <= MAX_TICKET_BYTES;
        if (headerBytesRead == HEADER_BYTES && !possible) {
            throw new AlertException(
                    DECODE_ERROR,
                    "the peer sent a handshake message of type " + type + " with " + remaining + " bytes");
        }
    }

    private Found endKeyUpdate(byte request, boolean endsRecord) throws AlertException {
        // Section 5.1: what follows a change of key must not be in a record under the old one.
        if (!endsRecord) {
            throw new AlertException(UNEXPECTED_MESSAGE, "the peer's KeyUpdate did not end its record");
        }
        if (request != UPDATE_NOT_REQUESTED && request != UPDATE_REQUESTED) {
            throw new AlertException(ILLEGAL_PARAMETER, "the peer's KeyUpdate has the request " + (request & 0xff));
        }
        headerBytesRead = 0;
        return request == UPDATE_REQUESTED ? Found.UPDATE_REQUESTED : Found.UPDATE;
    }
}
