package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The authorities that a peer's chain must lead to. It is immutable, and any thread may use it; make it off the loop, as
 * that reads files.
 */
public final class Trust {
    private final TrustManager[] managers;

    private Trust(@Nullable KeyStore store) {
        try {
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            managers = factory.getTrustManagers();
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("cannot read the trust store: " + e.getMessage(), e);
        }
    }

    /** {@return the JVM's default authorities, which {@code javax.net.ssl.trustStore} can replace} */
    public static Trust system() {
        return new Trust(null);
    }

    /** {@return the certificates in a PEM file, and no others} */
    public static Trust fromPem(Path certificates) throws IOException {
        return of(Pem.read(certificates).certificates());
    }

    /** {@return the certificates in a loaded key store, and no others} */
    public static Trust fromKeyStore(KeyStore store) {
        return new Trust(requireNonNull(store, "store"));
    }

    /** {@return these certificates, and no others} */
    public static Trust of(List<X509Certificate> authorities) {
        if (authorities.isEmpty()) {
            throw new IllegalArgumentException("there must be at least one certificate to trust");
        }
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate authority : authorities) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            return new Trust(store);
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("this JVM cannot make a trust store: " + e.getMessage(), e);
        }
    }

    TrustManager[] managers() {
        return managers.clone();
    }
}
