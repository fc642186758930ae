package io.gyre.tls;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toUnmodifiableSet;

import java.io.IOException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the host names that a certificate is for, by the rules that the JDK's client checks them with. */
final class HostNames {
    private static final Integer DNS_NAME = 2;
    private static final String COMMON_NAME = "2.5.4.3";
    private static final Pattern HOST = Pattern.compile("[a-z0-9*._-]+");

    private HostNames() {}

    /**
     * Returns, in lower case, the DNS names among the alternative names, or else the common name if that is a host's.
     */
    static Set<String> of(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
        Set<String> names = alternatives == null
                ? Set.of()
                : alternatives.stream()
                        .filter(name -> DNS_NAME.equals(name.getFirst()))
                        .map(name -> name.get(1).toString().toLowerCase(Locale.ROOT))
                        .collect(toUnmodifiableSet());
        if (!names.isEmpty()) {
            return names;
        }
        String common = commonName(certificate).toLowerCase(Locale.ROOT);
        return HOST.matcher(common).matches() ? Set.of(common) : Set.of();
    }

    /** Of several, the last is the most specific. Without any, the result is empty. */
    private static String commonName(X509Certificate certificate) throws CertificateParsingException {
        String last = "";
        try {
            for (Der part :
                    Der.read(certificate.getSubjectX500Principal().getEncoded()).children()) {
                for (Der attribute : part.children()) {
                    if (attribute.child(0).asOid().equals(COMMON_NAME)) {
                        Der text = attribute.child(1);
                        last = new String(text.content(), text.tag() == Der.BMP_STRING ? UTF_16BE : UTF_8);
                    }
                }
            }
        } catch (IOException e) {
            throw new CertificateParsingException("cannot read the certificate's subject: " + e.getMessage(), e);
        }
        return last;
    }
}
