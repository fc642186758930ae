package io.gyre.tls;

import io.gyre.tls.internal.EngineProvider;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * The code that does a server's or a client's cryptography: {@code openssl}, which is the system's libssl through the
 * {@code gyre-openssl} module, or {@code jdk}. An engine holds no resources, and any thread may use it.
 *
 * <p>Both behave the same to a channel, and the same Java code decides whom to trust. They differ in speed, in memory
 * and in the settings that they can honour.
 */
public final class TlsEngine {
    /**
     * What is known of one engine here. Any thread may use it.
     *
     * @param name what {@link #named} takes
     * @param available whether it can be used
     * @param reason one line: the cause and the remedy if it cannot, else a note or nothing
     */
    public record Status(String name, boolean available, String reason) {
        /** For example {@code jdk: available}. */
        @Override
        public String toString() {
            return name + (available ? ": available" : ": unavailable") + (reason.isEmpty() ? "" : ": " + reason);
        }
    }

    static final String JDK = "jdk";

    private static final String OPENSSL = "openssl";

    /** Null for the JDK's engine. */
    private final @Nullable EngineProvider provider;

    private final boolean mayFallBack;
    private final List<Status> passedOver;

    private TlsEngine(@Nullable EngineProvider provider, boolean mayFallBack, List<Status> passedOver) {
        this.provider = provider;
        this.mayFallBack = mayFallBack;
        this.passedOver = passedOver;
    }

    /**
     * {@return OpenSSL if {@code gyre-openssl}, native access and libssl 3 are all there, and otherwise the JDK's} A
     * server or a client whose keys or settings libssl cannot take moves on to the JDK's, and its own engine says why.
     * So do simulated connections.
     */
    public static TlsEngine auto() {
        try {
            EngineProvider openssl = findOpenSsl();
            openssl.requireQuietAccess();
            var _ = openssl.probe();
            return new TlsEngine(openssl, true, List.of());
        } catch (UnsupportedOperationException e) {
            return jdkBecause(e);
        }
    }

    /**
     * {@return the engine of this name, with no falling back: {@code openssl} or {@code jdk}} The name {@code auto}
     * stands for {@link #auto()}.
     *
     * @throws IllegalArgumentException if there is no such engine
     * @throws UnsupportedOperationException if it does not work here, with the cause and the remedy in one line
     */
    public static TlsEngine named(String name) {
        return switch (name) {
            case "auto" -> auto();
            case JDK -> new TlsEngine(null, false, List.of());
            case OPENSSL -> {
                try {
                    EngineProvider openssl = findOpenSsl();
                    var _ = openssl.probe();
                    yield new TlsEngine(openssl, false, List.of());
                } catch (UnsupportedOperationException e) {
                    throw new UnsupportedOperationException(
                            "the openssl TLS engine is unavailable: " + e.getMessage(), e);
                }
            }
            default ->
                throw new IllegalArgumentException(
                        "there is no TLS engine named '" + name + "'; choose one of auto, openssl, jdk");
        };
    }

    /** {@return the result of trying every engine} Like {@link #named}, it makes native calls even if the JVM warns. */
    public static List<Status> probeAll() {
        Status openssl;
        try {
            openssl = new Status(OPENSSL, true, findOpenSsl().probe());
        } catch (UnsupportedOperationException e) {
            openssl = unavailable(e);
        }
        return List.of(openssl, new Status(JDK, true, ""));
    }

    private static EngineProvider findOpenSsl() {
        // Not the thread's class loader, so that the answer is the same on every thread.
        for (EngineProvider each : ServiceLoader.load(EngineProvider.class, TlsEngine.class.getClassLoader())) {
            if (each.name().equals(OPENSSL)) {
                return each;
            }
        }
        throw new UnsupportedOperationException("its module is missing; add the dependency io.gyre:gyre-openssl");
    }

    private static Status unavailable(UnsupportedOperationException cause) {
        return new Status(OPENSSL, false, String.valueOf(cause.getMessage()));
    }

    private static TlsEngine jdkBecause(UnsupportedOperationException cause) {
        return new TlsEngine(null, false, List.of(unavailable(cause)));
    }

    /** {@return the name, such as {@code openssl}} */
    public String name() {
        return provider == null ? JDK : provider.name();
    }

    /** {@return the engines that {@link #auto()} would rather have taken than this one, and why it did not} */
    public List<Status> passedOver() {
        return passedOver;
    }

    @Nullable
    EngineProvider provider() {
        return provider;
    }

    /** Returns the JDK's engine in place of this one, which cannot do something, unless this was asked for by name. */
    TlsEngine fallBack(UnsupportedOperationException cause) {
        if (!mayFallBack) {
            throw new UnsupportedOperationException(
                    "the " + name() + " TLS engine cannot be used: " + cause.getMessage(), cause);
        }
        return jdkBecause(cause);
    }

    /** {@return the name} */
    @Override
    public String toString() {
        return name();
    }
}
