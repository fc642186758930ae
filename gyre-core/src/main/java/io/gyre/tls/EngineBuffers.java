package io.gyre.tls;

import io.gyre.buffer.Buffer;
import io.gyre.loop.LoopLocal;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * Carries one record between Buffers and an engine. A loop's connections share it, as nothing stays in it between
 * calls. It is on the heap because the JDK's ciphers work on arrays, and would copy direct memory into one.
 */
final class EngineBuffers {
    /** Room for the largest record that the JDK's engine asks room for, which is twice the standard's. */
    private static final int BYTES = 34 * 1024;

    private static final LoopLocal<EngineBuffers> OF_LOOP = new LoopLocal<>(_ -> new EngineBuffers());

    private final ByteBuffer source = ByteBuffer.allocate(BYTES);
    private final ByteBuffer target = ByteBuffer.allocate(BYTES);
    private final ByteBuffer[] sources = {source};
    private final ByteBuffer[] targets = {target};

    private EngineBuffers() {}

    static EngineBuffers ofThisLoop() {
        return OF_LOOP.get();
    }

    /** Makes one record from up to {@code length} bytes of plaintext, or from what the engine itself has to say. */
    SSLEngineResult wrap(SSLEngine engine, Buffer plaintext, int length, Buffer records) throws SSLException {
        load(plaintext, length);
        return unload(engine.wrap(sources, 0, 1, target), plaintext, records);
    }

    /** Opens the whole record that {@code records} starts with. */
    SSLEngineResult unwrap(SSLEngine engine, Buffer records, Buffer plaintext) throws SSLException {
        load(records, Records.length(records));
        return unload(engine.unwrap(source, targets, 0, 1), records, plaintext);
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
