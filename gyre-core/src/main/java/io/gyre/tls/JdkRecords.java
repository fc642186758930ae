package io.gyre.tls;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.FINISHED;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_TASK;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NEED_WRAP;
import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING;

import io.gyre.buffer.Buffer;
import io.gyre.tls.internal.RecordLayer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** The records of a connection on the JDK's engine. */
final class JdkRecords implements RecordLayer {
    private final SSLEngine engine;

    /** What the engine asked for after the last record. */
    private HandshakeStatus wanted = NOT_HANDSHAKING;

    JdkRecords(SSLEngine engine) {
        this.engine = engine;
    }

    @Override
    public boolean decrypt(Buffer input, int length, Buffer plaintext) throws SSLException {
        SSLEngineResult result = EngineBuffers.ofThisLoop().unwrap(engine, input, length, plaintext);
        boolean closed = result.getStatus() == Status.CLOSED;
        if (!closed && result.bytesConsumed() == 0) {
            throw EngineBuffers.noProgress(result);
        }
        wanted = result.getHandshakeStatus();
        return !closed;
    }

    @Override
    public void answer(Buffer records) throws SSLException {
        while (wanted == NEED_WRAP || wanted == FINISHED) {
            wanted = wanted == FINISHED
                    ? engine.getHandshakeStatus()
                    : EngineBuffers.ofThisLoop().wrapOwnRecord(engine, records);
        }
        if (wanted == NEED_TASK) {
            throw TlsConnection.renegotiation();
        }
    }

    @Override
    public void encrypt(Buffer plaintext, int length, Buffer records) throws SSLException {
        EngineBuffers buffers = EngineBuffers.ofThisLoop();
        for (int left = length; left > 0; ) {
            SSLEngineResult result = buffers.wrap(engine, plaintext, Math.min(left, MAX_PLAINTEXT), records);
            if (result.bytesProduced() == 0 && result.getHandshakeStatus() != FINISHED) {
                throw result.getStatus() == Status.CLOSED
                        ? RecordLayer.closedByPeer(plaintext.size())
                        : EngineBuffers.noProgress(result);
            }
            left -= result.bytesConsumed();
        }
    }

    @Override
    public void closeOutput(Buffer records) throws SSLException {
        engine.closeOutbound();
        EngineBuffers.ofThisLoop().wrapLastRecords(engine, records);
    }

    @Override
    public void abort(Exception cause, Buffer records) {
        EngineBuffers.ofThisLoop().wrapAlert(engine, records);
    }

    @Override
    public int nativeBytes() {
        return 0;
    }

    @Override
    public void dispose() {
        // All that it holds is the collector's.
    }
}
