package io.gyre.transport.internal;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Network;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** Converts between a transport and its network, which the public API does not show. */
public final class Networks {
    /** The private members of {@link Transport} that this class needs. */
    public interface TransportAccess {
        Network network(Transport transport);

        Transport transport(Network network);

        @Nullable
        Transport fallback(Transport failed, IOException cause);
    }

    // Written while Transport is initialised, which orders it before every read.
    private static @Nullable TransportAccess access;

    private Networks() {}

    public static void install(TransportAccess implementation) {
        access = implementation;
    }

    public static Network of(Transport transport) {
        return requireNonNull(access).network(transport);
    }

    /** The next best after a transport that could not make a driver, or null unless {@code auto} picked it. */
    public static @Nullable Transport fallback(Transport failed, IOException cause) {
        return requireNonNull(access).fallback(failed, cause);
    }

    public static Transport transport(Network network) {
        try {
            MethodHandles.lookup().ensureInitialized(Transport.class);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Transport is public", e);
        }
        return requireNonNull(access).transport(network);
    }
}
