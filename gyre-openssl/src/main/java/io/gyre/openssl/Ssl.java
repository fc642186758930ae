package io.gyre.openssl;

import static io.gyre.openssl.C.BIO_ctrl_pending;
import static io.gyre.openssl.C.BIO_new;
import static io.gyre.openssl.C.BIO_read;
import static io.gyre.openssl.C.BIO_s_mem;
import static io.gyre.openssl.C.BIO_write;
import static io.gyre.openssl.C.SSL_do_handshake;
import static io.gyre.openssl.C.SSL_free;
import static io.gyre.openssl.C.SSL_get_error;
import static io.gyre.openssl.C.SSL_new;
import static io.gyre.openssl.C.SSL_read;
import static io.gyre.openssl.C.SSL_set0_rbio;
import static io.gyre.openssl.C.SSL_set0_wbio;
import static io.gyre.openssl.C.SSL_shutdown;
import static io.gyre.openssl.C.SSL_write;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Segment;
import io.gyre.tls.internal.RecordLayer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import javax.net.ssl.SSLException;

/**
 * libssl's state for one connection, with a queue in memory on each side in place of a socket. It is given no record
 * beyond the one that may end the handshake, so it never takes input that is meant for {@link Tls13Records}. One thread
 * at a time may use it.
 */
final class Ssl {
    /** About what it holds in mid-handshake, when it has its buffers. */
    static final int HANDSHAKE_BYTES = 40 * 1024;

    /** About what it holds between records once the handshake has ended. */
    static final int ESTABLISHED_BYTES = 12 * 1024;

    /** What {@link #read} returns for the peer's close_notify. */
    static final int CLOSED = -1;

    /** A queue never shrinks, so one that has held more than this is replaced once it is empty. */
    private static final int MAX_KEPT_QUEUE_BYTES = 2048;

    private static final int ERROR_WANT_READ = 2;
    private static final int ERROR_ZERO_RETURN = 6;

    private long pointer;
    private long input;
    private long output;

    Ssl(long context) {
        pointer = SSL_new.require(context);
        try {
            replaceInput();
            replaceOutput();
        } catch (RuntimeException | Error e) {
            free();
            throw e;
        }
    }

    long pointer() {
        if (pointer == 0) {
            throw new IllegalStateException("this connection's SSL has been freed");
        }
        return pointer;
    }

    private void replaceInput() {
        input = BIO_new.require(BIO_s_mem.call());
        SSL_set0_rbio.call(pointer(), input);
    }

    private void replaceOutput() {
        output = BIO_new.require(BIO_s_mem.call());
        SSL_set0_wbio.call(pointer(), output);
    }

    // The handshake, which mostly runs off the loop and so cannot use pooled memory.

    /** Goes as far as some records allow, and returns whether the handshake has ended. A client starts with none. */
    boolean shakeHands(byte[] records) throws SSLException {
        long ssl = pointer();
        queueInput(records);
        Errors.clear();
        long result = SSL_do_handshake.call(ssl);
        if (result != 1 && SSL_get_error.call(ssl, result) != ERROR_WANT_READ) {
            throw Errors.ofConnection(true);
        }
        return result == 1;
    }

    /** Takes the records that libssl has made. */
    byte[] takeOutput() {
        var _ = pointer();
        long length = BIO_ctrl_pending.call(output);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment records = arena.allocate(length);
            if (length > 0 && BIO_read.call(output, records.address(), length) != length) {
                throw Errors.failed("BIO_read");
            }
            return records.toArray(JAVA_BYTE);
        }
    }

    /** Passes a record of session tickets to a TLS 1.3 client. */
    void readTickets(byte[] record) throws SSLException {
        long ssl = pointer();
        queueInput(record);
        try (Arena arena = Arena.ofConfined()) {
            long nowhere = arena.allocate(1).address();
            Errors.clear();
            if (SSL_get_error.call(ssl, SSL_read.call(ssl, nowhere, 1)) != ERROR_WANT_READ) {
                throw Errors.ofConnection(false);
            }
        }
    }

    private void queueInput(byte[] records) {
        if (records.length > 0) {
            try (Arena arena = Arena.ofConfined()) {
                queueInput(arena.allocateFrom(JAVA_BYTE, records).address(), records.length);
            }
        }
    }

    private void queueInput(long address, int length) {
        if (BIO_write.call(input, address, length) != length) {
            throw Errors.failed("BIO_write");
        }
    }

    // The records of TLS 1.2, on the loop.

    /** Appends the records that libssl has made. */
    void takeOutput(Buffer records) {
        var _ = pointer();
        int total = (int) BIO_ctrl_pending.call(output);
        for (int left = total; left > 0; ) {
            int size = Math.min(left, RecordLayer.MAX_PLAINTEXT);
            Segment segment = Segments.reserve(records, size, left);
            int taken = (int) BIO_read.call(output, segment.tailAddress(), size);
            Segments.commit(records, segment, Math.max(taken, 0));
            if (taken != size) {
                throw Errors.failed("BIO_read");
            }
            left -= size;
        }
    }

    /** Frees the memory that the queues have grown to. Both must be empty, and the handshake over. */
    void shrinkQueues() {
        replaceInput();
        replaceOutput();
    }

    /**
     * Decrypts the record that a buffer starts with, and leaves it there.
     *
     * @param scratch a segment with room for the record, where its plaintext is left
     * @return the length of the plaintext, or {@link #CLOSED}
     */
    int read(Buffer record, int length, Segment scratch) throws SSLException {
        long ssl = pointer();
        record.get(0, scratch.roomView().limit(scratch.tail + length));
        queueInput(scratch.tailAddress(), length);
        Errors.clear();
        int size = (int) SSL_read.call(ssl, scratch.tailAddress(), length);
        long error = size > 0 ? 0 : SSL_get_error.call(ssl, size);
        if (error == ERROR_ZERO_RETURN) {
            return CLOSED;
        } else if (error != 0 && error != ERROR_WANT_READ) {
            throw Errors.ofConnection(false);
        }
        if (length > MAX_KEPT_QUEUE_BYTES) {
            replaceInput();
        }
        return Math.max(size, 0);
    }

    /** Takes so many bytes of plaintext, and appends them as records. */
    void write(Buffer plaintext, int length, Buffer records) throws SSLException {
        long ssl = pointer();
        for (int left = length; left > 0; ) {
            int size = Math.min(left, RecordLayer.MAX_PLAINTEXT);
            Segment scratch = Segments.reserve(records, size, left);
            try {
                plaintext.get(0, scratch.roomView().limit(scratch.tail + size));
                Errors.clear();
                if (SSL_write.call(ssl, scratch.tailAddress(), size) != size) {
                    throw Errors.ofConnection(false);
                }
            } finally {
                Segments.commit(records, scratch, 0);
            }
            plaintext.skip(size);
            takeOutput(records);
            left -= size;
        }
        if (length > MAX_KEPT_QUEUE_BYTES) {
            replaceOutput();
        }
    }

    /** Appends a close_notify. */
    void shutdown(Buffer records) throws SSLException {
        Errors.clear();
        if (SSL_shutdown.call(pointer()) < 0) {
            throw Errors.ofConnection(false);
        }
        takeOutput(records);
    }

    /** Frees the queues too. libssl does not wipe all of its secrets as it does so. It may be called again. */
    void free() {
        SSL_free.call(pointer);
        pointer = 0;
    }
}
