package io.gyre.tls.internal;

import java.util.List;

/**
 * The settings that an engine other than the JDK's has to honour. All names are the JDK's standard ones.
 *
 * @param role which side this is, and what a server asks of its clients
 * @param versions some of "TLSv1.3" and "TLSv1.2"
 * @param cipherSuites the cipher suites of both versions
 * @param groups the groups for key exchange
 * @param alpn the application protocols, the most preferred first
 */
public record Policy(Role role, List<String> versions, Names cipherSuites, Names groups, List<String> alpn) {
    /** A side of the protocol. */
    public enum Role {
        CLIENT,
        SERVER,
        SERVER_REQUESTING_CERTIFICATE,
        SERVER_REQUIRING_CERTIFICATE
    }

    /**
     * A list of algorithms.
     *
     * @param names their standard names
     * @param chosen true if the user listed them, and false if they are merely what the JVM's security settings allow
     */
    public record Names(List<String> names, boolean chosen) {
        /** Returns all that the user chose, in that order, or else those of an engine's own that the JVM allows. */
        public List<String> select(List<String> supported) {
            if (!chosen) {
                return supported.stream().filter(names::contains).toList();
            }
            for (String name : names) {
                if (!supported.contains(name)) {
                    throw new UnsupportedOperationException("it does not support " + name);
                }
            }
            return names;
        }
    }
}
