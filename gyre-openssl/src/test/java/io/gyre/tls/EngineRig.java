package io.gyre.tls;

import io.gyre.contract.Rig;
import io.gyre.openssl.NeedsLibssl;
import io.gyre.tls.testing.TestCertificate;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** The base of the tests that are about engines and not transports, and so run on one transport. */
@ExtendWith(NeedsLibssl.class)
abstract class EngineRig {
    static final List<String> ENGINES = List.of("openssl", "jdk");
    static final TestCertificate ALICE = Pki.AUTHORITY.intermediate().issue("alice");

    /** Every suite of TLS 1.3, and every one of TLS 1.2 that the OpenSSL engine has for an EC key. */
    static final List<String> SUITES = List.of(
            "TLS_AES_128_GCM_SHA256",
            "TLS_AES_256_GCM_SHA384",
            "TLS_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256");

    final Rig rig = new Rig(Transport.auto());

    @AfterEach
    void closeRig() throws IOException {
        rig.close();
    }

    static String versionOf(String suite) {
        return suite.contains("_WITH_") ? Pki.TLS12 : Pki.TLS13;
    }

    static TlsServer.Builder server(String engine) {
        return TlsServer.builder(Pki.LOCALHOST.identity()).engine(TlsEngine.named(engine));
    }

    static TlsServer.Builder server(String engine, String suite, boolean mutual) {
        TlsServer.Builder builder = server(engine)
                .versions(versionOf(suite))
                .parameters(parameters -> parameters.setCipherSuites(new String[] {suite}));
        return mutual ? builder.requireClientCertificate(Pki.AUTHORITY.trust()) : builder;
    }

    static TlsClient.Builder client(String engine) {
        return TlsClient.builder(Pki.AUTHORITY.trust()).engine(TlsEngine.named(engine));
    }
}
