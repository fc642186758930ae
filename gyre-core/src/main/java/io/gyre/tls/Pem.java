package io.gyre.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The blocks of a PEM file (RFC 7468). Text between them is ignored, and no error quotes their content. */
final class Pem {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----");
    private static final Pattern LEGACY_CIPHER = Pattern.compile("DEK-Info: *([A-Za-z0-9-]{1,40}),");
    private static final Set<String> CERTIFICATE_LABELS =
            Set.of("CERTIFICATE", "X509 CERTIFICATE", "TRUSTED CERTIFICATE");

    /** A certificate, and what the file says it may be trusted for. */
    record Certificate(X509Certificate x509, Set<Purpose> purposes) {}

    private record Block(String label, String body) {}

    private final Path file;
    private final List<Block> blocks = new ArrayList<>();

    private Pem(Path file) {
        this.file = file;
    }

    static Pem read(Path file) throws IOException {
        Pem pem = new Pem(file);
        String text = readText(file);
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

    private static String readText(Path file) throws IOException {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (NoSuchFileException _) {
            throw new NoSuchFileException(file.toString(), null, "no such file");
        } catch (AccessDeniedException _) {
            throw new AccessDeniedException(file.toString(), null, "permission denied");
        } catch (FileSystemException e) {
            // It names the file and the reason already.
            throw e;
        } catch (IOException e) {
            throw new IOException("cannot read " + file + ": " + e.getMessage(), e);
        }
    }

    List<Certificate> certificates() throws IOException {
        List<Certificate> certificates = new ArrayList<>();
        for (Block block : blocks) {
            if (CERTIFICATE_LABELS.contains(block.label)) {
                certificates.add(certificate(block, certificates.size() + 1));
            }
        }
        if (certificates.isEmpty()) {
            throw new IOException(file + " has no PEM block that starts with -----BEGIN CERTIFICATE-----");
        }
        return List.copyOf(certificates);
    }

    private Certificate certificate(Block block, int number) throws IOException {
        var der = new ByteArrayInputStream(decode(block));
        try {
            var x509 = (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(der);
            boolean hasSettings = block.label.startsWith("TRUSTED") && der.available() > 0;
            return new Certificate(
                    x509, hasSettings ? Purpose.allowedBy(Der.read(der.readAllBytes())) : EnumSet.allOf(Purpose.class));
        } catch (CertificateException | IOException e) {
            throw new IOException("certificate " + number + " in " + file + " is damaged: " + e.getMessage(), e);
        }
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
            Matcher cipher = LEGACY_CIPHER.matcher(key.body);
            throw needsConverting(
                    "is encrypted in OpenSSL's legacy way" + (cipher.find() ? ", with " + cipher.group(1) : ""));
        }
        PKCS8EncodedKeySpec spec = switch (key.label) {
            case "PRIVATE KEY" -> new PKCS8EncodedKeySpec(decode(key));
            case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> toPkcs8(decode(key), certified);
            case "ENCRYPTED PRIVATE KEY" -> decrypt(decode(key), password);
            default -> throw needsConverting("has a key in the unsupported form " + key.label);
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
        try {
            return EncryptedKey.decrypt(der, password);
        } catch (NoSuchAlgorithmException e) {
            throw needsConverting("is encrypted with " + e.getMessage() + ", which is not supported");
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot decrypt " + file + ": the password is wrong", e);
        } catch (IOException e) {
            throw new IOException("the encrypted key in " + file + " is damaged: " + e.getMessage(), e);
        }
    }

    private IOException needsConverting(String problem) {
        return new IOException(
                file + " " + problem + "; convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc -in FILE -out NEW`");
    }

    /** PKCS#8 is the traditional form behind an algorithm identifier, and the public key starts with that same one. */
    private static PKCS8EncodedKeySpec toPkcs8(byte[] traditional, PublicKey certified) throws IOException {
        Der algorithm = Der.read(certified.getEncoded()).child(0);
        Der key = Der.sequence(Der.integer(BigInteger.ZERO), algorithm, new Der(Der.OCTET_STRING, traditional));
        return new PKCS8EncodedKeySpec(key.encoded());
    }
}
