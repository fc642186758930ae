package io.gyre.tls.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gyre.tls.Trust;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.security.auth.x500.X500Principal;

/** A certificate authority that lives in memory, so that no test needs a key on file. Thread-safe. */
public final class TestAuthority {
    /** The types of key that it certifies. RSA keys take the longest to make. */
    public enum KeyType {
        EC("EC", 256),
        RSA("RSA", 2048),
        ED25519("EdDSA", 255);

        private final String algorithm;
        private final int bits;

        KeyType(String algorithm, int bits) {
            this.algorithm = algorithm;
            this.bits = bits;
        }

        KeyPair generate() {
            return unchecked(() -> {
                var generator = KeyPairGenerator.getInstance(algorithm);
                generator.initialize(bits);
                return generator.generateKeyPair();
            });
        }
    }

    interface Step<T> {
        T run() throws GeneralSecurityException, IOException;
    }

    private static final String BASIC_CONSTRAINTS = "551d13";
    private static final String ALTERNATIVE_NAMES = "551d11";
    private static final byte[] ECDSA_WITH_SHA256 = Der.sequence(Der.oid("2a8648ce3d040302"));
    private static final Duration DAY = Duration.ofDays(1);
    private static final AtomicLong SERIALS = new AtomicLong();

    private final KeyPair keys = KeyType.EC.generate();
    private final X500Principal name = new X500Principal("CN=Test authority " + SERIALS.incrementAndGet());
    private final X509Certificate root;
    private final List<X509Certificate> intermediates = new ArrayList<>();

    /** Creates a root. */
    public TestAuthority() {
        root = certify(this);
    }

    private TestAuthority(TestAuthority parent) {
        root = parent.root;
        intermediates.add(parent.certify(this));
        intermediates.addAll(parent.intermediates);
    }

    /** Returns an authority below this one. What it issues has the intermediates in its chain. */
    public TestAuthority intermediate() {
        return new TestAuthority(this);
    }

    /** Issues an EC certificate for localhost, 127.0.0.1 and ::1. */
    public TestCertificate localhost() {
        return issue("localhost", "127.0.0.1", "::1");
    }

    /** Issues an EC certificate for DNS names and IP addresses. The first is also its common name. */
    public TestCertificate issue(String... names) {
        return issue(KeyType.EC, names);
    }

    public TestCertificate issue(KeyType type, String... names) {
        return issue(type, Instant.now(), names);
    }

    public TestCertificate issueExpired(String... names) {
        return issue(KeyType.EC, Instant.now().minus(DAY.multipliedBy(3)), names);
    }

    private TestCertificate issue(KeyType type, Instant validAround, String... names) {
        KeyPair pair = type.generate();
        byte[] alternatives = Der.sequence(
                Arrays.stream(names).map(TestAuthority::generalName).toArray(byte[][]::new));
        byte[] extension = Der.sequence(Der.oid(ALTERNATIVE_NAMES), Der.octets(alternatives));
        List<X509Certificate> chain = new ArrayList<>(intermediates);
        chain.addFirst(sign(new X500Principal("CN=" + names[0]), pair.getPublic(), validAround, extension));
        return new TestCertificate(this, pair.getPrivate(), List.copyOf(chain));
    }

    public X509Certificate certificate() {
        return root;
    }

    public Trust trust() {
        return Trust.of(List.of(root));
    }

    /** Writes the root certificate as PEM, and returns the file. */
    public Path writeCertificate(Path file) throws IOException {
        return TestCertificate.write(file, List.of(root));
    }

    /** Returns a JDK context that trusts this authority and has no key. */
    public SSLContext sslContext() {
        return sslContext(new KeyManager[0]);
    }

    SSLContext sslContext(KeyManager[] keyManagers) {
        return unchecked(() -> {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setCertificateEntry("root", root);
            var trust = TrustManagerFactory.getInstance("PKIX");
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers, trust.getTrustManagers(), null);
            return context;
        });
    }

    private X509Certificate certify(TestAuthority subject) {
        byte[] isAuthority = Der.sequence(Der.oid(BASIC_CONSTRAINTS), Der.TRUE, Der.octets(Der.sequence(Der.TRUE)));
        return sign(subject.name, subject.keys.getPublic(), Instant.now(), isAuthority);
    }

    private X509Certificate sign(X500Principal subject, PublicKey key, Instant validAround, byte[] extension) {
        byte[] body = Der.sequence(
                Der.tagged(0xA0, Der.integer(2)),
                Der.integer(SERIALS.incrementAndGet()),
                ECDSA_WITH_SHA256,
                name.getEncoded(),
                Der.sequence(Der.time(validAround.minus(DAY)), Der.time(validAround.plus(DAY))),
                subject.getEncoded(),
                key.getEncoded(),
                Der.tagged(0xA3, Der.sequence(extension)));
        return unchecked(() -> {
            Signature signer = Signature.getInstance("SHA256withECDSA");
            signer.initSign(keys.getPrivate());
            signer.update(body);
            var signed = new ByteArrayInputStream(Der.sequence(body, ECDSA_WITH_SHA256, Der.bits(signer.sign())));
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(signed);
        });
    }

    private static byte[] generalName(String name) {
        return name.matches("[0-9.]+|.*:.*")
                ? Der.tagged(0x87, InetAddress.ofLiteral(name).getAddress())
                : Der.tagged(0x82, name.getBytes(US_ASCII));
    }

    static <T> T unchecked(Step<T> step) {
        try {
            return step.run();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
