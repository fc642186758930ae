package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopLocal;
import java.util.zip.Deflater;

/**
 * Compresses each message by itself. A deflater takes 256 KiB of native memory that no limit of the JVM sees, so a loop
 * has one and a connection has none.
 */
final class Compressor {
    static final int LARGEST_WINDOW_BITS = 15;

    /** A flush always ends in the same four bytes, which the protocol leaves out. */
    private static final int OMITTED_BYTES = 4;

    private static final LoopLocal<Deflater> DEFLATER = new LoopLocal<>(loop -> {
        Deflater deflater = newDeflater();
        loop.terminationFuture().addListener(_ -> deflater.close());
        return deflater;
    });

    private Compressor() {}

    private static Deflater newDeflater() {
        // This runs on a loop, where every other connection waits for it.
        return new Deflater(Deflater.BEST_SPEED, true);
    }

    /** Returns the payload of a compressed message, or the same bytes if that is no shorter. Any thread. */
    static Bytes compress(Bytes content, int windowBits) {
        EventLoop loop = EventLoop.current();
        if (loop != null && !loop.isShutdown()) {
            return compress(content, windowBits, DEFLATER.get());
        }
        try (Deflater deflater = newDeflater()) {
            return compress(content, windowBits, deflater);
        }
    }

    private static Bytes compress(Bytes content, int windowBits, Deflater deflater) {
        // The JDK's deflater always has the largest window. For a peer with a smaller one it starts afresh after each
        // window's worth, so that it has nothing further back to refer to.
        int step = windowBits == LARGEST_WINDOW_BITS ? content.size() : 1 << windowBits;
        Buffer out = new Buffer();
        for (int done = 0; done < content.size(); done += step) {
            deflater.reset();
            content.deflate(done, Math.min(step, content.size() - done), deflater, false, out);
        }
        int size = out.size() - OMITTED_BYTES;
        return size > 0 && size < content.size() ? out.readBytes(size) : content;
    }
}
