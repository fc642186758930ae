import org.jspecify.annotations.NullMarked;

/** Netty's event loop group, socket channels and codecs, on Gyre's loops and transports. */
@NullMarked
@SuppressWarnings("requires-automatic") // Reactor's jars have names but no descriptors.
module io.gyre.netty {
    requires transitive io.gyre;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires io.netty.codec;
    requires io.netty.transport.unix.common;
    requires jdk.net;
    requires static io.vertx.core;
    requires static org.reactivestreams;
    requires static reactor.core;
    requires static reactor.netty.core;

    exports io.gyre.netty;
    exports io.gyre.netty.reactor;
    exports io.gyre.netty.vertx;
}
