import org.jspecify.annotations.NullMarked;

/** Netty's event loop group and socket channels, on Gyre's loops and transports. */
@NullMarked
module io.gyre.netty {
    requires transitive io.gyre;
    requires transitive io.netty.buffer;
    requires transitive io.netty.common;
    requires transitive io.netty.transport;
    requires jdk.net;

    exports io.gyre.netty;
}
