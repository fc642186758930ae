package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.EventLoop;
import io.gyre.loop.Promise;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Resolves socket addresses, and keeps them small. */
public final class Addresses {
    public static final long NOT_PACKED = -1;

    private Addresses() {}

    /** An IPv4 address with no name, and its port, as one number; or {@link #NOT_PACKED}. */
    public static long pack(SocketAddress address) {
        if (address instanceof InetSocketAddress inet
                && inet.getAddress() instanceof Inet4Address ip
                && inet.getHostString().equals(ip.getHostAddress())) {
            return Integer.toUnsignedLong(ByteBuffer.wrap(ip.getAddress()).getInt()) << Short.SIZE | inet.getPort();
        }
        return NOT_PACKED;
    }

    public static InetSocketAddress unpack(long packed) {
        byte[] ip = ByteBuffer.allocate(Integer.BYTES)
                .putInt((int) (packed >>> Short.SIZE))
                .array();
        try {
            return new InetSocketAddress(InetAddress.getByAddress(ip), (char) packed);
        } catch (UnknownHostException e) {
            throw new AssertionError("four bytes are an address", e);
        }
    }

    /** Where only one can be used: passes on the address, or its name's first; or fails the promise. */
    public static void resolve(
            EventLoop loop, SocketAddress address, Promise<?> promise, Consumer<SocketAddress> next) {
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
