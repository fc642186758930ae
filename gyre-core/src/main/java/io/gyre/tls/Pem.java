package io.gyre.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.jspecify.annotations.Nullable;

/** The blocks of a PEM file (RFC 7468). Text between them is ignored, and no error quotes their content. */
final class Pem {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----");
    private static final String CONVERT = "; convert it with `openssl pkcs8 -topk8`";

    private static final byte SEQUENCE = 0x30;
    private static final byte OCTET_STRING = 0x04;
    private static final byte[] VERSION_ZERO = {0x02, 1, 0};

    private record Block(String label, String body) {}

    private final Path file;
    private final List<Block> blocks = new ArrayList<>();

    private Pem(Path file) {
        this.file = file;
    }

    static Pem read(Path file) throws IOException {
        Pem pem = new Pem(file);
        String text = Files.readString(file, ISO_8859_1);
        Matcher begin = BEGIN.matcher(text);
        for (int end = 0; begin.find(end); ) {
            end = text.indexOf("-----END " + begin.group(1) + "-----", begin.end());
            if (end < 0) {
                throw new IOException(file + " is cut short: its " + begin.group(1) + " has no END line");
            }
            pem.blocks.add(new Block(begin.group(1), text.substring(begin.end(), end)));
        }
        return pem;
    }

    List<X509Certificate> certificates() throws IOException {
        List<X509Certificate> certificates = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (Block block : blocks) {
                if (block.label.equals("CERTIFICATE")) {
                    var der = new ByteArrayInputStream(decode(block));
                    certificates.add((X509Certificate) factory.generateCertificate(der));
                }
            }
        } catch (CertificateException e) {
            throw new IOException(
                    "certificate " + (certificates.size() + 1) + " in " + file + " is damaged: " + e.getMessage(), e);
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " has no PEM block that starts with -----BEGIN CERTIFICATE-----");
        }
        return List.copyOf(certificates);
    }

    /** Reads the file's one private key, as the type that its certificate says it is. */
    PrivateKey privateKey(PublicKey certified, char @Nullable [] password)
            throws IOException, GeneralSecurityException {
        List<Block> keys =
                blocks.stream().filter(b -> b.label.endsWith("PRIVATE KEY")).toList();
        if (keys.size() != 1) {
            throw new IOException(file + " must have one PEM block with a private key, but has " + keys.size());
        }
        Block key = keys.getFirst();
        if (key.body.contains("Proc-Type:")) {
            throw new IOException(file + " is encrypted in OpenSSL's legacy way" + CONVERT);
        }
        PKCS8EncodedKeySpec spec = switch (key.label) {
            case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(decode(key));
            case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> toPkcs8(decode(key), certified);
            case "ENCRYPTED PRIVATE KEY" -> decrypt(decode(key), password);
            default -> throw new IOException(file + " has a key in the unsupported form " + key.label + CONVERT);
        };
        try {
            return KeyFactory.getInstance(certified.getAlgorithm()).generatePrivate(spec);
        } catch (InvalidKeySpecException e) {
            throw new InvalidKeySpecException(
                    "the key is damaged, or is not the " + certified.getAlgorithm() + " key of the first certificate",
                    e);
        }
    }

    private byte[] decode(Block block) throws IOException {
        try {
            return Base64.getDecoder().decode(block.body.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new IOException("the " + block.label + " in " + file + " is not valid Base64", e);
        }
    }

    private PKCS8EncodedKeySpec decrypt(byte[] der, char @Nullable [] password) throws IOException {
        if (password == null) {
            throw new IOException(file + " is encrypted, and no password was given");
        }
        PBEKeySpec secret = new PBEKeySpec(password);
        try {
            var info = new EncryptedPrivateKeyInfo(der);
            return info.getKeySpec(
                    SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(secret));
        } catch (GeneralSecurityException | IOException e) {
            throw new IOException("cannot decrypt " + file + ": the password is wrong, or the cipher unsupported", e);
        } finally {
            secret.clearPassword();
        }
    }

    /** PKCS#8 is the traditional form behind an algorithm identifier, and the public key starts with that same one. */
    private static PKCS8EncodedKeySpec toPkcs8(byte[] traditional, PublicKey certified) {
        byte[] info = certified.getEncoded();
        int start = info[1] >= 0 ? 2 : 2 + (info[1] & 0x7F);
        // The identifiers of RSA and of named curves are short enough for a one-byte length.
        byte[] algorithm = Arrays.copyOfRange(info, start, start + 2 + (info[start + 1] & 0x7F));
        return new PKCS8EncodedKeySpec(der(SEQUENCE, VERSION_ZERO, algorithm, der(OCTET_STRING, traditional)));
    }

    private static byte[] der(byte tag, byte[]... parts) {
        int length = Arrays.stream(parts).mapToInt(part -> part.length).sum();
        int lengthBytes = length < 0x80 ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / Byte.SIZE;
        ByteBuffer out = ByteBuffer.allocate(2 + lengthBytes + length);
        out.put(tag).put((byte) (lengthBytes == 0 ? length : 0x80 | lengthBytes));
        for (int index = lengthBytes - 1; index >= 0; index--) {
            out.put((byte) (length >> (Byte.SIZE * index)));
        }
        Arrays.stream(parts).forEach(out::put);
        return out.array();
    }
}
