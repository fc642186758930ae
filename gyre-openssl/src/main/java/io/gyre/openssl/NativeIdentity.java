package io.gyre.openssl;

import static io.gyre.openssl.C.EVP_PKEY_free;
import static io.gyre.openssl.C.X509_free;
import static io.gyre.openssl.C.d2i_AutoPrivateKey;
import static io.gyre.openssl.C.d2i_X509;

import io.gyre.tls.internal.EngineProvider.KeyAndChain;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A key and its chain in libssl's form. Whatever uses them takes references of its own, so the collector frees these.
 */
final class NativeIdentity {
    private static final int REPLACE = 1;

    private final String keyType;
    private final List<X509Certificate> chain;
    private final long key;
    private final long certificate;
    private final long intermediates;

    NativeIdentity(KeyAndChain identity, Cleaner cleaner) {
        chain = identity.chain();
        keyType = chain.getFirst().getPublicKey().getAlgorithm();
        List<byte[]> encoded = encode(chain);

        byte[] secret = identity.key().getEncoded();
        if (secret == null) {
            throw new UnsupportedOperationException("the key of " + identity + " cannot be exported");
        }
        try {
            key = own(Der.decode(d2i_AutoPrivateKey, secret), EVP_PKEY_free, cleaner);
        } finally {
            Arrays.fill(secret, (byte) 0);
        }
        certificate = own(Der.decode(d2i_X509, encoded.getFirst()), X509_free, cleaner);
        long stack = Der.decodeAll(d2i_X509, encoded.subList(1, encoded.size()), "X509_free");
        cleaner.register(this, () -> Der.freeAll(stack, "X509_free"));
        intermediates = stack;
    }

    private long own(long object, C free, Cleaner cleaner) {
        cleaner.register(this, () -> free.call(object));
        return object;
    }

    static List<byte[]> encode(List<X509Certificate> certificates) {
        List<byte[]> encoded = new ArrayList<>();
        for (X509Certificate each : certificates) {
            try {
                encoded.add(each.getEncoded());
            } catch (CertificateEncodingException e) {
                throw new IllegalStateException(
                        "cannot encode the certificate of " + each.getSubjectX500Principal(), e);
            }
        }
        return encoded;
    }

    /** Whether an X509 is this identity's own certificate, and not merely an equal one. */
    boolean hasCertificate(long x509) {
        return x509 == certificate;
    }

    String keyType() {
        return keyType;
    }

    List<X509Certificate> chain() {
        return chain;
    }

    /** Adds it to an SSL or an SSL_CTX, with the {@code use_cert_and_key} function for that type. */
    void addTo(long target, C function) {
        try {
            function.require(target, certificate, key, intermediates, REPLACE);
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
