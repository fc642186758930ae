package io.gyre.tls;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.RecordLayer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's input into TLS records, so that the engine is only ever handed a whole one. */
final class Records {
    static final int CHANGE_CIPHER_SPEC = 20;
    static final int ALERT = 21;
    static final int HANDSHAKE = 22;
    static final int HEADER = 5;
    static final int MAX_PLAINTEXT = RecordLayer.MAX_PLAINTEXT;

    private static final int APPLICATION_DATA = 23;
    private static final int MAJOR_VERSION = 3;
    private static final int MAX_BODY = MAX_PLAINTEXT + 2048;

    /** TLS 1.3's shortest Finished: a header, a SHA-256 hash, the inner type and the tag. */
    private static final int SHORTEST_FINISHED = HEADER + 4 + 32 + 1 + 16;

    /** Kept here, since as unread input it would count against a limit that is meant for the protocol above. */
    private final Buffer partial;

    private boolean ended;

    Records(Buffer partial) {
        this.partial = partial;
    }

    /** Returns a buffer that starts with a whole record, or null after taking all of the input. */
    @Nullable
    Buffer next(Buffer input) throws SSLException {
        if (partial.isEmpty() && input.size() >= length(input)) {
            return input;
        }
        for (int missing; (missing = length(partial) - partial.size()) > 0; ) {
            if (input.isEmpty()) {
                return null;
            }
            partial.write(input, Math.min(missing, input.size()));
        }
        return partial;
    }

    /** Takes the record that {@link #next} found out of the input, to be decrypted before any other. */
    Buffer setAside(Buffer record) throws SSLException {
        return record == partial ? partial : partial.write(record, length(record));
    }

    boolean isBetweenRecords() {
        return partial.isEmpty();
    }

    void markEnded() {
        ended = true;
    }

    /** Whether the stream below has ended, so that no input will come beyond what is unread. */
    boolean hasEnded() {
        return ended;
    }

    /** TLS 1.3 hides an alert's type, but the record is shorter than any that could finish a handshake by itself. */
    static boolean mayBeAlert(Buffer record) throws SSLException {
        int type = record.getByte(0);
        return type == ALERT || (type == APPLICATION_DATA && length(record) < SHORTEST_FINISHED);
    }

    /** The length of the first record, or of a header until that is there. */
    static int length(Buffer bytes) throws SSLException {
        int size = bytes.size();
        int type = size > 0 ? bytes.getByte(0) : HANDSHAKE;
        if (type < CHANGE_CIPHER_SPEC || type > APPLICATION_DATA || (size > 1 && bytes.getByte(1) != MAJOR_VERSION)) {
            throw new AlertException(
                    Alert.UNEXPECTED_MESSAGE,
                    "the peer sent something that is not a TLS record; is it using plaintext?");
        }
        int body = size < HEADER ? 0 : Short.toUnsignedInt(bytes.getShort(3));
        if (body > MAX_BODY) {
            throw new AlertException(
                    Alert.RECORD_OVERFLOW, "the peer sent a record of " + body + " bytes; TLS allows " + MAX_BODY);
        }
        return HEADER + body;
    }
}
