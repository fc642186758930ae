package io.gyre.transport.socket;

import io.gyre.driver.PacketSocket.Membership;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * The calls on a socket that need no loop and move no data. One thread at a time may use it, and only for what suits
 * its {@link SocketRole}. Once it is closed, the calls throw {@link java.nio.channels.ClosedChannelException}.
 */
public interface RawSocket {
    ProtocolFamily family();

    <T> void setOption(SocketOption<T> option, T value) throws IOException;

    <T> T getOption(SocketOption<T> option) throws IOException;

    void bind(SocketAddress local) throws IOException;

    /** Binds and listens. */
    void listen(SocketAddress local, int backlog) throws IOException;

    /** Starts to connect, and returns whether that is already done. */
    boolean connect(SocketAddress remote) throws IOException;

    /** Returns whether the connect to this address is done, or throws why it failed. */
    boolean finishConnect(SocketAddress remote) throws IOException;

    /** Undoes a datagram socket's connect. It keeps its port. */
    void disconnect() throws IOException;

    @Nullable
    SocketAddress localAddress() throws IOException;

    /** Meaningful once connected. */
    @Nullable
    SocketAddress remoteAddress() throws IOException;

    /** As {@link io.gyre.driver.PacketSocket#reportDestinations()}. */
    default boolean reportDestinations() throws IOException {
        return false;
    }

    /** As {@link io.gyre.driver.Socket#share()}. */
    int share() throws IOException;

    /** Whether its descriptor may have copies, in this process or another. */
    default boolean isShared() {
        return false;
    }

    /** As {@link io.gyre.driver.StreamSocket#canSplice()}. */
    default boolean canSplice() {
        return false;
    }

    void shutdownInput() throws IOException;

    void shutdownOutput() throws IOException;

    void changeMembership(Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException;

    /** Closes without blocking. Later calls do nothing. */
    void close();

    /** Closes, and resets a TCP peer. */
    void abort();
}
