package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.internal.Policy.Role;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The server's side of TLS, for any number of connections. Any thread may use it, unless a method says otherwise. A
 * rotation applies to new connections, which cannot resume earlier sessions, and leaves open ones alone.
 */
public final class TlsServer {
    private final Credentials credentials;
    private final Settings settings;
    private final Role role;
    private final HandshakeLimit limit;

    private TlsServer(Credentials credentials, Settings settings, Role role, HandshakeLimit limit) {
        this.limit = limit;
        this.credentials = credentials;
        this.settings = settings;
        this.role = role;
    }

    /** {@return a server with one identity and the default settings} */
    public static TlsServer of(Identity identity) {
        return builder(identity).build();
    }

    /** {@return a builder for a server with one identity} */
    public static Builder builder(Identity identity) {
        return builder(List.of(identity));
    }

    /**
     * {@return a builder for a server with several identities} A client gets one whose certificate has the host name it
     * asked for, or else a wildcard for it, or else the first. Among those for one name, its type of key decides.
     */
    public static Builder builder(List<Identity> identities) {
        return new Builder(null, atLeastOne(identities));
    }

    /** {@return a builder for a server whose keys and trust are those of a context} */
    public static Builder builder(SSLContext context) {
        return new Builder(requireNonNull(context, "context"), List.of());
    }

    /** {@return a stage for one connection} */
    public ByteFilter newStage() {
        return stage();
    }

    /**
     * Starts TLS on a live channel. Earlier writes, such as the go-ahead, leave as plaintext. If the peer has sent
     * bytes that are still unread, the channel closes instead. On the loop only, while handling the request to start.
     *
     * @return the handshake
     */
    public LoopFuture<TlsSession> startTls(Channel<?> channel) {
        return stage().start(channel);
    }

    /** Replaces all the identities with one. */
    public void rotate(Identity identity) {
        rotate(List.of(identity));
    }

    /** Replaces all the identities. */
    public void rotate(List<Identity> identities) {
        credentials.replace(atLeastOne(identities));
    }

    /** Replaces the authorities for client certificates, which the server must have been built to ask for. */
    public void rotate(Trust clients) {
        if (role == Role.SERVER) {
            throw new IllegalStateException("this server does not ask for client certificates");
        }
        credentials.replace(clients);
    }

    /** Replaces the keys and the trust with a context's. From then on only a whole context can be rotated in. */
    public void rotate(SSLContext context) {
        credentials.replace(context);
    }

    /** {@return the engine of new connections, which says why if it is not the one that was preferred} */
    public TlsEngine engine() {
        return credentials.engines().inUse();
    }

    private TlsStage stage() {
        Engines engines = credentials.engines();
        return new TlsStage(
                new Endpoint.Server(engines.accept(), limit, settings.handshakeTimeout(), engines.stepsMayWait()));
    }

    private static List<Identity> atLeastOne(List<Identity> identities) {
        if (identities.isEmpty()) {
            throw new IllegalArgumentException("a TLS server needs at least one identity");
        }
        return List.copyOf(identities);
    }

    /** Sets up a server. It is for one thread at a time. */
    public static final class Builder {
        private final @Nullable SSLContext context;
        private final List<Identity> identities;
        private @Nullable Trust trust;
        private Role role = Role.SERVER;
        private Settings settings = Settings.DEFAULT;
        private int maxHandshakes = HandshakeLimit.defaultMax();

        private Builder(@Nullable SSLContext context, List<Identity> identities) {
            this.context = context;
            this.identities = identities;
        }

        /** Admits only clients that show a certificate from these authorities. */
        public Builder requireClientCertificate(Trust clients) {
            return ask(Role.SERVER_REQUIRING_CERTIFICATE, clients);
        }

        /** Admits clients that show a certificate from these authorities, and those that show none. */
        public Builder requestClientCertificate(Trust clients) {
            return ask(Role.SERVER_REQUESTING_CERTIFICATE, clients);
        }

        private Builder ask(Role how, Trust clients) {
            if (context != null) {
                throw new IllegalStateException("an SSLContext has its own trust; to ask for client certificates, use"
                        + " parameters(p -> p.setNeedClientAuth(true))");
            }
            trust = requireNonNull(clients, "clients");
            role = how;
            return this;
        }

        /** Allows only these of "TLSv1.3" and "TLSv1.2". By default both are allowed. */
        public Builder versions(String... versions) {
            settings = settings.withVersions(versions);
            return this;
        }

        /** Sets the application protocols, the most preferred first. A client that offers only others is refused. */
        public Builder alpn(List<String> protocols) {
            settings = settings.withAlpn(protocols);
            return this;
        }

        /**
         * Sets how long a handshake may wait for the client in all. The time that this side takes, at work or waiting
         * its turn, does not count, but a key manager or trust manager that waits is allowed as long again. It is 10 s
         * by default.
         */
        public Builder handshakeTimeout(Duration timeout) {
            settings = settings.withHandshakeTimeout(timeout);
            return this;
        }

        /**
         * Sets how many handshakes may be under way in a group, shared evenly among its loops. The rest wait, and cost
         * only their hello. While some wait, a client that has held up its handshake for 2 s loses its connection. The
         * default is one for each 128 KiB of the JVM's maximum heap, from 64 to 16,384.
         */
        public Builder maxHandshakes(int handshakes) {
            if (handshakes < 1) {
                throw new IllegalArgumentException("maxHandshakes must be positive, not " + handshakes);
            }
            maxHandshakes = handshakes;
            return this;
        }

        /** Sets the engine. It is {@link TlsEngine#auto()} by default. */
        public Builder engine(TlsEngine choice) {
            settings = settings.withEngine(choice);
            return this;
        }

        /** Changes each connection's parameters, such as its cipher suites, after every other setting is applied. */
        public Builder parameters(Consumer<SSLParameters> change) {
            settings = settings.withCustom(change);
            return this;
        }

        /** {@return the server} A setting that the engine refuses throws here, not at the first connection. */
        public TlsServer build() {
            Credentials credentials = context != null
                    ? Credentials.ofContext(settings, role, context)
                    : Credentials.of(settings, role, identities, trust);
            return new TlsServer(credentials, settings, role, new HandshakeLimit(maxHandshakes));
        }
    }
}
