package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import io.gyre.loop.LoopLocal;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Inflates whole messages, for all the connections of one loop. So no connection holds native memory: one whose peer
 * refers back to earlier messages keeps the end of those in a buffer, which counts towards the group's limit.
 */
final class Decompressor {
    private static final int WINDOW_BYTES = 1 << Compressor.LARGEST_WINDOW_BITS;

    /**
     * The four bytes that the sender left out, and then an empty final block. The inflater reaches that only if the
     * message ended at the end of a block, which is how a message that was cut short is found.
     */
    private static final Bytes TAIL = Bytes.copyOf(new byte[] {0, 0, -1, -1, 1, 0, 0, -1, -1});

    /** A sender may end the stream inside a message. That takes it two bytes, and costs a copy of the window here. */
    private static final int MAX_STREAMS = 64;

    private static final LoopLocal<Decompressor> OF_LOOP = new LoopLocal<>(loop -> {
        Decompressor decompressor = new Decompressor();
        loop.terminationFuture().addListener(_ -> decompressor.inflater.close());
        return decompressor;
    });

    private final Inflater inflater = new Inflater(true);
    private final ByteBuffer dictionary = ByteBuffer.allocate(WINDOW_BYTES);

    private Decompressor() {}

    static Decompressor ofLoop() {
        return OF_LOOP.get();
    }

    /**
     * Takes all of a payload, and returns the message's content.
     *
     * @param window the end of the earlier messages, which this brings up to date; null if the peer never refers to
     *     them
     */
    Bytes inflate(Buffer payload, @Nullable Buffer window, int maxBytes)
            throws ProtocolException, LimitExceededException {
        Buffer out = new Buffer();
        payload.write(TAIL);
        for (int streams = 1; payload.size() > TAIL.size(); streams++) {
            if (streams > MAX_STREAMS) {
                throw new ProtocolException("a compressed message has over " + MAX_STREAMS + " final blocks");
            }
            startStream(window, out);
            inflateStream(payload, out, maxBytes);
        }
        if (!payload.isEmpty() && payload.size() < TAIL.size()) {
            throw cutShort();
        }
        payload.clear();
        Bytes content = out.readBytes();
        if (window != null) {
            int kept = Math.min(content.size(), WINDOW_BYTES);
            window.write(content.asByteBuffer().position(content.size() - kept));
            window.skip(Math.max(0, window.size() - WINDOW_BYTES));
        }
        return content;
    }

    private void startStream(@Nullable Buffer window, Buffer out) {
        inflater.reset();
        dictionary.clear();
        int fromOut = Math.min(out.size(), WINDOW_BYTES);
        if (window != null) {
            window.get(Math.max(0, window.size() - (WINDOW_BYTES - fromOut)), dictionary);
        }
        out.get(out.size() - fromOut, dictionary);
        if (dictionary.flip().hasRemaining()) {
            inflater.setDictionary(dictionary);
        }
    }

    private void inflateStream(Buffer payload, Buffer out, int maxBytes)
            throws ProtocolException, LimitExceededException {
        try {
            payload.skip(payload.inflate(0, payload.size(), inflater, maxBytes - out.size() + 1, out));
        } catch (DataFormatException e) {
            var error = new ProtocolException("a compressed message is corrupt: " + e.getMessage());
            error.initCause(e);
            throw error;
        }
        if (out.size() > maxBytes) {
            throw new LimitExceededException("an inflated message", out.size(), "maxMessageBytes", maxBytes);
        }
        if (!inflater.finished()) {
            throw cutShort();
        }
    }

    private static ProtocolException cutShort() {
        return new ProtocolException("a compressed message ends inside a block");
    }
}
