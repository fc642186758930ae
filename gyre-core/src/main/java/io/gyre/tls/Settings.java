package io.gyre.tls;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/** What servers and clients set alike. No versions means those of the supported ones that the context enables. */
record Settings(List<String> versions, List<String> alpn, Duration handshakeTimeout, Consumer<SSLParameters> custom) {
    static final Settings DEFAULT = new Settings(List.of(), List.of(), Duration.ofSeconds(10), _ -> {});

    private static final List<String> SUPPORTED = List.of("TLSv1.3", "TLSv1.2");
    private static final int MAX_ALPN_BYTES = 255;

    Settings withVersions(String... names) {
        List<String> wanted = List.of(names);
        if (wanted.isEmpty() || !SUPPORTED.containsAll(wanted)) {
            throw new IllegalArgumentException("the versions must be some of " + SUPPORTED + ", not " + wanted);
        }
        return new Settings(wanted, alpn, handshakeTimeout, custom);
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
        return new Settings(versions, List.copyOf(protocols), handshakeTimeout, custom);
    }

    Settings withHandshakeTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("handshakeTimeout must be positive, not " + timeout);
        }
        return new Settings(versions, alpn, timeout, custom);
    }

    Settings withCustom(Consumer<SSLParameters> more) {
        return new Settings(versions, alpn, handshakeTimeout, custom.andThen(requireNonNull(more, "change")));
    }

    /** Sets up an engine whose mode is set. The user's changes come last, so that they can undo any default. */
    void configure(SSLEngine engine, Consumer<SSLParameters> ofThisSide) {
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setProtocols(
                versions.isEmpty()
                        ? Arrays.stream(parameters.getProtocols())
                                .filter(SUPPORTED::contains)
                                .toArray(String[]::new)
                        : versions.toArray(String[]::new));
        if (!alpn.isEmpty()) {
            parameters.setApplicationProtocols(alpn.toArray(String[]::new));
        }
        ofThisSide.accept(parameters);
        custom.accept(parameters);
        engine.setSSLParameters(parameters);
    }
}
