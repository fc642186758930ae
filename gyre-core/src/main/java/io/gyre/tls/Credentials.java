package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The contexts that new connections use. Each change makes new ones, with no sessions to resume, so that nobody gets in
 * on the strength of a certificate that was replaced. Thread-safe.
 */
final class Credentials {
    /**
     * A server keeps the sessions of clients that name no server apart, because the JDK would let such a client resume a
     * session that was made for a name. A context of the user's cannot be copied, and serves as both.
     */
    record Contexts(SSLContext main, SSLContext withoutServerName) {}

    private final Purpose peers;
    private volatile Contexts contexts;

    /** Null if the context is the user's own. */
    private @Nullable List<Identity> identities;

    private @Nullable Trust trust;

    Credentials(SSLContext context, Purpose peers) {
        this.peers = peers;
        contexts = new Contexts(requireNonNull(context, "context"), context);
    }

    Credentials(List<Identity> identities, @Nullable Trust trust, Purpose peers) {
        this.peers = peers;
        this.identities = identities;
        this.trust = trust;
        contexts = newContexts(identities, trust);
    }

    Contexts contexts() {
        return contexts;
    }

    synchronized void replace(SSLContext replacement) {
        contexts = new Contexts(requireNonNull(replacement, "context"), replacement);
        identities = null;
        trust = null;
    }

    synchronized void replace(List<Identity> replacement) {
        var _ = ownIdentities();
        contexts = newContexts(replacement, trust);
        identities = replacement;
    }

    synchronized void replace(Trust replacement) {
        contexts = newContexts(ownIdentities(), requireNonNull(replacement, "trust"));
        trust = replacement;
    }

    private List<Identity> ownIdentities() {
        if (identities == null) {
            throw new IllegalStateException("the SSLContext in use holds the keys and the trust; rotate it whole");
        }
        return identities;
    }

    private Contexts newContexts(List<Identity> identities, @Nullable Trust trust) {
        var keys = new IdentityKeyManager(identities);
        return new Contexts(newContext(keys, trust), newContext(keys, trust));
    }

    private SSLContext newContext(KeyManager keys, @Nullable Trust trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            // An empty array trusts nobody, where null would trust every public authority.
            TrustManager[] trusted = trust == null ? new TrustManager[0] : trust.managers(peers);
            context.init(new KeyManager[] {keys}, trusted, new PerThreadRandom());
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot set up TLS: " + e.getMessage(), e);
        }
    }
}
