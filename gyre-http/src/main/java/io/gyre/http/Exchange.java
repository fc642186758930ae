package io.gyre.http;

import io.gyre.channel.AttributeKey;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.TlsSession;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** The life of one request on a server, from its head to the end of its response. Any thread may call any method. */
public sealed interface Exchange permits ServerExchange {
    /** {@return the loop that the service was called on} */
    EventLoop loop();

    /** {@return the client's address} */
    SocketAddress remoteAddress();

    /** {@return the address that the client reached} */
    SocketAddress localAddress();

    /** {@return what TLS agreed, or null if the request came in plaintext} */
    @Nullable
    TlsSession tlsSession();

    /** {@return an attribute that the pipeline's initializer or one of its stages has set, or null} */
    <T> @Nullable T get(AttributeKey<T> key);

    /**
     * Sends an informational response, such as 103, ahead of the final one. It is dropped if that has begun, or if the
     * client speaks HTTP/1.0.
     *
     * @throws IllegalArgumentException if its status is not 1xx, or is 101
     */
    void sendInterim(Response response);

    /**
     * {@return a future that succeeds if the client goes before the response is complete} Otherwise it never completes.
     * A client that has only ended its output looks the same as one that has closed, so it counts as gone, and a
     * response that is given all the same is still sent.
     */
    LoopFuture<@Nullable Void> whenGone();
}
