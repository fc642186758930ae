package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import io.gyre.tls.internal.Policy.Role;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.StandardConstants;
import org.jspecify.annotations.Nullable;

/**
 * What servers and clients set alike. No versions means those of the supported ones that the context enables, and no
 * engine means {@link TlsEngine#auto()}.
 */
record Settings(
        List<String> versions,
        List<String> alpn,
        Duration handshakeTimeout,
        Consumer<SSLParameters> custom,
        @Nullable TlsEngine engine) {
    private static final int MAX_ALPN_BYTES = 255;

    /** The JDK compares a resumed session's name with the one that is asked for only if a matcher has accepted it. */
    static final SNIMatcher ANY_NAME = new SNIMatcher(StandardConstants.SNI_HOST_NAME) {
        @Override
        public boolean matches(SNIServerName name) {
            return true;
        }
    };

    static final Settings DEFAULT = new Settings(List.of(), List.of(), Duration.ofSeconds(10), _ -> {}, null);
    static final List<String> SUPPORTED = List.of("TLSv1.3", "TLSv1.2");

    Settings withVersions(String... names) {
        List<String> wanted = List.of(names);
        if (wanted.isEmpty() || !SUPPORTED.containsAll(wanted)) {
            throw new IllegalArgumentException("the versions must be some of " + SUPPORTED + ", not " + wanted);
        }
        return new Settings(wanted, alpn, handshakeTimeout, custom, engine);
    }

    Settings withAlpn(List<String> protocols) {
        for (String protocol : protocols) {
            if (protocol.isEmpty()
                    || protocol.length() > MAX_ALPN_BYTES
                    || protocol.chars().anyMatch(c -> c > 0xFF)) {
                throw new IllegalArgumentException(
                        "an ALPN name is 1 to " + MAX_ALPN_BYTES + " Latin-1 characters, not \"" + protocol + "\"");
            }
        }
        return new Settings(versions, List.copyOf(protocols), handshakeTimeout, custom, engine);
    }

    Settings withHandshakeTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("handshakeTimeout must be positive, not " + timeout);
        }
        return new Settings(versions, alpn, timeout, custom, engine);
    }

    Settings withCustom(Consumer<SSLParameters> more) {
        return new Settings(versions, alpn, handshakeTimeout, custom.andThen(requireNonNull(more, "change")), engine);
    }

    Settings withEngine(TlsEngine choice) {
        return new Settings(versions, alpn, handshakeTimeout, custom, requireNonNull(choice, "engine"));
    }

    /** The default is looked for this late so that a program which names the JDK's engine never loads libssl. */
    TlsEngine chooseEngine() {
        return engine != null ? engine : TlsEngine.auto();
    }

    boolean isCustomised() {
        return custom != DEFAULT.custom;
    }

    /**
     * Returns the parameters for an engine whose mode is set, without the user's changes.
     *
     * @param name what a client asks for through SNI
     */
    SSLParameters usualParameters(SSLEngine jdk, Role role, @Nullable SNIHostName name) {
        SSLParameters parameters = jdk.getSSLParameters();
        parameters.setProtocols(
                versions.isEmpty()
                        ? Arrays.stream(parameters.getProtocols())
                                .filter(SUPPORTED::contains)
                                .toArray(String[]::new)
                        : versions.toArray(String[]::new));
        if (!alpn.isEmpty()) {
            parameters.setApplicationProtocols(alpn.toArray(String[]::new));
        }
        if (role == Role.CLIENT) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            // Left to itself, the JDK sends no name that lacks a dot.
            parameters.setServerNames(name == null ? List.of() : List.of(name));
        } else if (parameters.getSNIMatchers() == null
                || parameters.getSNIMatchers().isEmpty()) {
            parameters.setSNIMatchers(List.of(ANY_NAME));
        }
        if (role == Role.SERVER_REQUIRING_CERTIFICATE) {
            parameters.setNeedClientAuth(true);
        } else if (role == Role.SERVER_REQUESTING_CERTIFICATE) {
            parameters.setWantClientAuth(true);
        }
        return parameters;
    }
}
