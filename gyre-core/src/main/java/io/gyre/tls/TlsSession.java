package io.gyre.tls;

import io.gyre.tls.internal.Agreement;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * What a handshake agreed. It reaches {@link io.gyre.channel.Handler#onEvent} before the first message, and {@link
 * Tls#session} has it from then on. Any thread may use it.
 */
public final class TlsSession {
    private final Agreement agreement;

    TlsSession(Agreement agreement) {
        this.agreement = agreement;
    }

    /** {@return "TLSv1.3" or "TLSv1.2"} */
    public String version() {
        return sslSession().getProtocol();
    }

    /** {@return the cipher suite's standard name} */
    public String cipherSuite() {
        return sslSession().getCipherSuite();
    }

    /** {@return the protocol agreed through ALPN, or null if either side named none} */
    public @Nullable String applicationProtocol() {
        return agreement.applicationProtocol();
    }

    /** {@return the host that the client asked for through SNI, in lower case, or null} A client may ask for any. */
    public @Nullable String serverName() {
        return agreement.serverName();
    }

    /**
     * {@return the certificates that the peer sent; empty if a client showed none} The first is its own, and was
     * verified. Base no decision on the others, as a peer can add any.
     */
    public List<X509Certificate> peerCertificates() {
        try {
            return Arrays.stream(sslSession().getPeerCertificates())
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (SSLPeerUnverifiedException _) {
            return List.of();
        }
    }

    /** {@return the name of the {@link TlsEngine} that serves this connection} */
    public String engineName() {
        return agreement.engine();
    }

    /** {@return the session in the JDK's terms} On the OpenSSL engine it has no id and no session context. */
    public SSLSession sslSession() {
        return agreement.session();
    }

    @Override
    public String toString() {
        return "TlsSession[" + version() + ", " + cipherSuite() + "]";
    }
}
