package io.gyre.tls.internal;

import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * The result of a handshake.
 *
 * @param engine the name of the engine that did it
 * @param session the version, the cipher suite and the peer's certificates
 * @param applicationProtocol what ALPN agreed
 * @param serverName what the client asked for on this connection, in lower case
 */
public record Agreement(
        String engine,
        SSLSession session,
        @Nullable String applicationProtocol,
        @Nullable String serverName) {}
