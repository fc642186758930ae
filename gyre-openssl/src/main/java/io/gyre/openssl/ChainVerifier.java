package io.gyre.openssl;

import java.security.cert.CertPathValidatorException;
import java.security.cert.CertPathValidatorException.BasicReason;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Has the peer's chain and host name judged by the trust manager that the JDK's engine would ask, in place of libssl.
 */
final class ChainVerifier {
    // libssl picks the alert by these. For an error that it has no alert for, it sends certificate_unknown.
    private static final int V_ERR_CERT_HAS_EXPIRED = 10;
    private static final int V_ERR_CERT_REVOKED = 23;
    private static final int V_ERR_INVALID_EXTENSION = 41;

    /** The JDK's name for the key exchange of TLS 1.3. It requires a key for signing, as all our suites do. */
    private static final String KEY_EXCHANGE = "UNKNOWN";

    // The JDK's own limits, which it applies before it asks the trust manager.
    private static final int MAX_SERVER_CHAIN = 10;
    private static final int MAX_CLIENT_CHAIN = 8;

    private ChainVerifier() {}

    /** Returns the chain in an X509_STORE_CTX as the peer sent it, if it is trusted. */
    static List<X509Certificate> verify(long store, X509ExtendedTrustManager trust, boolean ofServer, Session session)
            throws SSLHandshakeException {
        C.X509_STORE_CTX_set_error.call(store, V_ERR_INVALID_EXTENSION);
        try {
            long sent = C.X509_STORE_CTX_get0_untrusted.require(store);
            var chain = new X509Certificate[(int) C.OPENSSL_sk_num.call(sent)];
            if (chain.length > (ofServer ? MAX_SERVER_CHAIN : MAX_CLIENT_CHAIN)) {
                throw new CertificateException("the peer sent a chain of " + chain.length + " certificates");
            }
            for (int index = 0; index < chain.length; index++) {
                chain[index] = Der.certificate(C.OPENSSL_sk_value.require(sent, index));
            }
            var view = new EngineView(session, ofServer);
            if (ofServer) {
                trust.checkServerTrusted(chain.clone(), KEY_EXCHANGE, view);
            } else {
                trust.checkClientTrusted(chain.clone(), chain[0].getPublicKey().getAlgorithm(), view);
            }
            C.X509_STORE_CTX_set_error.call(store, 0);
            return List.of(chain);
        } catch (CertificateException e) {
            if (e.getCause() instanceof CertPathValidatorException invalid) {
                if (invalid.getReason() == BasicReason.EXPIRED) {
                    C.X509_STORE_CTX_set_error.call(store, V_ERR_CERT_HAS_EXPIRED);
                } else if (invalid.getReason() == BasicReason.REVOKED) {
                    C.X509_STORE_CTX_set_error.call(store, V_ERR_CERT_REVOKED);
                }
            }
            throw new SSLHandshakeException(e.getMessage(), e);
        }
    }
}
