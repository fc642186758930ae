package io.gyre.transport.socket;

import io.gyre.driver.PacketSocket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** The further calls that every driver's UDP socket leaves to its {@link RawSocket}. */
public interface RawPackets extends OnRawSocket<PacketSocket.Listener>, PacketSocket {
    @Override
    default void bind(SocketAddress local) throws IOException {
        raw().bind(local);
    }

    @Override
    default void connect(InetSocketAddress remote) throws IOException {
        raw().connect(Arguments.packetTarget(remote));
    }

    @Override
    default boolean reportDestinations() throws IOException {
        return raw().reportDestinations();
    }

    @Override
    default void disconnect() throws IOException {
        raw().disconnect();
    }

    @Override
    default @Nullable InetSocketAddress remoteAddress() throws IOException {
        return (InetSocketAddress) raw().remoteAddress();
    }

    @Override
    default void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException {
        raw().changeMembership(change, group, via, source);
    }
}
