package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import org.jspecify.annotations.Nullable;

/**
 * How a server answered {@link HttpClient#upgrade}. Any thread may use it.
 *
 * @param response the head that switched protocol, or else an ordinary response, whose body must be read or discarded
 * @param channel the connection, which has left the client and is yours to close, or null if the server declined
 * @param <W> what the new channel accepts
 */
public record Upgrade<W>(Response response, @Nullable Channel<W> channel) {
    /**
     * Builds the new protocol's pipeline. It is called on the connection's loop.
     *
     * @param <W> what the new channel accepts
     */
    @FunctionalInterface
    public interface Initializer<W> {
        /**
         * {@return the new channel} The pipeline keeps TLS, and starts with any bytes that came behind the head. To
         * reject the head, throw: the connection is aborted, and the call fails with what was thrown.
         */
        Channel<W> build(Response head, Pipeline<Buffer, Buffer> pipeline) throws Exception;
    }
}
