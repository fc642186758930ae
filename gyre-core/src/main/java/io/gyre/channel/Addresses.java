package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.function.Consumer;

/** Resolves an address that a socket is to be given, where only one can be used. */
final class Addresses {
    private Addresses() {}

    /** Passes on the address, or its name's first; or fails the promise. */
    static void resolve(EventLoop loop, SocketAddress address, Promise<?> promise, Consumer<SocketAddress> next) {
        if (!(address instanceof InetSocketAddress inet && inet.isUnresolved())) {
            next.accept(address);
            return;
        }
        loop.resolve(inet.getHostString()).addListener(found -> {
            if (found.isSuccess()) {
                next.accept(new InetSocketAddress(found.resultNow().getFirst(), inet.getPort()));
            } else {
                promise.fail(requireNonNull(found.cause()));
            }
        });
    }
}
