import org.jspecify.annotations.NullMarked;

/** A TLS engine on the system's libssl 3. It has no API: {@code io.gyre.tls.TlsEngine} finds it. */
@NullMarked
module io.gyre.openssl {
    requires io.gyre;

    provides io.gyre.tls.internal.EngineProvider with
            io.gyre.openssl.OpenSslProvider;
}
