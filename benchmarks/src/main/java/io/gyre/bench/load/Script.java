package io.gyre.bench.load;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * What clients send and expect back: a cycle of different batches of messages. Each connection starts at its own place
 * in the cycle, so a reply that is stale or a neighbour's does not pass. For one thread at a time.
 */
public final class Script {
    /** Makes the script for a server, as servers may word the same reply in different ways. */
    @FunctionalInterface
    public interface Source {
        Script scriptFor(InetSocketAddress server) throws IOException;
    }

    /** A message and its reply. In one script, all requests have the same size, and so do all replies. */
    record Pair(ByteBuffer request, ByteBuffer reply) {
        Pair(byte[] request, byte[] reply) {
            this(ByteBuffer.wrap(request), ByteBuffer.wrap(reply));
        }
    }

    /** The part of each reply that may hold anything, such as a date. */
    record Unchecked(int from, int to) {
        static final Unchecked NOTHING = new Unchecked(0, 0);
    }

    private final ByteBuffer requests;
    private final ByteBuffer replies;
    private final Unchecked unchecked;
    private final int messages;
    private final int requestBytes;
    private final int replyBytes;
    private final int batches;

    /** A script for an echo server, whose batches each hold this many messages of this size. */
    public Script(Format format, int size, int messages) {
        this(messages, Unchecked.NOTHING, random -> {
            byte[] message = format.message(size, random);
            return new Pair(message, message);
        });
    }

    Script(int messages, Unchecked unchecked, Function<RandomGenerator, Pair> pairs) {
        this.messages = messages;
        this.unchecked = unchecked;
        var random = new SplittableRandom(1);
        Pair pair = pairs.apply(random);
        requestBytes = pair.request.remaining() * messages;
        replyBytes = pair.reply.remaining() * messages;
        // Few enough to stay in the cache, and prime, so as not to keep step with the connections.
        batches = requestBytes > 8192 ? 3 : 61;
        requests = ByteBuffer.allocateDirect(batches * requestBytes);
        replies = ByteBuffer.allocateDirect(batches * replyBytes);
        for (; requests.hasRemaining(); pair = pairs.apply(random)) {
            requests.put(pair.request);
            replies.put(pair.reply);
        }
    }

    int messages() {
        return messages;
    }

    /** The size of a batch of requests. */
    int batchBytes() {
        return requestBytes;
    }

    /** The size of a batch of replies. */
    int replyBytes() {
        return replyBytes;
    }

    /** Part of a batch of requests, valid until the next call. */
    ByteBuffer part(long batch, int from, int to) {
        int start = (int) (batch % batches) * requestBytes;
        return requests.limit(start + to).position(start + from);
    }

    /** Throws unless the reply is this batch's from this offset. */
    void verify(long batch, int offset, ByteBuffer reply) throws IOException {
        int end = offset + reply.remaining();
        if (end > replyBytes) {
            throw new IOException("the server sent back more than it was sent");
        }
        int start = (int) (batch % batches) * replyBytes;
        replies.limit(start + end).position(start + offset);
        for (int same; (same = replies.mismatch(reply)) >= 0; ) {
            int at = replies.position() - start + same;
            int inMessage = at % (replyBytes / messages);
            if (inMessage < unchecked.from || inMessage >= unchecked.to) {
                throw new IOException("wrong reply: byte %d is 0x%02x, not 0x%02x"
                        .formatted(at, reply.get(reply.position() + same), replies.get(start + at)));
            }
            int passed = Math.min(same + unchecked.to - inMessage, reply.remaining());
            reply.position(reply.position() + passed);
            replies.position(replies.position() + passed);
        }
    }
}
