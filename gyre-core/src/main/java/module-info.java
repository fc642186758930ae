import org.jspecify.annotations.NullMarked;

/** Event loops, transports, channels and codecs. Start at {@code io.gyre.channel}. */
@NullMarked
@SuppressWarnings("module") // The modules that get the internal packages are built after this one.
module io.gyre {
    requires transitive org.jspecify;
    requires org.jctools.core;
    requires jdk.jfr;
    requires jdk.net;

    exports io.gyre.buffer;
    exports io.gyre.channel;
    exports io.gyre.client;
    exports io.gyre.codec;
    exports io.gyre.loop;
    exports io.gyre.tls;
    exports io.gyre.transport;
    exports io.gyre.buffer.internal to
            io.gyre.netty,
            io.gyre.openssl,
            io.gyre.sim;
    exports io.gyre.driver to
            io.gyre.netty,
            io.gyre.sim;
    exports io.gyre.transport.internal to
            io.gyre.netty,
            io.gyre.sim;
    exports io.gyre.loop.internal to
            io.gyre.netty,
            io.gyre.sim;
    exports io.gyre.tls.internal to
            io.gyre.openssl;

    uses io.gyre.tls.internal.EngineProvider;
}
