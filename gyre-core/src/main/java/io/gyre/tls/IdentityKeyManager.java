package io.gyre.tls;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Picks an identity by the name that the client asked for, then by the type of key. An alias is an index. */
final class IdentityKeyManager extends X509ExtendedKeyManager {
    private final List<Identity> identities;
    private final Map<String, List<Integer>> byName = new HashMap<>();

    /** The first identity, and others for the same names, which can differ in their type of key. */
    private final List<Integer> defaults = new ArrayList<>();

    IdentityKeyManager(List<Identity> identities) {
        this.identities = identities;
        for (int index = 0; index < identities.size(); index++) {
            var names = identities.get(index).names();
            for (String name : names) {
                byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(index);
            }
            if (names.equals(identities.getFirst().names())) {
                defaults.add(index);
            }
        }
    }

    static @Nullable String requestedName(@Nullable SSLSession session) {
        if (session instanceof ExtendedSSLSession extended) {
            for (SNIServerName name : extended.getRequestedServerNames()) {
                if (name instanceof SNIHostName host) {
                    return host.getAsciiName().toLowerCase(Locale.ROOT);
                }
            }
        }
        return null;
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers, SSLEngine engine) {
        SSLSession session = engine.getHandshakeSession();
        return keyType.equals("EdDSA") && lacksEdDsa(session)
                ? null
                : first(candidates(requestedName(session)), List.of(keyType));
    }

    /** TLS 1.2 has EdDSA share ECDSA's cipher suites, and the JDK asks for such a key before it checks the client. */
    private static boolean lacksEdDsa(@Nullable SSLSession session) {
        return session instanceof ExtendedSSLSession extended
                && extended.getProtocol().equals("TLSv1.2")
                && Arrays.stream(extended.getPeerSupportedSignatureAlgorithms())
                        .noneMatch(name -> name.startsWith("Ed"));
    }

    @Override
    public @Nullable String chooseEngineClientAlias(
            String[] keyTypes, Principal @Nullable [] issuers, SSLEngine engine) {
        return first(defaults, Arrays.asList(keyTypes));
    }

    /** The indexes of the identities that may answer for a name, the most preferred first. */
    List<Integer> candidates(@Nullable String name) {
        if (name == null) {
            return defaults;
        }
        int dot = name.indexOf('.');
        return byName.getOrDefault(name, dot < 0 ? defaults : byName.getOrDefault("*" + name.substring(dot), defaults));
    }

    private @Nullable String first(List<Integer> candidates, List<String> keyTypes) {
        for (int index : candidates) {
            if (keyTypes.contains(identities.get(index).keyType())) {
                return Integer.toString(index);
            }
        }
        return null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return identities.get(Integer.parseInt(alias)).chain().toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return identities.get(Integer.parseInt(alias)).key();
    }

    // The rest is asked only by sockets, and the context that holds these keys makes only engines.

    @Override
    public String @Nullable [] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }
}
