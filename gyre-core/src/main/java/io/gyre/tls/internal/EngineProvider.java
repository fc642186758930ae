package io.gyre.tls.internal;

import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * An engine in a module of its own, which {@link java.util.ServiceLoader} finds. Any thread may use it. Whatever it
 * cannot do, it refuses with an {@link UnsupportedOperationException} that gives the cause in one line.
 */
public interface EngineProvider {
    /** A private key and its chain, which starts with the key's own certificate. */
    record KeyAndChain(PrivateKey key, List<X509Certificate> chain) {
        /** Leaves out the key. */
        @Override
        public String toString() {
            return chain.getFirst().getSubjectX500Principal().toString();
        }
    }

    /** Decides which identities may answer for a server name. */
    interface KeyChooser {
        /** Returns their indexes, the most preferred first. For no name, these are the defaults. */
        List<Integer> candidates(@Nullable String serverName);
    }

    /** What the connections of one server or client share, such as sessions to resume. Any thread may use it. */
    interface Context {
        /** Starts a server's connection. It holds nothing that needs disposal before its first step. */
        Handshaker accept();

        /**
         * Starts a client's connection, likewise.
         *
         * @param host the name or address that the server's certificate must have
         * @param serverName what to send through SNI
         */
        Handshaker connect(String host, int port, @Nullable String serverName);
    }

    /** The name that users choose it by. */
    String name();

    /** Refuses if {@link #probe} would make the JVM print a warning. */
    void requireQuietAccess();

    /** Loads what the engine needs, and returns a description of it, such as a version. */
    String probe();

    /**
     * Sets up a server or a client.
     *
     * @param trust judges the peer's certificates; null for a server that asks for none
     */
    Context newContext(
            Policy policy, List<KeyAndChain> identities, KeyChooser chooser, @Nullable X509ExtendedTrustManager trust);
}
