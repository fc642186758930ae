package io.gyre.tls.testing;

import io.gyre.tls.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A key and its chain from a {@link TestAuthority}, in each form that a test may need. */
public record TestCertificate(TestAuthority authority, PrivateKey key, List<X509Certificate> chain) {
    public X509Certificate certificate() {
        return chain.getFirst();
    }

    public Identity identity() {
        return Identity.of(key, chain);
    }

    /** Returns a JDK context that shows this certificate and trusts its authority. */
    public SSLContext sslContext() {
        return TestAuthority.unchecked(() -> {
            char[] password = "test".toCharArray();
            var keys = KeyManagerFactory.getInstance("SunX509");
            // JKS, because PKCS#12 spends a long time on its password.
            keys.init(keyStore("JKS", password), password);
            return authority.sslContext(keys.getKeyManagers());
        });
    }

    /** Returns a key store with this as its only entry, "key". */
    public KeyStore keyStore(String type, char[] password) {
        return TestAuthority.unchecked(() -> {
            KeyStore store = KeyStore.getInstance(type);
            store.load(null, null);
            store.setKeyEntry("key", key, password, chain.toArray(X509Certificate[]::new));
            return store;
        });
    }

    /** Writes the chain as PEM, and returns the file. */
    public Path writeChain(Path file) throws IOException {
        return write(file, chain);
    }

    /** Writes the key as PKCS#8 PEM, and returns the file. */
    public Path writeKey(Path file) throws IOException {
        return Files.writeString(file, pem("PRIVATE KEY", key.getEncoded()));
    }

    static Path write(Path file, List<X509Certificate> certificates) throws IOException {
        var text = new StringBuilder();
        for (X509Certificate certificate : certificates) {
            text.append(pem("CERTIFICATE", TestAuthority.unchecked(certificate::getEncoded)));
        }
        return Files.writeString(file, text);
    }

    private static String pem(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }
}
