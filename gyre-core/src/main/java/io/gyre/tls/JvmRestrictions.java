package io.gyre.tls;

import java.security.Security;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the JVM's security settings that only the JDK's engine can enforce. Those on versions and cipher suites show in
 * its parameters, and the trust manager applies those on keys and hashes to certificates, so any engine follows them.
 * The JDK applies the rest inside its handshake, and adding another engine must not switch them off.
 */
final class JvmRestrictions {
    private static final String DISABLED = "jdk.tls.disabledAlgorithms";
    private static final String CURVES = "jdk.disabled.namedCurves";

    private static final List<String> SYSTEM_PROPERTIES = List.of(
            "jdk.tls.client.SignatureSchemes",
            "jdk.tls.server.SignatureSchemes",
            "jdk.tls.maxHandshakeMessageSize",
            "jdk.tls.maxCertificateChainLength",
            "jdk.tls.client.maxInboundCertificateChainLength",
            "jdk.tls.server.maxInboundCertificateChainLength");

    /** An entry about a group, a type of key or a hash that handshakes use, or about any signature scheme. */
    private static final Pattern RELEVANT = Pattern.compile(
            "(x25519|x448|xdh|secp(256|384|521)r1|ec|ecdsa|rsa|rsassa-pss|eddsa|ed25519|ed448|sha-?(256|384|512)(with\\w+)?"
                    + "|(ecdsa|dsa)_(sec|sha)\\w+|rsa_(pss|pkcs1)_\\w+)( .*)?",
            Pattern.CASE_INSENSITIVE);

    /** Of those, the ones that forbid only what the other engine never does. */
    private static final Pattern WEAK_SIGNATURE =
            Pattern.compile("(\\w+_(md5|sha1|sha224)|dsa_\\w+) usage HandshakeSignature", Pattern.CASE_INSENSITIVE);

    private static final Pattern SMALL_KEY =
            Pattern.compile("(EC|RSA|RSASSA-PSS) keySize < (\\d{1,5})", Pattern.CASE_INSENSITIVE);

    private JvmRestrictions() {}

    /** Throws an {@link UnsupportedOperationException} that names such a setting, if there is one. */
    static void requireNone() {
        for (String property : SYSTEM_PROPERTIES) {
            if (System.getProperty(property) != null) {
                throw new UnsupportedOperationException("it cannot honour the system property " + property);
            }
        }
        String disabled = String.valueOf(Security.getProperty(DISABLED));
        requireNoneIn(disabled.replace("include " + CURVES, String.valueOf(Security.getProperty(CURVES))));
    }

    static void requireNoneIn(String entries) {
        for (String written : entries.replace("\"", "").split(",", -1)) {
            String entry = written.strip().replaceAll("\\s+", " ");
            if (RELEVANT.matcher(entry).matches() && !isHarmless(entry)) {
                throw new UnsupportedOperationException("it cannot honour \"" + entry + "\" in " + DISABLED);
            }
        }
    }

    private static boolean isHarmless(String entry) {
        Matcher small = SMALL_KEY.matcher(entry);
        if (small.matches()) {
            return Integer.parseInt(small.group(2)) <= (small.group(1).equalsIgnoreCase("EC") ? 256 : 2048);
        }
        return WEAK_SIGNATURE.matcher(entry).matches();
    }
}
