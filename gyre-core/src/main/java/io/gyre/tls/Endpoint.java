package io.gyre.tls;

import java.time.Duration;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;

/** Which end of TLS a connection is, and what its handshake needs from the {@link TlsClient} or {@link TlsServer}. */
sealed interface Endpoint {
    Duration handshakeTimeout();

    /** A client speaks first, so it has its engine from the start. */
    record Client(SSLEngine engine, Duration handshakeTimeout) implements Endpoint {}

    /** A server makes its engine once the client's whole hello has come and the handshake has been admitted. */
    record Server(Function<ClientHello, SSLEngine> engines, HandshakeLimit limit, Duration handshakeTimeout)
            implements Endpoint {}
}
