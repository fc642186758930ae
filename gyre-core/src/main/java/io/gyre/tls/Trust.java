package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * The authorities that a peer's chain must lead to. It is immutable, and any thread may use it; make it off the loop,
 * as that reads files.
 */
public final class Trust {
    /** A purpose is missing only if a PEM file's own settings rule it out for every certificate. */
    private final Map<Purpose, TrustManager[]> managers = new EnumMap<>(Purpose.class);

    private final @Nullable Path file;

    private Trust(@Nullable KeyStore store) {
        file = null;
        TrustManager[] shared = managersOf(store);
        for (Purpose purpose : Purpose.values()) {
            managers.put(purpose, shared);
        }
    }

    private Trust(Path file, List<Pem.Certificate> certificates) {
        this.file = file;
        for (Purpose purpose : Purpose.values()) {
            List<X509Certificate> allowed = certificates.stream()
                    .filter(certificate -> certificate.purposes().contains(purpose))
                    .map(Pem.Certificate::x509)
                    .toList();
            if (!allowed.isEmpty()) {
                managers.put(purpose, managersOf(storeOf(allowed)));
            }
        }
    }

    /** {@return the JVM's default authorities, which {@code javax.net.ssl.trustStore} can replace} */
    public static Trust system() {
        return new Trust(null);
    }

    /**
     * {@return the certificates in a PEM file, and no others} One in OpenSSL's {@code TRUSTED CERTIFICATE} form vouches
     * for servers, for clients, or for neither, as its settings say.
     *
     * @throws IOException naming the file and what is wrong with it
     */
    public static Trust fromPem(Path certificates) throws IOException {
        var trust = new Trust(certificates, Pem.read(certificates).certificates());
        if (trust.managers.isEmpty()) {
            throw new IOException(trust.ruledOut("TLS"));
        }
        return trust;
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
        return new Trust(storeOf(authorities));
    }

    private static KeyStore storeOf(List<X509Certificate> authorities) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate authority : authorities) {
                store.setCertificateEntry(Integer.toString(store.size()), authority);
            }
            return store;
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("this JVM cannot make a trust store: " + e.getMessage(), e);
        }
    }

    private static TrustManager[] managersOf(@Nullable KeyStore store) {
        try {
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("cannot read the trust store: " + e.getMessage(), e);
        }
    }

    TrustManager[] managers(Purpose purpose) {
        TrustManager[] found = managers.get(purpose);
        if (found == null) {
            throw new IllegalArgumentException(ruledOut(purpose.name().toLowerCase(Locale.ROOT)));
        }
        return found.clone();
    }

    private String ruledOut(String use) {
        return "no TRUSTED CERTIFICATE in " + file + " is trusted for " + use
                + "; `openssl x509 -in FILE` prints one without its settings";
    }
}
