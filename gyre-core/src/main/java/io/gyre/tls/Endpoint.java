package io.gyre.tls;

import io.gyre.loop.EventLoop;
import io.gyre.tls.internal.Handshaker;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Which end of TLS a connection is, and what its handshake needs from the {@link TlsClient} or {@link TlsServer}. */
sealed interface Endpoint {
    Duration handshakeTimeout();

    /** Whether a step may wait, as it does when a trust manager asks a server whether a certificate is revoked. */
    boolean stepsMayWait();

    /** A client speaks first, so it makes its handshaker as soon as it knows its loop. */
    record Client(Function<EventLoop, Handshaker> handshakers, Duration handshakeTimeout, boolean stepsMayWait)
            implements Endpoint {}

    /** A server makes its handshaker once the client's whole hello has come and the handshake has been admitted. */
    record Server(
            BiFunction<ClientHello, EventLoop, Handshaker> handshakers,
            HandshakeLimit limit,
            Duration handshakeTimeout,
            boolean stepsMayWait)
            implements Endpoint {}
}
