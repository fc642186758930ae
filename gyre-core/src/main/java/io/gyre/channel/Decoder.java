package io.gyre.channel;

import io.gyre.buffer.Buffer;
import java.io.EOFException;
import org.jspecify.annotations.Nullable;

/**
 * Cuts one connection's bytes into messages, one message for each call, on its loop. An exception closes the channel.
 *
 * @param <T> the message
 */
@FunctionalInterface
public interface Decoder<T> {
    /**
     * Takes the next message from the input, or returns null if more bytes are needed. What is left stays for the next
     * call. It is called again after each message, even if the input is then empty. If a new filter takes back what
     * was left, the next call has an empty input too, so a remembered search position must not outlast the size.
     *
     * @param limits the channel's current limits; pass a length to {@link Limits#checkFrame} as soon as it is known
     */
    @Nullable
    T decode(Buffer in, Limits limits) throws Exception;

    /**
     * Called at a clean end of input with what {@link #decode} left, until it returns null. By default any byte left
     * is an error.
     */
    default @Nullable T decodeLast(Buffer in, Limits limits) throws Exception {
        if (!in.isEmpty()) {
            throw new EOFException("the input ended " + in.size() + " bytes into a message");
        }
        return null;
    }
}
