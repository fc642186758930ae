package io.gyre.tls.internal;

import io.gyre.buffer.Buffer;
import javax.net.ssl.SSLException;

/**
 * An engine's part in a connection after its handshake. Every method runs in a callback of the stage, and the buffers
 * that it appends to are pooled. After an exception, only {@link #abort} and {@link #dispose} follow.
 */
public interface RecordLayer {
    /** The most plaintext that TLS allows in a record. */
    int MAX_PLAINTEXT = 1 << 14;

    /**
     * Takes one whole record, and appends its plaintext, if it has any. {@link #answer} must follow.
     *
     * @param input starts with the record
     * @param length the record's length, with its header
     * @return false if the record was the peer's close_notify
     */
    boolean decrypt(Buffer input, int length, Buffer plaintext) throws SSLException;

    /** Appends the records that the protocol itself sends in reply to the last one, if any. */
    void answer(Buffer records) throws SSLException;

    /** Takes so many bytes of plaintext, and appends them as records. */
    void encrypt(Buffer plaintext, int length, Buffer records) throws SSLException;

    /** Appends a close_notify, unless one has been sent. */
    void closeOutput(Buffer records) throws SSLException;

    /** Appends the fatal alert for a failure, if there is one. It never appends a close_notify, and never throws. */
    void abort(Exception cause, Buffer records);

    /** About how much memory it now holds outside the heap and the pools. */
    int nativeBytes();

    /** Wipes the keys and frees native memory. It may be called again. */
    void dispose();

    /** The error for plaintext that can no longer be sent. */
    static SSLException closedByPeer(int unsentBytes) {
        return new SSLException("cannot send " + unsentBytes + " more bytes: the peer has closed TLS in both"
                + " directions, as any close does under TLS 1.2");
    }
}
