package io.gyre.openssl;

import static io.gyre.openssl.Aead.TAG_BYTES;
import static io.gyre.openssl.Library.MEMORY;
import static io.gyre.openssl.TrafficKey.HEADER_BYTES;
import static io.gyre.tls.internal.Alert.BAD_RECORD_MAC;
import static io.gyre.tls.internal.Alert.CLOSE_NOTIFY;
import static io.gyre.tls.internal.Alert.DECODE_ERROR;
import static io.gyre.tls.internal.Alert.RECORD_OVERFLOW;
import static io.gyre.tls.internal.Alert.UNEXPECTED_MESSAGE;
import static io.gyre.tls.internal.Alert.USER_CANCELED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Segment;
import io.gyre.tls.internal.Alert;
import io.gyre.tls.internal.AlertException;
import io.gyre.tls.internal.RecordLayer;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** The record protocol of TLS 1.3, from the end of the handshake on. Section numbers are those of RFC 8446. */
final class Tls13Records implements RecordLayer {
    /** Section 5.5 allows AES-GCM 2^24.5 records for each key. The other cipher allows more, and gets the same. */
    static final long RECORDS_PER_KEY = 1 << 24;

    /** How many records without application data the peer may send while none moves in either direction. */
    static final int MAX_RECORDS_WITHOUT_DATA = 32;

    /** How many of a server's tickets libssl is given, as one record can hold hundreds. */
    static final int MAX_TICKETS = 16;

    static final byte ALERT = 21;
    static final byte HANDSHAKE = 22;
    static final byte APPLICATION_DATA = 23;

    private static final int LEGACY_VERSION = 0x0303;
    private static final int OVERHEAD = HEADER_BYTES + 1 + TAG_BYTES;
    private static final byte WARNING = 1;
    private static final byte FATAL = 2;

    /** Two of libcrypto's cipher contexts, and the blocks of two keys. */
    private static final int NATIVE_BYTES = 3 * 1024;

    private final TrafficKey readKey;
    private final TrafficKey writeKey;
    private final int maxFragment;
    private final PostHandshakeMessages messages;
    private @Nullable TicketReader tickets;
    private int recordsWithoutData;
    private boolean keyUpdateOwed;
    private boolean outputEnded;

    /**
     * Takes over two keys.
     *
     * @param maxFragment the most plaintext in a record, which a client may have lowered (RFC 6066, section 4)
     * @param tickets a client's, and null for a server
     */
    Tls13Records(TrafficKey readKey, TrafficKey writeKey, int maxFragment, @Nullable TicketReader tickets) {
        this.readKey = readKey;
        this.writeKey = writeKey;
        this.maxFragment = maxFragment;
        this.tickets = tickets;
        messages = new PostHandshakeMessages(tickets != null);
    }

    // Input.

    @Override
    public boolean decrypt(Buffer input, int length, Buffer plaintext) throws SSLException {
        // Section 5: from here on every record is protected, and that goes for change_cipher_spec too.
        if (input.getByte(0) != APPLICATION_DATA) {
            throw new AlertException(UNEXPECTED_MESSAGE, "the peer sent an unprotected record after the handshake");
        }
        // Section 5.4: content, type and padding together are at most 2^14 + 1 bytes.
        int innerBytes = length - HEADER_BYTES - TAG_BYTES;
        if (innerBytes > MAX_PLAINTEXT + 1) {
            throw overflow(innerBytes - 1, MAX_PLAINTEXT);
        }
        if (innerBytes < 0) {
            throw damaged();
        }
        Segment content = Segments.reserve(plaintext, Math.max(innerBytes - 1, 0), 0);
        int delivered = 0;
        try {
            byte type = open(input, innerBytes, content);
            int size = innerBytes - 1;
            // Section 5.4: the type is the last byte that is not zero.
            while (type == 0 && size > 0) {
                type = MEMORY.get(JAVA_BYTE, content.tailAddress() + --size);
            }
            boolean goesOn = accept(type, content.tailAddress(), size, input, length);
            delivered = type == APPLICATION_DATA ? size : 0;
            input.skip(length);
            return goesOn;
        } finally {
            Segments.commit(plaintext, content, delivered);
        }
    }

    /**
     * Section 5.2: decrypts and authenticates a record. It returns the last byte and does not store it, so that a full
     * record fits in a segment of 16 KiB. If there are no bytes at all, it returns 0.
     */
    private byte open(Buffer input, int innerBytes, Segment content) throws AlertException {
        // The version is not checked here (section 5.1), but it is authenticated with the rest of the header.
        readKey.begin(input.getLong(0) >>> ((Long.BYTES - HEADER_BYTES) * Byte.SIZE));
        int tag = HEADER_BYTES + innerBytes;
        byte last = 0;
        if (innerBytes > 0) {
            Segments.crypt(readKey, input, HEADER_BYTES, innerBytes - 1, content, 0);
            last = readKey.crypt(input.getByte(tag - 1));
        }
        if (!readKey.verifyTag(input.getLong(tag), input.getLong(tag + Long.BYTES))) {
            throw damaged();
        }
        return last;
    }

    /** Acts on the content of a genuine record, and returns false if it is a close_notify. */
    private boolean accept(byte type, long content, int size, Buffer record, int length) throws SSLException {
        if (size > maxFragment) {
            throw overflow(size, maxFragment);
        }
        // Section 5.1.
        if (type != HANDSHAKE && !messages.isBetweenMessages()) {
            throw new AlertException(UNEXPECTED_MESSAGE, "the peer sent another record inside a handshake message");
        }
        if (type == APPLICATION_DATA) {
            stopReadingTickets();
        } else if (size > 0 && type == HANDSHAKE) {
            acceptHandshake(content, size, record, length);
        } else if (size > 0 && type == ALERT) {
            stopReadingTickets();
            if (isCloseNotify(content, size)) {
                return false;
            }
        } else {
            // Sections 5 and 5.4: an unknown type, no type at all, or an empty alert or handshake record.
            throw new AlertException(
                    UNEXPECTED_MESSAGE,
                    "the peer sent a record of type " + (type & 0xff) + " with " + Math.max(size, 0) + " bytes");
        }
        recordsWithoutData = type == APPLICATION_DATA && size > 0 ? 0 : recordsWithoutData + 1;
        if (recordsWithoutData > MAX_RECORDS_WITHOUT_DATA) {
            throw new AlertException(
                    UNEXPECTED_MESSAGE,
                    "the peer sent more than " + MAX_RECORDS_WITHOUT_DATA + " records in a row with no data");
        }
        return true;
    }

    /** Section 4.6. */
    private void acceptHandshake(long content, int size, Buffer record, int length) throws SSLException {
        PostHandshakeMessages.Found found = messages.read(content, size);
        if (found == PostHandshakeMessages.Found.ONLY_TICKETS) {
            if (messages.ticketCount() > MAX_TICKETS) {
                stopReadingTickets();
            } else if (tickets != null) {
                tickets.read(record.getBytes(0, length).toByteArray(), messages.isBetweenMessages());
            }
            return;
        }
        stopReadingTickets();
        if (found != PostHandshakeMessages.Found.START_OF_UPDATE) {
            readKey.update();
            // Section 4.6.3: one answer serves any number of requests, and it is due only before our next data. So a
            // peer that asks without reading cannot make the write queue grow.
            keyUpdateOwed |= found == PostHandshakeMessages.Found.UPDATE_REQUESTED;
        }
    }

    /** Section 6: every alert but two is fatal, whatever its level says. */
    private static boolean isCloseNotify(long content, int size) throws SSLException {
        // Section 5.1: a record holds exactly one alert.
        if (size != 2) {
            throw new AlertException(DECODE_ERROR, "the peer sent an alert of " + size + " bytes");
        }
        int code = Byte.toUnsignedInt(MEMORY.get(JAVA_BYTE, content + 1));
        if (code != CLOSE_NOTIFY.code() && code != USER_CANCELED.code()) {
            throw Alert.received(code, false);
        }
        return code == CLOSE_NOTIFY.code();
    }

    /** libssl can follow the sequence numbers only for as long as it is given every record. */
    private void stopReadingTickets() {
        if (tickets != null) {
            tickets.free();
            tickets = null;
        }
    }

    private static AlertException damaged() {
        return new AlertException(BAD_RECORD_MAC, "a TLS record was damaged, forged or out of order");
    }

    private static AlertException overflow(int size, int limit) {
        return new AlertException(
                RECORD_OVERFLOW, "the peer sent a record with " + size + " bytes of plaintext; the limit is " + limit);
    }

    // Output.

    @Override
    public void answer(Buffer records) {
        // No record from the peer needs an answer at once.
    }

    @Override
    public void encrypt(Buffer plaintext, int length, Buffer records) throws SSLException {
        if (outputEnded) {
            throw new SSLException("cannot send " + length + " more bytes: TLS has ended its output");
        }
        for (int left = length; left > 0; ) {
            // The KeyUpdate is the last record under the old key, so it has to fit within the limit too.
            if (keyUpdateOwed || writeKey.sequence() >= RECORDS_PER_KEY - 1) {
                seal(HANDSHAKE, PostHandshakeMessages.keyUpdate(), records);
                writeKey.update();
                // Section 7.2: libssl still has the secret that was replaced.
                stopReadingTickets();
                keyUpdateOwed = false;
            }
            int size = Math.min(left, maxFragment);
            seal(APPLICATION_DATA, plaintext, size, records, left + OVERHEAD);
            left -= size;
        }
        recordsWithoutData = 0;
    }

    /** Section 6.1. The peer may go on sending. */
    @Override
    public void closeOutput(Buffer records) {
        sendLastAlert(WARNING, CLOSE_NOTIFY, records);
    }

    /** Section 6.2. A fatal alert from the peer is neither of the two kinds, and gets no answer. */
    @Override
    public void abort(Exception cause, Buffer records) {
        try {
            if (cause instanceof AlertException violation) {
                sendLastAlert(FATAL, violation.alert(), records);
            } else if (cause instanceof RuntimeException) {
                sendLastAlert(FATAL, Alert.INTERNAL_ERROR, records);
            }
        } catch (RuntimeException e) {
            // The write key is what failed.
            cause.addSuppressed(e);
        }
        outputEnded = true;
    }

    private void sendLastAlert(byte level, Alert alert, Buffer records) {
        if (!outputEnded) {
            outputEnded = true;
            seal(ALERT, new byte[] {level, (byte) alert.code()}, records);
        }
    }

    private void seal(byte type, byte[] content, Buffer records) {
        seal(type, new Buffer().write(content), content.length, records, 0);
    }

    /** Section 5.2: takes so many bytes of content, and appends them as one record with no padding. */
    private void seal(byte type, Buffer content, int size, Buffer records, int expectedBytes) {
        long header = (long) APPLICATION_DATA << 32 | LEGACY_VERSION << 16 | (size + 1 + TAG_BYTES);
        Segment record = Segments.reserve(records, size + OVERHEAD, expectedBytes);
        int sealed = 0;
        try {
            long start = record.tailAddress();
            TrafficKey.writeHeader(header, start);
            writeKey.begin(header);
            Segments.crypt(writeKey, content, 0, size, record, HEADER_BYTES);
            MEMORY.set(JAVA_BYTE, start + HEADER_BYTES + size, writeKey.crypt(type));
            writeKey.writeTag(start + HEADER_BYTES + size + 1);
            sealed = size + OVERHEAD;
        } finally {
            Segments.commit(records, record, sealed);
        }
        content.skip(size);
    }

    @Override
    public int nativeBytes() {
        return NATIVE_BYTES + (tickets == null ? 0 : Ssl.ESTABLISHED_BYTES);
    }

    @Override
    public void dispose() {
        stopReadingTickets();
        readKey.free();
        writeKey.free();
    }
}
