package io.gyre.openssl;

import static io.gyre.openssl.C.OPENSSL_init_ssl;
import static io.gyre.openssl.C.OpenSSL_version;

import io.gyre.tls.internal.EngineProvider;
import io.gyre.tls.internal.Policy;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** The engine, as {@link java.util.ServiceLoader} finds it. Making one touches no native code. */
public final class OpenSslProvider implements EngineProvider {
    static final String NAME = "openssl";

    /** libssl's exit handler would free its state under the threads that are still running. */
    private static final long INIT_NO_ATEXIT = 0x8_0000;

    /** For the service loader. */
    public OpenSslProvider() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void requireQuietAccess() {
        if (!getClass().getModule().isNativeAccessEnabled()) {
            throw new UnsupportedOperationException("native access is not enabled; " + remedy());
        }
    }

    @Override
    public String probe() {
        try {
            // First by itself, since the list of functions cannot be made on a platform that has no linker.
            var _ = Library.find("SSL_new");
            // Every function is looked up now, so that none is found missing in the middle of a connection.
            for (C function : C.values()) {
                var _ = Library.find(function.name());
            }
            if (OPENSSL_init_ssl.call(INIT_NO_ATEXIT, 0) != 1) {
                throw new UnsupportedOperationException(
                        Errors.failed("OPENSSL_init_ssl").getMessage() + "; check the system's openssl.cnf");
            }
            return Library.MEMORY.getString(OpenSSL_version.call(0));
        } catch (LinkageError e) {
            // The JVM denies native access by failing the initialisation of Library, each time that it is used.
            throw new UnsupportedOperationException("native access is denied; " + remedy(), e);
        }
    }

    private String remedy() {
        Module module = getClass().getModule();
        return "start java with --enable-native-access=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
    }

    @Override
    public Context newContext(
            Policy policy, List<KeyAndChain> identities, KeyChooser chooser, @Nullable X509ExtendedTrustManager trust) {
        try {
            return new OpenSslContext(policy, identities, chooser, trust);
        } catch (IllegalStateException refused) {
            throw new UnsupportedOperationException(
                    "libssl refuses a key or a setting: " + refused.getMessage(), refused);
        }
    }
}
