package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.security.GeneralSecurityException;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The context that new connections use. Each change makes a new one, with no sessions to resume, so that nobody gets in
 * on the strength of a certificate that was replaced. Thread-safe.
 */
final class Credentials {
    private volatile SSLContext context;

    /** Null if the context is the user's own. */
    private @Nullable List<Identity> identities;

    private @Nullable Trust trust;

    Credentials(SSLContext context) {
        this.context = requireNonNull(context, "context");
    }

    Credentials(List<Identity> identities, @Nullable Trust trust) {
        this.identities = identities;
        this.trust = trust;
        context = newContext(identities, trust);
    }

    SSLContext context() {
        return context;
    }

    synchronized void replace(SSLContext replacement) {
        context = requireNonNull(replacement, "context");
        identities = null;
        trust = null;
    }

    synchronized void replace(List<Identity> replacement) {
        var _ = ownIdentities();
        context = newContext(replacement, trust);
        identities = replacement;
    }

    synchronized void replace(Trust replacement) {
        context = newContext(ownIdentities(), requireNonNull(replacement, "trust"));
        trust = replacement;
    }

    private List<Identity> ownIdentities() {
        if (identities == null) {
            throw new IllegalStateException("the SSLContext in use holds the keys and the trust; rotate it whole");
        }
        return identities;
    }

    private static SSLContext newContext(List<Identity> identities, @Nullable Trust trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            // An empty array trusts nobody, where null would trust every public authority.
            TrustManager[] trusted = trust == null ? new TrustManager[0] : trust.managers();
            context.init(new KeyManager[] {new Keys(identities)}, trusted, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot set up TLS: " + e.getMessage(), e);
        }
    }
}
