package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.tls.testing.TestAuthority.KeyType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
