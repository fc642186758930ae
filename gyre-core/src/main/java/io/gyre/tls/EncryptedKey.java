package io.gyre.tls;

import static java.util.Map.entry;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.List;
import java.util.Map;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Decrypts a PKCS#8 key. The JDK reads the current scheme, PBES2 (RFC 8018), with only two ciphers, and the triple DES
 * that OpenSSL 3.0's {@code req} uses is not one of them. So that scheme is put together here from its parts.
 */
final class EncryptedKey {
    private record BlockCipher(String algorithm, int keyBits) {}

    private static final String PBES2 = "1.2.840.113549.1.5.13";
    private static final String PBKDF2 = "1.2.840.113549.1.5.12";
    private static final String DEFAULT_HMAC = "1.2.840.113549.2.7";

    private static final Map<String, String> HMACS = Map.ofEntries(
            entry(DEFAULT_HMAC, "SHA1"),
            entry("1.2.840.113549.2.8", "SHA224"),
            entry("1.2.840.113549.2.9", "SHA256"),
            entry("1.2.840.113549.2.10", "SHA384"),
            entry("1.2.840.113549.2.11", "SHA512"),
            entry("1.2.840.113549.2.12", "SHA512/224"),
            entry("1.2.840.113549.2.13", "SHA512/256"));

    private static final Map<String, BlockCipher> CBC_CIPHERS = Map.of(
            "1.2.840.113549.3.7", new BlockCipher("DESede", 192),
            "2.16.840.1.101.3.4.1.2", new BlockCipher("AES", 128),
            "2.16.840.1.101.3.4.1.22", new BlockCipher("AES", 192),
            "2.16.840.1.101.3.4.1.42", new BlockCipher("AES", 256));

    /** What else OpenSSL can write, by the start of its identifier, so that an error can name it. */
    private static final Map<String, String> UNSUPPORTED = Map.of(
            "1.3.6.1.4.1.11591.4.11.", "scrypt",
            "1.2.392.200011.61.1.1.1.", "Camellia",
            "0.3.4401.5.3.1.9.", "Camellia",
            "1.2.410.200046.1.1.", "ARIA",
            "1.2.410.200004.1.", "SEED",
            "1.2.156.10197.1.104.", "SM4",
            "2.16.840.1.101.3.4.1.", "AES in a mode other than CBC",
            "1.3.14.3.2.", "DES",
            "1.2.840.113549.3.2.", "RC2",
            "1.2.840.113549.2.6.", "HMAC-MD5");

    private EncryptedKey() {}

    /**
     * Returns the key in the clear.
     *
     * @throws NoSuchAlgorithmException whose message is the name of an algorithm that is not supported
     * @throws GeneralSecurityException if the password is wrong
     * @throws IOException if the encoding is damaged
     */
    static PKCS8EncodedKeySpec decrypt(byte[] encoded, char[] password) throws IOException, GeneralSecurityException {
        Der info = Der.read(encoded);
        Der scheme = info.child(0);
        if (!idOf(scheme).equals(PBES2)) {
            return decryptOlderScheme(new EncryptedPrivateKeyInfo(encoded), password);
        }
        Der encryption = scheme.child(1).child(1);
        BlockCipher kind = find(CBC_CIPHERS, idOf(encryption));
        byte[] secret = deriveKey(scheme.child(1).child(0), password, kind.keyBits);
        Cipher cipher = Cipher.getInstance(kind.algorithm + "/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(secret, kind.algorithm),
                new IvParameterSpec(encryption.child(1).content()));
        return checked(cipher.doFinal(info.child(1).content()));
    }

    private static byte[] deriveKey(Der function, char[] password, int bits)
            throws IOException, GeneralSecurityException {
        if (!idOf(function).equals(PBKDF2)) {
            throw unsupported(idOf(function));
        }
        // The salt and the count come first. A key length and an HMAC may follow.
        Der parameters = function.child(1);
        byte[] salt = parameters.child(0).content();
        int iterations = parameters.child(1).asPositiveInt();
        if (salt.length == 0) {
            throw new IOException("its salt is empty");
        }
        Der last = parameters.children().getLast();
        String hmac = find(HMACS, last.tag() == Der.SEQUENCE ? idOf(last) : DEFAULT_HMAC);
        var spec = new PBEKeySpec(password, salt, iterations, bits);
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmac" + hmac)
                    .generateSecret(spec)
                    .getEncoded();
        } finally {
            spec.clearPassword();
        }
    }

    /** About one wrong password in 256 gives valid padding by chance, but the result is then no DER structure. */
    private static PKCS8EncodedKeySpec checked(byte[] clear) throws GeneralSecurityException {
        try {
            List<Der> values = Der.readAll(clear);
            if (values.size() == 1 && values.getFirst().tag() == Der.SEQUENCE) {
                return new PKCS8EncodedKeySpec(clear);
            }
        } catch (IOException _) {
            // It gets the same error as a structure of the wrong kind.
        }
        throw new BadPaddingException("what was decrypted is not a key");
    }

    private static PKCS8EncodedKeySpec decryptOlderScheme(EncryptedPrivateKeyInfo info, char[] password)
            throws GeneralSecurityException {
        var spec = new PBEKeySpec(password);
        try {
            return info.getKeySpec(
                    SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(spec));
        } catch (NoSuchAlgorithmException e) {
            throw new NoSuchAlgorithmException(info.getAlgName(), e);
        } finally {
            spec.clearPassword();
        }
    }

    private static String idOf(Der algorithm) throws IOException {
        return algorithm.child(0).asOid();
    }

    private static <T> T find(Map<String, T> supported, String id) throws NoSuchAlgorithmException {
        T found = supported.get(id);
        if (found == null) {
            throw unsupported(id);
        }
        return found;
    }

    private static NoSuchAlgorithmException unsupported(String id) {
        return new NoSuchAlgorithmException(UNSUPPORTED.entrySet().stream()
                .filter(known -> (id + ".").startsWith(known.getKey()))
                .map(known -> known.getValue() + " (" + id + ")")
                .findAny()
                .orElse("the algorithm " + id));
    }
}
