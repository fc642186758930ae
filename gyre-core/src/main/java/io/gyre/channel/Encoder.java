package io.gyre.channel;

import io.gyre.buffer.Buffer;

/**
 * Turns messages into bytes, on the channel's loop. If it throws, none of that message is sent, and the channel closes
 * with that cause after the earlier ones: a stream never has a gap.
 *
 * @param <T> the message
 */
@FunctionalInterface
public interface Encoder<T> {
    /** Adds one message to the end of {@code out}, which may already hold earlier ones. */
    void encode(T message, Buffer out) throws Exception;
}
