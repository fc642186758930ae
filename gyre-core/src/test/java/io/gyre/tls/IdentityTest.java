package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.tls.testing.TestAuthority.KeyType;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentityTest {
    private static final char[] PASSWORD = "secret".toCharArray();

    @TempDir
    Path directory;

    private Path chain;
    private Path key;

    @BeforeEach
    void writeFiles() throws IOException {
        chain = LOCALHOST.writeChain(directory.resolve("chain.pem"));
        key = LOCALHOST.writeKey(directory.resolve("key.pem"));
    }

    private void assertRefused(String reason, Path culprit) {
        IOException error = assertThrows(IOException.class, () -> Identity.fromPem(chain, key));
        assertSays(reason, error);
        assertSays(culprit.toString(), error);
    }

    @ParameterizedTest
    @EnumSource
    void readsOneFileWithCommentsAndCrlf(KeyType type) throws IOException {
        var issued = AUTHORITY.intermediate().issue(type, "localhost");
        String text = "Bag Attributes: caf\u00e9\n" + Files.readString(issued.writeKey(key)) + "\nthe chain:\n"
                + Files.readString(issued.writeChain(chain));
        Path both = Files.writeString(directory.resolve("both.pem"), text.replace("\n", "\r\n"));
        Identity identity = Identity.fromPem(both, both);
        assertEquals(issued.chain(), identity.chain());
        assertEquals(issued.key(), identity.key());
    }

    @ParameterizedTest
    @CsvSource({
        "rsa:2048, pkey -traditional, RSA PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:P-256, pkey -traditional, EC PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:P-521, pkey -traditional, EC PRIVATE KEY",
        "ec -pkeyopt ec_paramgen_curve:P-384, pkcs8 -topk8 -passout pass:secret, ENCRYPTED PRIVATE KEY",
        "ed448, pkey, PRIVATE KEY"
    })
    void readsTheFormsThatOpenSslWrites(String type, String conversion, String label) throws Exception {
        OpenSsl.run(directory, "req -x509 -nodes -subj /CN=made -out chain.pem -keyout new.pem -newkey " + type);
        OpenSsl.run(directory, conversion + " -in new.pem -out key.pem");
        assertEquals("-----BEGIN " + label + "-----", Files.readAllLines(key).getFirst());
        assertEquals("Identity[CN=made]", Identity.fromPem(chain, key, PASSWORD).toString());
    }

    @Test
    void saysWhatAnEncryptedKeyNeeds() throws Exception {
        LOCALHOST.writeKey(directory.resolve("plain.pem"));
        OpenSsl.run(directory, "pkcs8 -topk8 -passout pass:other -in plain.pem -out key.pem");
        assertRefused("no password", key);
        assertSays("password is wrong", assertThrows(IOException.class, () -> Identity.fromPem(chain, key, PASSWORD)));
        OpenSsl.run(directory, "pkey -traditional -aes128 -passout pass:secret -in plain.pem -out key.pem");
        assertRefused("openssl pkcs8 -topk8", key);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-v2 des3",
                "-v2 aes-128-cbc -v2prf hmacWithSHA1",
                "-v2 aes-192-cbc -v2prf hmacWithSHA512",
                "-v1 PBE-SHA1-3DES"
            })
    void decryptsAKey(String encryption) throws Exception {
        LOCALHOST.writeKey(directory.resolve("plain.pem"));
        OpenSsl.run(directory, "pkcs8 -topk8 -passout pass:secret -in plain.pem -out key.pem " + encryption);
        assertEquals(LOCALHOST.key(), Identity.fromPem(chain, key, PASSWORD).key());
        assertSays(
                "password is wrong",
                assertThrows(IOException.class, () -> Identity.fromPem(chain, key, new char[] {'x'})));
    }

    @Test
    void readsTheEncryptedKeyThatReqWritesWithAnyPassword() throws Exception {
        Files.writeString(directory.resolve("password"), "s\u00e9same\n");
        OpenSsl.run(
                directory,
                "req -x509 -subj /CN=made -out chain.pem -keyout key.pem -passout file:password -newkey ed25519");
        assertEquals(
                "Identity[CN=made]",
                Identity.fromPem(chain, key, "s\u00e9same".toCharArray()).toString());
    }

    @ParameterizedTest
    @CsvSource({
        "pkcs8 -topk8 -scrypt, scrypt",
        "pkcs8 -topk8 -v2 aes-128-ofb, other than CBC",
        "pkey -traditional -aes128, AES-128-CBC"
    })
    void namesACipherThatItLacks(String conversion, String name) throws Exception {
        LOCALHOST.writeKey(directory.resolve("plain.pem"));
        OpenSsl.run(directory, conversion + " -passout pass:secret -in plain.pem -out key.pem");
        IOException error = assertThrows(IOException.class, () -> Identity.fromPem(chain, key, PASSWORD));
        assertSays(name, error);
        assertSays(key.toString(), error);
        assertSays("openssl pkcs8 -topk8 -v2 aes-256-cbc", error);
    }

    private Path markAuthority(String settings) throws Exception {
        AUTHORITY.writeCertificate(directory.resolve("ca.pem"));
        OpenSsl.run(directory, "x509 -in ca.pem -out marked.pem -trustout" + settings);
        return directory.resolve("marked.pem");
    }

    @Test
    void aTrustedCertificateIsPartOfAChain() throws Exception {
        Files.writeString(chain, Files.readString(chain) + Files.readString(markAuthority(" -addtrust serverAuth")));
        assertEquals(
                LOCALHOST.chain().size() + 1,
                Identity.fromPem(chain, key).chain().size());
    }

    @ParameterizedTest
    @CsvSource({
        "'', 2, 2",
        "' -setalias name', 2, 2",
        "' -addtrust anyExtendedKeyUsage', 2, 2",
        "' -addtrust serverAuth', 2, 1",
        "' -addreject serverAuth', 1, 2",
        "' -addtrust emailProtection', 1, 1"
    })
    void aTrustedCertificateIsTrustedAsItsSettingsSay(String settings, int servers, int clients) throws Exception {
        Files.writeString(chain, Files.readString(chain) + Files.readString(markAuthority(settings)));
        Trust trust = Trust.fromPem(chain);
        assertEquals(servers, ((X509TrustManager) trust.managers(Purpose.SERVERS)[0]).getAcceptedIssuers().length);
        assertEquals(clients, ((X509TrustManager) trust.managers(Purpose.CLIENTS)[0]).getAcceptedIssuers().length);
    }

    @Test
    void settingsThatLeaveNothingToTrustAreAnError() throws Exception {
        Path marked = markAuthority(" -addreject anyExtendedKeyUsage");
        assertSays(marked.toString(), assertThrows(IOException.class, () -> Trust.fromPem(marked)));
        Trust forClients = Trust.fromPem(markAuthority(" -addtrust clientAuth"));
        assertSays(
                marked + " is trusted for servers",
                assertThrows(IllegalArgumentException.class, () -> TlsClient.of(forClients)));
    }

    @Test
    void namesAFileThatCannotBeRead() throws IOException {
        Files.delete(key);
        assertRefused("no such file", key);
        Files.createDirectory(key);
        assertRefused("cannot read", key);
    }

    @Test
    void readsAKeyStoreWhosePathIsNoFileName() throws Exception {
        try (var zip = FileSystems.newFileSystem(directory.resolve("keys.zip"), Map.of("create", "true"))) {
            Path file = zip.getPath("store");
            try (var out = Files.newOutputStream(file)) {
                LOCALHOST.keyStore("JKS", PASSWORD).store(out, PASSWORD);
            }
            assertEquals(
                    LOCALHOST.chain(), Identity.fromKeyStore(file, PASSWORD).chain());
        }
        assertSays(
                "neither PKCS#12 nor JKS", assertThrows(IOException.class, () -> Identity.fromKeyStore(key, PASSWORD)));
    }

    @ParameterizedTest
    @CsvSource({
        "/O=Shop/CN=Two.Test, two.test",
        "/CN=one.test/CN=*.two.test, *.two.test",
        "/CN=two.test -addext subjectAltName=IP:127.0.0.1, two.test",
        "/CN=one.test -addext subjectAltName=DNS:two.test, two.test"
    })
    void theCommonNameCountsOnlyWithoutDnsNames(String subject, String name) throws Exception {
        OpenSsl.run(directory, "req -x509 -nodes -newkey ed25519 -out chain.pem -keyout key.pem -subj " + subject);
        assertEquals(Set.of(name), Identity.fromPem(chain, key).names());
    }

    @Test
    void refusesTheKeyOfAnotherCertificate() throws IOException {
        var other = AUTHORITY.localhost();
        assertThrows(IllegalArgumentException.class, () -> Identity.of(other.key(), LOCALHOST.chain()));
        other.writeKey(key);
        assertRefused("does not belong", key);
        AUTHORITY.issue(KeyType.ED25519, "localhost").writeKey(key);
        assertRefused("not the EC key", key);
    }

    @Test
    void refusesFilesThatAreSwappedCutShortOrDamaged() throws IOException {
        String certificate = Files.readString(chain);
        Files.writeString(chain, Files.readString(key));
        assertRefused("BEGIN CERTIFICATE", chain);
        Files.writeString(chain, certificate + certificate.substring(0, 100));
        assertRefused("cut short", chain);
        Files.writeString(chain, certificate.replace("\nM", "\n*"));
        assertRefused("Base64", chain);
        Files.writeString(chain, certificate.replace("\nMI", "\nAA"));
        assertRefused("damaged", chain);
        Files.writeString(chain, certificate);
        Files.writeString(key, certificate);
        assertRefused("has 0", key);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PKCS12", "JKS"})
    void readsAKeyStore(String type) throws Exception {
        Path file = directory.resolve("store");
        try (var out = Files.newOutputStream(file)) {
            LOCALHOST.keyStore(type, PASSWORD).store(out, PASSWORD);
        }
        assertEquals(LOCALHOST.chain(), Identity.fromKeyStore(file, PASSWORD).chain());
        assertSays("password", assertThrows(IOException.class, () -> Identity.fromKeyStore(file, new char[] {'x'})));
    }
}
