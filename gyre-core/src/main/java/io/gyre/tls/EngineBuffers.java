package io.gyre.tls;

import io.gyre.buffer.Buffer;
import io.gyre.loop.LoopLocal;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/**
 * Carries one record between Buffers and an engine. Nothing stays in it between calls, so a loop's connections
 * share one. They look it up for each call and never keep it, as a connection may move to another loop. It is on the
 * heap because the JDK's ciphers work on arrays, and would copy direct memory into one.
 */
final class EngineBuffers {
    /** Room for the largest record that the JDK's engine asks room for, which is twice the standard's. */
    private static final int BYTES = 34 * 1024;

    private static final LoopLocal<EngineBuffers> OF_LOOP = new LoopLocal<>(_ -> new EngineBuffers());

    private final ByteBuffer source = ByteBuffer.allocate(BYTES);
    private final ByteBuffer target = ByteBuffer.allocate(BYTES);
    private final ByteBuffer[] sources = {source};
    private final ByteBuffer[] targets = {target};
    private final Buffer nothing = new Buffer();

    static EngineBuffers ofThisLoop() {
        return OF_LOOP.get();
    }

    /** Makes one record from up to {@code length} bytes of plaintext, unless the engine has something to say first. */
    SSLEngineResult wrap(SSLEngine engine, Buffer plaintext, int length, Buffer records) throws SSLException {
        load(plaintext, length);
        return unload(engine.wrap(sources, 0, 1, target), plaintext, records);
    }

    /** Makes a record of what the engine itself has to say, and returns what it needs next. */
    HandshakeStatus wrapOwnRecord(SSLEngine engine, Buffer records) throws SSLException {
        SSLEngineResult result = wrap(engine, nothing, 0, records);
        if (result.bytesProduced() == 0 && result.getHandshakeStatus() == HandshakeStatus.NEED_WRAP) {
            throw noProgress(result);
        }
        return result.getHandshakeStatus();
    }

    /** Makes records of all that a closed engine has left to say. */
    void wrapLastRecords(SSLEngine engine, Buffer records) throws SSLException {
        int length;
        do {
            length = wrap(engine, nothing, 0, records).bytesProduced();
        } while (length > 0);
    }

    /** Makes a record of the alert that a failed engine has ready, if it has one. */
    void wrapAlert(SSLEngine engine, Buffer records) {
        try {
            wrapLastRecords(engine, records);
        } catch (SSLException | RuntimeException _) {
            // An engine may repeat its failure in place of an alert, and the caller already has the cause.
        }
    }

    /** Decrypts the whole record that {@code records} starts with. */
    SSLEngineResult unwrap(SSLEngine engine, Buffer records, int length, Buffer plaintext) throws SSLException {
        load(records, length);
        return unload(engine.unwrap(source, targets, 0, 1), records, plaintext);
    }

    static SSLException noProgress(SSLEngineResult result) {
        return new SSLException(
                "the TLS engine makes no progress: " + result.getStatus() + ", " + result.getHandshakeStatus());
    }

    private void load(Buffer from, int length) {
        from.get(0, source.clear().limit(length));
        source.flip();
        target.clear();
    }

    private SSLEngineResult unload(SSLEngineResult result, Buffer from, Buffer to) {
        from.skip(result.bytesConsumed());
        to.write(target.array(), 0, result.bytesProduced());
        return result;
    }
}
