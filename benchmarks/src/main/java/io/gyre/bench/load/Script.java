package io.gyre.bench.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/**
 * What clients send and expect back: a cycle of different batches of messages. Each connection starts at its own place
 * in the cycle, so a reply that is stale or a neighbour's does not pass. For one thread at a time.
 */
public final class Script {
    private final ByteBuffer bytes;
    private final int messages;
    private final int batchBytes;
    private final int batches;

    /** A script whose batches each hold this many messages of this size. */
    public Script(Format format, int size, int messages) {
        this.messages = messages;
        batchBytes = size * messages;
        // Few enough to stay in the cache, and prime, so as not to keep step with the connections.
        batches = batchBytes > 8192 ? 3 : 61;
        bytes = ByteBuffer.allocateDirect(batches * batchBytes);
        var random = new SplittableRandom(1);
        while (bytes.hasRemaining()) {
            bytes.put(format.message(size, random));
        }
    }

    int messages() {
        return messages;
    }

    int batchBytes() {
        return batchBytes;
    }

    /** Part of a batch, valid until the next call. */
    ByteBuffer part(long batch, int from, int to) {
        int start = (int) (batch % batches) * batchBytes;
        return bytes.limit(start + to).position(start + from);
    }

    /** Throws unless the reply is this batch's bytes from this offset. */
    void verify(long batch, int offset, ByteBuffer reply) throws IOException {
        if (reply.remaining() > batchBytes - offset) {
            throw new IOException("the server sent back more than it was sent");
        }
        ByteBuffer expected = part(batch, offset, offset + reply.remaining());
        int at = expected.mismatch(reply);
        if (at >= 0) {
            throw new IOException("wrong reply: byte %d is 0x%02x, not 0x%02x"
                    .formatted(offset + at, reply.get(reply.position() + at), expected.get(expected.position() + at)));
        }
    }
}
