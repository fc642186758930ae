package io.gyre.tls;

import io.gyre.buffer.Buffer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLProtocolException;
import org.jspecify.annotations.Nullable;

/** Cuts a connection's input into TLS records, so that the engine is only ever handed a whole one. */
final class Records {
    static final int ALERT = 21;
    static final int HANDSHAKE = 22;
    static final int MAX_PLAINTEXT = 16 * 1024;

    private static final int FIRST_TYPE = 20;
    private static final int LAST_TYPE = 23;
    private static final int MAJOR_VERSION = 3;
    private static final int HEADER = 5;
    private static final int MAX_BODY = MAX_PLAINTEXT + 2048;

    /** Kept here, since as unread input it would count against a limit that is meant for the protocol above. */
    private final Buffer partial;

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

    /** Takes the record that {@link #next} found out of the input, to be opened before any other. */
    Buffer setAside(Buffer record) throws SSLException {
        return record == partial ? partial : partial.write(record, length(record));
    }

    boolean isBetweenRecords() {
        return partial.isEmpty();
    }

    /** The length of the first record, or of a header until that is there. */
    static int length(Buffer bytes) throws SSLException {
        int size = bytes.size();
        int type = size > 0 ? bytes.getByte(0) : FIRST_TYPE;
        if (type < FIRST_TYPE || type > LAST_TYPE || (size > 1 && bytes.getByte(1) != MAJOR_VERSION)) {
            throw new SSLProtocolException("the peer sent something that is not a TLS record; is it using plaintext?");
        }
        int body = size < HEADER ? 0 : Short.toUnsignedInt(bytes.getShort(3));
        if (body > MAX_BODY) {
            throw new SSLProtocolException("the peer sent a record of " + body + " bytes; TLS allows " + MAX_BODY);
        }
        return HEADER + body;
    }
}
