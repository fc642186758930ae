package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.internal.Policy.Role;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of TLS, for any number of connections. It verifies each server's chain and host name. Any thread
 * may use it, unless a method says otherwise. A rotation applies to new connections, and leaves open ones alone.
 */
public final class TlsClient {
    private final Credentials credentials;
    private final Settings settings;

    private TlsClient(Credentials credentials, Settings settings) {
        this.credentials = credentials;
        this.settings = settings;
    }

    /** {@return a client with the default settings that trusts these authorities, such as {@link Trust#system()}} */
    public static TlsClient of(Trust servers) {
        return builder(servers).build();
    }

    /** {@return a builder for a client that trusts these authorities} */
    public static Builder builder(Trust servers) {
        return new Builder(null, requireNonNull(servers, "servers"));
    }

    /** {@return a builder for a client whose keys and trust are those of a context} Host names are still verified. */
    public static Builder builder(SSLContext context) {
        return new Builder(requireNonNull(context, "context"), null);
    }

    /**
     * {@return a stage for one connection}
     *
     * @param host the name or IP address that the server's certificate must have; a name is also sent through SNI
     * @param port with the host, finds an earlier session to resume
     * @throws IllegalArgumentException if the host is neither a valid name nor an address
     */
    public ByteFilter newStage(String host, int port) {
        return stage(host, port);
    }

    /**
     * Starts TLS on a live channel, with a stage as from {@link #newStage}. If the peer has sent bytes that are still
     * unread, the channel closes instead. On the loop only, while handling the server's go-ahead.
     *
     * @return the handshake
     */
    public LoopFuture<TlsSession> startTls(Channel<?> channel, String host, int port) {
        return stage(host, port).start(channel);
    }

    /** Replaces the client certificate. */
    public void rotate(Identity identity) {
        credentials.replace(List.of(identity));
    }

    /** Replaces the authorities. */
    public void rotate(Trust servers) {
        credentials.replace(servers);
    }

    /** Replaces the keys and the trust with a context's. From then on only a whole context can be rotated in. */
    public void rotate(SSLContext context) {
        credentials.replace(context);
    }

    /** {@return the engine of new connections, which says why if it is not the one that was preferred} */
    public TlsEngine engine() {
        return credentials.engines().inUse();
    }

    private TlsStage stage(String host, int port) {
        SNIHostName name = isAddress(host) ? null : serverName(host);
        Engines engines = credentials.engines();
        return new TlsStage(new Endpoint.Client(
                engines.connect(host, port, name), settings.handshakeTimeout(), engines.stepsMayWait()));
    }

    static boolean isAddress(String host) {
        try {
            var _ = InetAddress.ofLiteral(host);
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    static SNIHostName serverName(String host) {
        try {
            return new SNIHostName(host.endsWith(".") ? host.substring(0, host.length() - 1) : host);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "no certificate can name the host \"" + host + "\": " + e.getMessage(), e);
        }
    }

    /** Sets up a client. It is for one thread at a time. */
    public static final class Builder {
        private final @Nullable SSLContext context;
        private final @Nullable Trust trust;
        private List<Identity> identities = List.of();
        private Settings settings = Settings.DEFAULT;

        private Builder(@Nullable SSLContext context, @Nullable Trust trust) {
            this.context = context;
            this.trust = trust;
        }

        /** Sets the certificate to show to a server that asks for one. */
        public Builder identity(Identity identity) {
            if (context != null) {
                throw new IllegalStateException("an SSLContext has its own keys");
            }
            identities = List.of(identity);
            return this;
        }

        /** Allows only these of "TLSv1.3" and "TLSv1.2". By default both are allowed. */
        public Builder versions(String... versions) {
            settings = settings.withVersions(versions);
            return this;
        }

        /** Sets the application protocols to offer, the most preferred first. */
        public Builder alpn(List<String> protocols) {
            settings = settings.withAlpn(protocols);
            return this;
        }

        /**
         * Sets how long a handshake may wait for the server in all. A key manager or trust manager that waits is
         * allowed as long again. It is 10 s by default.
         */
        public Builder handshakeTimeout(Duration timeout) {
            settings = settings.withHandshakeTimeout(timeout);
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

        /** {@return the client} A setting that the engine refuses throws here, not at the first connection. */
        public TlsClient build() {
            Credentials credentials = context != null
                    ? Credentials.ofContext(settings, Role.CLIENT, context)
                    : Credentials.of(settings, Role.CLIENT, identities, trust);
            return new TlsClient(credentials, settings);
        }
    }
}
