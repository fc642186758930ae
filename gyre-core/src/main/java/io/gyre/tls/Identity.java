package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A private key (RSA, EC or EdDSA) and its chain of certificates, checked to belong together. It is immutable, and any
 * thread may use it; make it off the loop, as that reads files and signs.
 */
public final class Identity {
    private static final Map<String, String> STORE_TYPES_BY_MAGIC = Map.of("feedfeed", "JKS", "cececece", "JCEKS");

    private final PrivateKey key;
    private final List<X509Certificate> chain;
    private final Set<String> names;

    private Identity(PrivateKey key, List<X509Certificate> chain) throws GeneralSecurityException {
        this.key = key;
        this.chain = chain;
        names = HostNames.of(chain.getFirst());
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
     * {@return a new key with a certificate that it has signed itself, for tests and development} It is valid for a
     * year, for a server or a client, and cannot certify others. A peer accepts it with
     * {@code Trust.of(identity.chain())}.
     *
     * @param hosts the names, wildcards and IP addresses that it is for; with none, localhost, 127.0.0.1 and ::1
     * @throws IllegalArgumentException if a host is none of those
     */
    public static Identity selfSigned(String... hosts) {
        return SelfSigned.identity(hosts.length == 0 ? List.of("localhost", "127.0.0.1", "::1") : List.of(hosts));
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
        List<X509Certificate> certificates = Pem.read(chain).certificates().stream()
                .map(Pem.Certificate::x509)
                .toList();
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
            KeyStore store = loadKeyStore(file, requireNonNull(password, "password"));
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
        } catch (FileSystemException e) {
            throw new IOException("cannot read the key store " + file + ": " + e, e);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new IOException("cannot use the key store " + file + ": " + e.getMessage(), e);
        }
    }

    /** The JDK detects a store's type only from a {@code File}, which cannot hold every path's name. */
    private static KeyStore loadKeyStore(Path file, char[] password) throws IOException, GeneralSecurityException {
        byte[] bytes = Files.readAllBytes(file);
        String magic = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, Integer.BYTES));
        KeyStore store = KeyStore.getInstance(STORE_TYPES_BY_MAGIC.getOrDefault(magic, "PKCS12"));
        try {
            store.load(new ByteArrayInputStream(bytes), password);
        } catch (IOException e) {
            // Every PKCS#12 file starts with the tag of a sequence.
            boolean isAStore = magic.startsWith("30") || STORE_TYPES_BY_MAGIC.containsKey(magic);
            throw isAStore ? e : new IOException("it is neither PKCS#12 nor JKS", e);
        }
        return store;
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

    // Files that are read while they are being renewed may not match, and every handshake would then fail.
    private static boolean belongTogether(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        if (key instanceof RSAKey ours && certified instanceof RSAKey theirs) {
            return ours.getModulus().equals(theirs.getModulus());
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
