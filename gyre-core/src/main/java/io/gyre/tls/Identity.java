package io.gyre.tls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A private key (RSA, EC or EdDSA) and its chain of certificates, checked to belong together. It is immutable, and any
 * thread may use it; make it off the loop, as that reads files and signs.
 */
public final class Identity {
    private static final Integer DNS_NAME = 2;

    private final PrivateKey key;
    private final List<X509Certificate> chain;
    private final Set<String> names;

    private Identity(PrivateKey key, List<X509Certificate> chain) throws GeneralSecurityException {
        this.key = key;
        this.chain = chain;
        names = dnsNames(chain.getFirst());
        if (!belongTogether(key, chain.getFirst().getPublicKey())) {
            throw new GeneralSecurityException("the key does not belong to the first certificate, "
                    + chain.getFirst().getSubjectX500Principal());
        }
    }

    /**
     * {@return the identity of a key and its chain, which starts with the key's own certificate}
     *
     * @throws IllegalArgumentException if they do not belong together
     */
    public static Identity of(PrivateKey key, List<X509Certificate> chain) {
        if (chain.isEmpty()) {
            throw new IllegalArgumentException("an identity needs a certificate");
        }
        try {
            return new Identity(requireNonNull(key, "key"), List.copyOf(chain));
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /**
     * {@return the identity in two PEM files, or in one that is named twice}
     *
     * @param chain the key's own certificate, then any intermediates
     * @param key a {@code PRIVATE KEY}, {@code RSA PRIVATE KEY} or {@code EC PRIVATE KEY}
     * @throws IOException naming the file and what is wrong with it
     */
    public static Identity fromPem(Path chain, Path key) throws IOException {
        return read(chain, key, null);
    }

    /** {@return the identity in PEM files, where the key may be an {@code ENCRYPTED PRIVATE KEY}} */
    public static Identity fromPem(Path chain, Path key, char[] password) throws IOException {
        return read(chain, key, requireNonNull(password, "password"));
    }

    private static Identity read(Path chain, Path key, char @Nullable [] password) throws IOException {
        List<X509Certificate> certificates = Pem.read(chain).certificates();
        try {
            return new Identity(
                    Pem.read(key).privateKey(certificates.getFirst().getPublicKey(), password), certificates);
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot use " + key + " with " + chain + ": " + e.getMessage(), e);
        }
    }

    /** {@return the only identity in a PKCS#12 or JKS file, whose key has the same password} */
    public static Identity fromKeyStore(Path file, char[] password) throws IOException {
        try {
            KeyStore store = KeyStore.getInstance(file.toFile(), requireNonNull(password, "password"));
            List<String> aliases = new ArrayList<>();
            for (String alias : Collections.list(store.aliases())) {
                if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                    aliases.add(alias);
                }
            }
            if (aliases.size() != 1) {
                throw new IOException("it must hold one private key, but holds " + aliases);
            }
            return fromKeyStore(store, aliases.getFirst(), password);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new IOException("cannot use the key store " + file + ": " + e.getMessage(), e);
        }
    }

    /** {@return the identity under an alias of a loaded key store} */
    public static Identity fromKeyStore(KeyStore store, String alias, char[] password) throws GeneralSecurityException {
        if (!(store.getKey(alias, password) instanceof PrivateKey key)) {
            throw new GeneralSecurityException("the key store has no private key named " + alias);
        }
        return new Identity(
                key,
                Arrays.stream(store.getCertificateChain(alias))
                        .map(X509Certificate.class::cast)
                        .toList());
    }

    /** {@return the certificates, the key's own first} */
    public List<X509Certificate> chain() {
        return chain;
    }

    PrivateKey key() {
        return key;
    }

    String keyType() {
        return chain.getFirst().getPublicKey().getAlgorithm();
    }

    Set<String> names() {
        return names;
    }

    private static Set<String> dnsNames(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
        return alternatives == null
                ? Set.of()
                : alternatives.stream()
                        .filter(name -> DNS_NAME.equals(name.getFirst()))
                        .map(name -> name.get(1).toString().toLowerCase(Locale.ROOT))
                        .collect(toUnmodifiableSet());
    }

    // Files that are read while they are being renewed may not match, and every handshake would then fail.
    private static boolean belongTogether(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        if (key instanceof RSAKey secret && certified instanceof RSAKey open) {
            return secret.getModulus().equals(open.getModulus());
        }
        String algorithm = switch (certified.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            case "EdDSA" -> "EdDSA";
            default -> throw new GeneralSecurityException(certified.getAlgorithm() + " keys are not supported");
        };
        byte[] sample = {1};
        Signature signer = Signature.getInstance(algorithm);
        signer.initSign(key);
        signer.update(sample);
        Signature verifier = Signature.getInstance(algorithm);
        verifier.initVerify(certified);
        verifier.update(sample);
        return verifier.verify(signer.sign());
    }

    /** {@return the subject, never the key} */
    @Override
    public String toString() {
        return "Identity[" + chain.getFirst().getSubjectX500Principal() + "]";
    }
}
