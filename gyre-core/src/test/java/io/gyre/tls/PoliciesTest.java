package io.gyre.tls;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.tls.internal.Policy.Role;
import java.util.List;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an engine other than the JDK's may be trusted with. */
class PoliciesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "x25519",
                "XDH",
                "secp384r1",
                "EC keySize < 384",
                "RSA keySize < 3072",
                "RSA keySize > 4096",
                "SHA256withECDSA",
                "Ed25519",
                "rsa_pkcs1_sha1",
                "rsa_pkcs1_sha1 usage CertificateSignature",
                "rsa_pss_rsae_sha256",
                "ecdsa_secp256r1_sha256 usage CertificateSignature",
                "ecdsa_secp256r1_sha256 usage HandshakeSignature",
            })
    void aRestrictionThatOnlyTheJdksHandshakeAppliesIsNamed(String entry) {
        Pki.assertSays(
                entry,
                assertThrows(
                        UnsupportedOperationException.class,
                        () -> JvmRestrictions.requireNoneIn("SSLv3,\t" + entry + " , RC4")));
    }

    @Test
    void theUsualRestrictionsAreNoObstacle() {
        assertDoesNotThrow(JvmRestrictions::requireNone);
        assertDoesNotThrow(() -> JvmRestrictions.requireNoneIn("TLSv1.2, TLS_RSA_*, RSA_EXPORT, ECDH, SHA1, MD5withRSA,"
                + " RSA keySize < 2048, EC keySize < 256, DH keySize < 4096, ecdsa_sha1 usage HandshakeSignature"));
    }

    @Test
    void aUserCannotChooseASuiteThatTheJvmHasDisabled() {
        String[] versions = {Pki.TLS13};
        var usual =
                new SSLParameters(new String[] {"TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256"}, versions);
        var allowed = new SSLParameters(new String[] {"TLS_AES_256_GCM_SHA384"}, versions);
        var disabled = new SSLParameters(new String[] {"TLS_AES_128_GCM_SHA256"}, versions);
        assertEquals(
                List.of("TLS_AES_256_GCM_SHA384"),
                Policies.of(Role.SERVER, usual, allowed).cipherSuites().names());
        assertThrows(UnsupportedOperationException.class, () -> Policies.of(Role.SERVER, usual, disabled));
    }
}
