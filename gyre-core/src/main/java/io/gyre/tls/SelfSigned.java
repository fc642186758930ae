package io.gyre.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import javax.security.auth.x500.X500Principal;

/** Makes a key and an X.509 certificate (RFC 5280) that it has signed itself. */
final class SelfSigned {
    private static final Der ECDSA_WITH_SHA256 = Der.sequence(oid("2a8648ce3d040302"));
    private static final Der SUBJECT_ALTERNATIVE_NAME = oid("551d11");
    private static final Der VERSION_3 = Der.of(Der.CONSTRUCTED_FIELD, Der.integer(BigInteger.TWO));
    private static final int EXTENSIONS = Der.CONSTRUCTED_FIELD + 3;
    private static final int DNS_NAME = Der.PRIMITIVE_FIELD + 2;
    private static final int IP_ADDRESS = Der.PRIMITIVE_FIELD + 7;
    private static final int SERIAL_BITS = 64;
    private static final int FIRST_FOUR_DIGIT_YEAR = 2050;

    private SelfSigned() {}

    static Identity identity(List<String> hosts) {
        Der names = Der.sequence(hosts.stream().map(SelfSigned::alternativeName).toArray(Der[]::new));
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair keys = generator.generateKeyPair();
            return Identity.of(keys.getPrivate(), List.of(sign(describe(keys, names), keys)));
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException("this JVM cannot make a certificate: " + e.getMessage(), e);
        }
    }

    private static Der describe(KeyPair keys, Der names) throws IOException {
        BigInteger serial = new BigInteger(SERIAL_BITS, new SecureRandom()).setBit(SERIAL_BITS - 1);
        // OpenSSL finds a trusted certificate by its subject, so no two may have the same.
        Der subject = Der.read(new X500Principal("CN=Self-signed " + serial.toString(16)).getEncoded());
        ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
        Der extension = Der.sequence(SUBJECT_ALTERNATIVE_NAME, Der.of(Der.OCTET_STRING, names));
        return Der.sequence(
                VERSION_3,
                Der.integer(serial),
                ECDSA_WITH_SHA256,
                subject,
                Der.sequence(time(now.minusDays(1)), time(now.plusYears(1))),
                subject,
                Der.read(keys.getPublic().getEncoded()),
                Der.of(EXTENSIONS, Der.sequence(extension)));
    }

    private static X509Certificate sign(Der description, KeyPair keys) throws GeneralSecurityException {
        Signature signer = Signature.getInstance("SHA256withECDSA");
        signer.initSign(keys.getPrivate());
        signer.update(description.encoded());
        byte[] signature = signer.sign();
        // A bit string starts with the number of bits that its last byte leaves unused.
        byte[] bits = new byte[1 + signature.length];
        System.arraycopy(signature, 0, bits, 1, signature.length);
        Der certificate = Der.sequence(description, ECDSA_WITH_SHA256, new Der(Der.BIT_STRING, bits));
        return (X509Certificate) CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(certificate.encoded()));
    }

    private static Der alternativeName(String host) {
        if (TlsClient.isAddress(host)) {
            return new Der(IP_ADDRESS, InetAddress.ofLiteral(host).getAddress());
        }
        String wildcard = host.startsWith("*.") ? "*." : "";
        String name = TlsClient.serverName(host.substring(wildcard.length())).getAsciiName();
        return new Der(DNS_NAME, (wildcard + name).getBytes(US_ASCII));
    }

    private static Der time(ZonedDateTime time) {
        boolean twoDigits = time.getYear() < FIRST_FOUR_DIGIT_YEAR;
        var format = DateTimeFormatter.ofPattern((twoDigits ? "uu" : "uuuu") + "MMddHHmmss'Z'", Locale.ROOT);
        return new Der(
                twoDigits ? Der.UTC_TIME : Der.GENERALIZED_TIME,
                format.format(time).getBytes(US_ASCII));
    }

    private static Der oid(String hex) {
        return new Der(Der.OID, HexFormat.of().parseHex(hex));
    }
}
