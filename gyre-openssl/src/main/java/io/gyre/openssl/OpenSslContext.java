package io.gyre.openssl;

import static java.util.Objects.requireNonNull;

import io.gyre.tls.internal.EngineProvider;
import io.gyre.tls.internal.EngineProvider.KeyAndChain;
import io.gyre.tls.internal.EngineProvider.KeyChooser;
import io.gyre.tls.internal.Handshaker;
import io.gyre.tls.internal.Policy;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** What the connections of one server or client share. Thread-safe. */
final class OpenSslContext implements EngineProvider.Context {
    /** A server or a client has no close, so the collector decides when its native objects are freed. */
    private static final Cleaner CLEANER = Cleaner.create();

    private final Policy policy;
    private final List<NativeIdentity> identities;
    private final KeyChooser chooser;
    private final @Nullable X509ExtendedTrustManager trust;
    private final List<NativeIdentity> defaults;
    private final SessionCache sessions = new SessionCache();
    private volatile SslCtx current;

    OpenSslContext(
            Policy policy, List<KeyAndChain> keys, KeyChooser chooser, @Nullable X509ExtendedTrustManager trust) {
        this.policy = policy;
        this.chooser = chooser;
        this.trust = trust;
        Aead.ensureLinked();
        identities = keys.stream().map(key -> new NativeIdentity(key, CLEANER)).toList();
        defaults = identitiesFor(null);
        current = new SslCtx(policy, defaults, trust, CLEANER);
        // One that libssl would refuse is found now, and not by the first client that asks for its name.
        Ssl trial = current.newSsl();
        try {
            identities.forEach(identity -> identity.addTo(trial.pointer(), C.SSL_use_cert_and_key));
        } finally {
            trial.free();
        }
    }

    @Override
    public Handshaker accept() {
        return new OpenSslHandshaker(new Negotiation(this, new Session(null, -1, null)));
    }

    @Override
    public Handshaker connect(String host, int port, @Nullable String serverName) {
        return new OpenSslHandshaker(new Negotiation(this, new Session(host, port, serverName)));
    }

    /** Call it off the loop, as it may have to replace the native context. */
    Ssl newSsl() {
        return (current.hasExpired(System.nanoTime()) ? renew(System.nanoTime()) : current).newSsl();
    }

    /** A new context has new keys for its tickets, so no key is in use, and no session lasts, beyond the lifetime. */
    synchronized SslCtx renew(long now) {
        if (current.hasExpired(now)) {
            current = new SslCtx(policy, defaults, trust, CLEANER);
        }
        return current;
    }

    Policy policy() {
        return policy;
    }

    SessionCache sessions() {
        return sessions;
    }

    X509ExtendedTrustManager trust() {
        return requireNonNull(trust);
    }

    /** The identities that every new {@link Ssl} has. */
    List<NativeIdentity> defaults() {
        return defaults;
    }

    /** The first candidate with each type of key. libssl then picks the type that the peer can use. */
    List<NativeIdentity> identitiesFor(@Nullable String serverName) {
        List<NativeIdentity> chosen = new ArrayList<>(2);
        for (int index : chooser.candidates(serverName)) {
            NativeIdentity candidate = identities.get(index);
            if (chosen.stream().noneMatch(earlier -> earlier.keyType().equals(candidate.keyType()))) {
                chosen.add(candidate);
            }
        }
        return chosen;
    }
}
