package io.gyre.tls;

import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * What a handshake agreed. It reaches {@link io.gyre.channel.Handler#onEvent} before the first message, and {@link
 * Tls#session} has it from then on. Any thread may use it.
 */
public final class TlsSession {
    private final SSLSession session;
    private final @Nullable String applicationProtocol;

    TlsSession(SSLEngine engine) {
        session = engine.getSession();
        String agreed = engine.getApplicationProtocol();
        applicationProtocol = agreed == null || agreed.isEmpty() ? null : agreed;
    }

    /** {@return "TLSv1.3" or "TLSv1.2"} */
    public String version() {
        return session.getProtocol();
    }

    /** {@return the cipher suite's standard name} */
    public String cipherSuite() {
        return session.getCipherSuite();
    }

    /** {@return the protocol agreed through ALPN, or null if either side named none} */
    public @Nullable String applicationProtocol() {
        return applicationProtocol;
    }

    /** {@return the host that the client asked for through SNI, in lower case, or null} A client may ask for any. */
    public @Nullable String serverName() {
        return IdentityKeyManager.requestedName(session);
    }

    /**
     * {@return the certificates that the peer sent; empty if a client showed none} The first is its own, and was verified.
     * Base no decision on the others, as a peer can add any.
     */
    public List<X509Certificate> peerCertificates() {
        try {
            return Arrays.stream(session.getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (SSLPeerUnverifiedException _) {
            return List.of();
        }
    }

    /** {@return the JDK's view of the session} */
    public SSLSession sslSession() {
        return session;
    }

    @Override
    public String toString() {
        return "TlsSession[" + version() + ", " + cipherSuite() + "]";
    }
}
