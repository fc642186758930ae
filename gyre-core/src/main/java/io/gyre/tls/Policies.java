package io.gyre.tls;

import io.gyre.tls.internal.Policy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Puts the JDK's {@link SSLParameters}, which users can change at will, in terms that another engine can follow. */
final class Policies {
    private record Property(String name, Function<SSLParameters, @Nullable Object> getter) {}

    /** Those that a {@link Policy} has no place for. */
    private static final List<Property> FIXED = List.of(
            new Property("algorithmConstraints", SSLParameters::getAlgorithmConstraints),
            new Property("endpointIdentificationAlgorithm", SSLParameters::getEndpointIdentificationAlgorithm),
            new Property("maximumPacketSize", SSLParameters::getMaximumPacketSize),
            new Property("needClientAuth", SSLParameters::getNeedClientAuth),
            new Property("wantClientAuth", SSLParameters::getWantClientAuth),
            new Property("serverNames", SSLParameters::getServerNames),
            new Property("signatureSchemes", SSLParameters::getSignatureSchemes),
            new Property("SNIMatchers", Policies::matchers),
            new Property("useCipherSuitesOrder", SSLParameters::getUseCipherSuitesOrder));

    private Policies() {}

    /**
     * Returns the policy for the parameters as the user has left them.
     *
     * @param usual the same before the user's changes
     * @throws UnsupportedOperationException if a change cannot be expressed
     */
    static Policy of(Policy.Role role, SSLParameters usual, SSLParameters changed) {
        for (Property property : FIXED) {
            if (!Objects.deepEquals(property.getter.apply(usual), property.getter.apply(changed))) {
                throw new UnsupportedOperationException("it cannot honour a change to the parameter " + property.name);
            }
        }
        return new Policy(
                role,
                new Policy.Names(list(changed.getProtocols()), true).select(Settings.SUPPORTED),
                names(usual.getCipherSuites(), changed.getCipherSuites()),
                names(usual.getNamedGroups(), changed.getNamedGroups()),
                list(changed.getApplicationProtocols()));
    }

    /** The JDK returns a collection that is equal only to itself. */
    private static List<?> matchers(SSLParameters parameters) {
        return parameters.getSNIMatchers() == null ? List.of() : List.copyOf(parameters.getSNIMatchers());
    }

    private static Policy.Names names(String @Nullable [] usual, String @Nullable [] changed) {
        for (String name : list(changed)) {
            // The JDK takes such a name here, and leaves it out of the handshake if it is disabled.
            if (!list(usual).contains(name)) {
                throw new UnsupportedOperationException(name + " is not among those that the JVM enables");
            }
        }
        return new Policy.Names(list(changed), !Arrays.equals(usual, changed));
    }

    private static List<String> list(String @Nullable [] names) {
        return names == null ? List.of() : List.of(names);
    }
}
