package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.tls.internal.Policy.Role;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The keys and the trust that new connections use. Each change sets the engines up anew, with no sessions to resume, so
 * that nobody gets in on the strength of a certificate that was replaced. Thread-safe.
 */
final class Credentials {
    private final TlsEngine wanted;
    private final Settings settings;
    private final Role role;
    private volatile Engines engines;

    /** Null if the context is the user's own. */
    private @Nullable List<Identity> identities;

    private @Nullable Trust trust;

    /** A context, if there is one, stands in for the identities and the trust. */
    Credentials(
            Settings settings,
            Role role,
            @Nullable SSLContext context,
            List<Identity> identities,
            @Nullable Trust trust) {
        this.wanted = settings.chooseEngine();
        this.settings = settings;
        this.role = role;
        if (context != null) {
            engines = new Engines(wanted, settings, role, context);
        } else {
            this.identities = identities;
            this.trust = trust;
            engines = new Engines(wanted, settings, role, identities, trust);
        }
    }

    Engines engines() {
        return engines;
    }

    synchronized void replace(SSLContext replacement) {
        engines = new Engines(wanted, settings, role, replacement);
        identities = null;
        trust = null;
    }

    synchronized void replace(List<Identity> replacement) {
        var _ = ownIdentities();
        engines = new Engines(wanted, settings, role, replacement, trust);
        identities = replacement;
    }

    synchronized void replace(Trust replacement) {
        engines = new Engines(wanted, settings, role, ownIdentities(), requireNonNull(replacement, "trust"));
        trust = replacement;
    }

    private List<Identity> ownIdentities() {
        if (identities == null) {
            throw new IllegalStateException("the SSLContext in use holds the keys and the trust; rotate it whole");
        }
        return identities;
    }
}
