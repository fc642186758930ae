package io.gyre.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.transport.AbstractUnixAddress;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.DomainSocketAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;
import org.jspecify.annotations.Nullable;

/**
 * Converts addresses between Netty's users and the drivers, and refuses bad ones with the exceptions of Netty's NIO.
 */
final class Addresses {
    /** How a path of Netty's begins that is a name in Linux's abstract namespace. */
    private static final String ABSTRACT = "\0";

    private Addresses() {}

    /** The JDK's name for {@code INET} or {@code INET6}. Null, which stands for the widest, stays null. */
    static @Nullable ProtocolFamily ipFamily(@Nullable ProtocolFamily family) {
        ProtocolFamily jdk = family instanceof SocketProtocolFamily netty ? netty.toJdkFamily() : family;
        if (jdk != null && jdk != StandardProtocolFamily.INET && jdk != StandardProtocolFamily.INET6) {
            throw new IllegalArgumentException("the family must be INET or INET6, not " + family);
        }
        return jdk;
    }

    static InetSocketAddress resolved(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            throw new UnsupportedAddressTypeException();
        }
        if (inet.isUnresolved()) {
            throw new UnresolvedAddressException();
        }
        return inet;
    }

    static SocketAddress unix(SocketAddress address) {
        return switch (address) {
            case UnixDomainSocketAddress jdk -> jdk;
            case AbstractUnixAddress gyre -> gyre;
            case DomainSocketAddress netty
            when netty.path().startsWith(ABSTRACT) ->
                AbstractUnixAddress.of(netty.path().substring(1));
            case DomainSocketAddress netty -> UnixDomainSocketAddress.of(netty.path());
            default -> throw new UnsupportedAddressTypeException();
        };
    }

    /** A driver's address in the class of one that the user gave, since their code may cast it back. */
    static @Nullable SocketAddress inClassOf(@Nullable SocketAddress given, @Nullable SocketAddress actual) {
        if (!(given instanceof DomainSocketAddress)) {
            return actual;
        }
        return switch (actual) {
            case UnixDomainSocketAddress jdk ->
                new DomainSocketAddress(jdk.getPath().toString());
            case AbstractUnixAddress gyre ->
                new DomainSocketAddress(ABSTRACT + gyre.name().toString(UTF_8));
            case null, default -> actual;
        };
    }

    /**
     * The address that a connect reached. The given one is preferred, as it has the host name for SNI and {@code Host}.
     */
    static @Nullable SocketAddress peer(@Nullable SocketAddress given, @Nullable SocketAddress actual) {
        return given != null && given.equals(actual) ? given : inClassOf(given, actual);
    }
}
