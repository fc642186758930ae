package io.gyre.openssl;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Segment;
import io.gyre.tls.internal.RecordLayer;
import javax.net.ssl.SSLException;

/** The record protocol of TLS 1.2, which is left to libssl. */
final class Tls12Records implements RecordLayer {
    private enum State {
        OPEN,
        /** The peer has sent close_notify, which must be answered with ours at once (RFC 5246, section 7.2.1). */
        CLOSE_OWED,
        OUTPUT_ENDED
    }

    private final Ssl ssl;
    private State state = State.OPEN;

    Tls12Records(Ssl ssl) {
        this.ssl = ssl;
    }

    @Override
    public boolean decrypt(Buffer input, int length, Buffer plaintext) throws SSLException {
        Segment content = Segments.reserve(plaintext, length, 0);
        int size = 0;
        try {
            size = ssl.read(input, length, content);
        } finally {
            Segments.commit(plaintext, content, Math.max(size, 0));
        }
        input.skip(length);
        if (size == Ssl.CLOSED && state == State.OPEN) {
            state = State.CLOSE_OWED;
        }
        return size != Ssl.CLOSED;
    }

    @Override
    public void answer(Buffer records) throws SSLException {
        if (state == State.CLOSE_OWED) {
            closeOutput(records);
        }
    }

    @Override
    public void encrypt(Buffer plaintext, int length, Buffer records) throws SSLException {
        if (state != State.OPEN) {
            throw RecordLayer.closedByPeer(plaintext.size());
        }
        ssl.write(plaintext, length, records);
    }

    @Override
    public void closeOutput(Buffer records) throws SSLException {
        if (state != State.OUTPUT_ENDED) {
            state = State.OUTPUT_ENDED;
            ssl.shutdown(records);
        }
    }

    @Override
    public void abort(Exception cause, Buffer records) {
        if (state != State.OUTPUT_ENDED) {
            state = State.OUTPUT_ENDED;
            ssl.takeOutput(records);
        }
    }

    @Override
    public int nativeBytes() {
        return Ssl.ESTABLISHED_BYTES;
    }

    @Override
    public void dispose() {
        ssl.free();
    }
}
