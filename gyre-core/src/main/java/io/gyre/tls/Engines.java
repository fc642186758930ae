package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.tls.internal.EngineProvider;
import io.gyre.tls.internal.EngineProvider.KeyAndChain;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Loops;
import io.gyre.tls.internal.Policy;
import io.gyre.tls.internal.Policy.Role;
import java.security.GeneralSecurityException;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * Starts the handshakes of a server or a client, with one set of keys and trust, and picks the engine for each. The
 * JDK's is always set up: it checks the settings, and it takes the connections that the other cannot. Immutable.
 */
final class Engines {
    /** An engine other than the JDK's, and the policy that it was set up with. */
    private record Provided(EngineProvider.Context context, Policy policy) {}

    private final Settings settings;
    private final Role role;
    private final SSLContext jdk;

    /**
     * A server keeps the sessions of clients that name no server apart, because the JDK would let such a client resume
     * a session that was made for a name. A context of the user's cannot be copied, and serves as both.
     */
    private final SSLContext jdkWithoutServerName;

    private final boolean stepsMayWait;
    private final TlsEngine inUse;
    private final @Nullable Provided provided;

    /** With the keys and the trust of a user's context. */
    Engines(TlsEngine wanted, Settings settings, Role role, SSLContext context) {
        this.settings = settings;
        this.role = role;
        jdk = requireNonNull(context, "context");
        jdkWithoutServerName = context;
        var _ = configure(jdk.createSSLEngine(), null);
        stepsMayWait = true;
        provided = null;
        inUse = wanted.provider() == null
                ? wanted
                : wanted.fallBack(new UnsupportedOperationException("an SSLContext keeps its keys to itself"));
    }

    Engines(TlsEngine wanted, Settings settings, Role role, List<Identity> identities, @Nullable Trust trust) {
        this.settings = settings;
        this.role = role;
        var keys = new IdentityKeyManager(identities);
        // An empty array trusts nobody, where null would trust every public authority.
        TrustManager[] trusted = trust == null
                ? new TrustManager[0]
                : trust.managers(role == Role.CLIENT ? Purpose.SERVERS : Purpose.CLIENTS);
        jdk = newContext(keys, trusted);
        jdkWithoutServerName = newContext(keys, trusted);
        Parameters parameters = configure(jdk.createSSLEngine(), null);
        // A key that has no encoding lives in a device or a service, which does the signing.
        stepsMayWait = (trust != null && verifyingMayFetch())
                || parameters.hasUsersMatchers()
                || identities.stream().anyMatch(identity -> identity.key().getFormat() == null);

        EngineProvider provider = wanted.provider();
        TlsEngine picked = wanted;
        Provided other = null;
        try {
            if (provider != null) {
                JvmRestrictions.requireNone();
                Policy policy = parameters.toPolicy(role);
                List<KeyAndChain> exported = identities.stream()
                        .map(identity -> new KeyAndChain(identity.key(), identity.chain()))
                        .toList();
                other = new Provided(provider.newContext(policy, exported, keys::candidates, only(trusted)), policy);
            }
        } catch (UnsupportedOperationException e) {
            picked = wanted.fallBack(e);
        }
        inUse = picked;
        provided = other;
    }

    /** Whether the JVM's trust manager was told to ask the network for revocations or for missing issuers. */
    private static boolean verifyingMayFetch() {
        return Boolean.getBoolean("com.sun.net.ssl.checkRevocation")
                || Boolean.getBoolean("com.sun.security.enableAIAcaIssuers");
    }

    private static SSLContext newContext(KeyManager keys, TrustManager[] trusted) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(new KeyManager[] {keys}, trusted, new PerThreadRandom());
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot set up TLS: " + e.getMessage(), e);
        }
    }

    private static @Nullable X509ExtendedTrustManager only(TrustManager[] trusted) {
        if (trusted.length == 0) {
            return null;
        } else if (trusted[0] instanceof X509ExtendedTrustManager manager) {
            return manager;
        }
        throw new UnsupportedOperationException("this JVM's trust manager cannot check host names for it");
    }

    TlsEngine inUse() {
        return inUse;
    }

    boolean stepsMayWait() {
        return stepsMayWait;
    }

    /** Prepares a server's handshake. A connection that waits to be admitted keeps its parameters, but no engine. */
    BiFunction<ClientHello, EventLoop, Handshaker> accept() {
        // The user's changes are made now, where the callback can know its connection and its caller hears of a
        // mistake.
        Parameters parameters = settings.isCustomised() ? configure(jdk.createSSLEngine(), null) : null;
        Provided other = provided != null && (parameters == null || mayFollow(parameters)) ? provided : null;
        SSLParameters changed = parameters == null ? null : parameters.changed;
        return (hello, loop) -> {
            if (other != null && mayServe(loop)) {
                return other.context.accept();
            }
            SSLEngine engine = (hello.namesServer() ? jdk : jdkWithoutServerName).createSSLEngine();
            engine.setUseClientMode(false);
            engine.setSSLParameters(changed != null ? changed : settings.usualParameters(engine, role, null));
            return new JdkHandshaker(engine);
        };
    }

    /** Prepares a client's handshake, for the loop that the connection turns out to have. */
    Function<EventLoop, Handshaker> connect(String host, int port, @Nullable SNIHostName name) {
        String peer = name == null ? host : name.getAsciiName();
        // The user's changes are made now, and not on the loop.
        SSLEngine customised = settings.isCustomised() ? jdk.createSSLEngine(peer, port) : null;
        Parameters parameters = customised == null ? null : configure(customised, name);
        Provided other = provided != null && (parameters == null || mayFollow(parameters)) ? provided : null;
        return loop -> {
            if (other != null && mayServe(loop)) {
                return other.context.connect(peer, port, name == null ? null : peer);
            }
            SSLEngine engine = customised;
            if (engine == null) {
                engine = jdk.createSSLEngine(peer, port);
                var _ = configure(engine, name);
            }
            return new JdkHandshaker(engine);
        };
    }

    private boolean mayServe(EventLoop loop) {
        if (Loops.isSimulated(loop)) {
            var _ = inUse.fallBack(new UnsupportedOperationException("a simulation runs only the JDK's"));
            return false;
        }
        return true;
    }

    /** The user's changes are made for each connection, and need not be the same each time. */
    private boolean mayFollow(Parameters parameters) {
        try {
            if (!parameters.toPolicy(role).equals(requireNonNull(provided).policy)) {
                throw new UnsupportedOperationException("the parameters differ from one connection to the next");
            }
            return true;
        } catch (UnsupportedOperationException e) {
            var _ = inUse.fallBack(e);
            return false;
        }
    }

    /** A connection's parameters, before and after the user's changes. */
    private record Parameters(SSLParameters usual, SSLParameters changed) {
        boolean hasUsersMatchers() {
            Collection<SNIMatcher> matchers = changed.getSNIMatchers();
            return matchers != null && !matchers.stream().allMatch(Settings.ANY_NAME::equals);
        }

        Policy toPolicy(Role role) {
            return Policies.of(role, usual, changed);
        }
    }

    /** Sets up one of the JDK's engines. The user's changes come last, so that they can undo any default. */
    private Parameters configure(SSLEngine engine, @Nullable SNIHostName name) {
        engine.setUseClientMode(role == Role.CLIENT);
        SSLParameters changed = settings.usualParameters(engine, role, name);
        SSLParameters usual = settings.isCustomised() ? settings.usualParameters(engine, role, name) : changed;
        settings.custom().accept(changed);
        engine.setSSLParameters(changed);
        return new Parameters(usual, changed);
    }
}
