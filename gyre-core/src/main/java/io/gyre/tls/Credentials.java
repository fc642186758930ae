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

    private Credentials(
            TlsEngine wanted,
            Settings settings,
            Role role,
            Engines engines,
            @Nullable List<Identity> identities,
            @Nullable Trust trust) {
        this.wanted = wanted;
        this.settings = settings;
        this.role = role;
        this.engines = engines;
        this.identities = identities;
        this.trust = trust;
    }

    static Credentials of(Settings settings, Role role, List<Identity> identities, @Nullable Trust trust) {
        TlsEngine wanted = settings.chooseEngine();
        var engines = new Engines(wanted, settings, role, identities, trust);
        return new Credentials(wanted, settings, role, engines, identities, trust);
    }

    /** The user's context stands in for the identities and the trust. */
    static Credentials ofContext(Settings settings, Role role, SSLContext context) {
        TlsEngine wanted = settings.chooseEngine();
        return new Credentials(wanted, settings, role, new Engines(wanted, settings, role, context), null, null);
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
