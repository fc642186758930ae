package io.gyre.transport.nio;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A JDK channel. This class serves streams and listeners, and {@link NioDatagrams} adds what UDP does otherwise. */
sealed class NioSocket implements RawSocket permits NioDatagrams {
    final SelectableChannel channel;
    final ProtocolFamily family;

    // The poller's, while the socket is registered.
    @Nullable
    SelectionKey key;

    long token;

    private @Nullable SocketFile file;
    private boolean outputShutDown;
    private boolean failureReported;

    NioSocket(SelectableChannel channel, ProtocolFamily family) {
        this.channel = channel;
        this.family = family;
    }

    /** Takes over a new channel, and closes it if that fails. */
    static NioSocket of(SelectableChannel channel, ProtocolFamily family) throws IOException {
        return new NioSocket(channel, family).unblocked();
    }

    final NioSocket unblocked() throws IOException {
        try {
            channel.configureBlocking(false);
            return this;
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    final SocketChannel stream() {
        return (SocketChannel) channel;
    }

    private NetworkChannel network() {
        return (NetworkChannel) channel;
    }

    @Override
    public final <T> void setOption(SocketOption<T> option, T value) throws IOException {
        try {
            network().setOption(option, requireNonNull(value, "value"));
        } catch (UnsupportedOperationException e) {
            throw Failures.unsupported(option, NioNetwork.NAME);
        } catch (IOException e) {
            throw Failures.restate("setting", option.name(), e);
        }
    }

    @Override
    public final <T> T getOption(SocketOption<T> option) throws IOException {
        try {
            return network().getOption(option);
        } catch (UnsupportedOperationException e) {
            throw Failures.unsupported(option, NioNetwork.NAME);
        } catch (IOException e) {
            throw Failures.restate("reading", option.name(), e);
        }
    }

    @Override
    public final void bind(SocketAddress local) throws IOException {
        Arguments.checkAddress("bind to", local, family);
        try {
            network().bind(local);
        } catch (IOException | AlreadyBoundException e) {
            throw Failures.restate("bind to", local, e);
        }
    }

    @Override
    public final void listen(SocketAddress local, int backlog) throws IOException {
        Arguments.checkAddress("bind to", local, family);
        try {
            ((ServerSocketChannel) channel).bind(local, Math.max(backlog, 1));
        } catch (IOException | AlreadyBoundException e) {
            throw Failures.restate("bind to", local, e);
        }
        file = SocketFile.of(local);
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        SocketAddress target = Arguments.connectTarget(remote, family);
        try {
            return stream().connect(target);
        } catch (IOException e) {
            throw restate("connect to", remote, e);
        }
    }

    @Override
    public final boolean finishConnect(SocketAddress remote) throws IOException {
        try {
            return stream().finishConnect();
        } catch (IOException e) {
            throw restate("connect to", remote, e);
        }
    }

    @Override
    public void disconnect() throws IOException {
        throw new UnsupportedOperationException("only a datagram socket can disconnect");
    }

    @Override
    public @Nullable SocketAddress localAddress() throws IOException {
        return network().getLocalAddress();
    }

    @Override
    public @Nullable SocketAddress remoteAddress() throws IOException {
        return stream().getRemoteAddress();
    }

    @Override
    public final void shutdownInput() throws IOException {
        try {
            stream().shutdownInput();
        } catch (IOException e) {
            throw failure("ending the input from", e);
        }
    }

    @Override
    public final void shutdownOutput() throws IOException {
        try {
            stream().shutdownOutput();
            outputShutDown = true;
        } catch (IOException e) {
            throw failure("ending the output to", e);
        }
    }

    @Override
    public void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException {
        throw new UnsupportedOperationException("only a datagram socket can join a group");
    }

    /** As {@link io.gyre.transport.socket.Transfers#takeFailure}. */
    final @Nullable IOException takeFailure() {
        // A peer's orderly close is a hang-up too, on a Unix domain socket or once this side's output has ended.
        if (failureReported || outputShutDown || family == StandardProtocolFamily.UNIX || !isHungUp()) {
            return null;
        }
        return failure("connection to", new SocketException("Connection reset"));
    }

    /**
     * Whether the system has marked the channel as failed or hung up. The JDK has no call for that, but in those states
     * a selector reports every operation of interest, and otherwise never {@code OP_CONNECT} for a connected channel.
     * The loop's own selector will not do, because among thousands of ready channels it need not mention this one.
     */
    private boolean isHungUp() {
        try (Selector selector = channel.provider().openSelector()) {
            channel.register(selector, SelectionKey.OP_CONNECT);
            return selector.selectNow() > 0;
        } catch (IOException e) {
            // Descriptors are short, which says nothing about the connection. The next check asks again.
            return false;
        }
    }

    /** Adds the operation and the peer, or the local address of a listening socket. */
    final IOException failure(String operation, Exception cause) {
        failureReported = true;
        try {
            SocketAddress subject = channel instanceof ServerSocketChannel ? localAddress() : remoteAddress();
            return restate(operation, subject, cause);
        } catch (IOException closed) {
            return restate(operation, null, cause);
        }
    }

    private IOException restate(String operation, @Nullable SocketAddress subject, Exception cause) {
        // The JDK's subclasses of these two already name another error.
        boolean untyped = cause.getClass() == IOException.class || cause.getClass() == SocketException.class;
        if (channel instanceof SocketChannel && untyped && Resets.isReset(cause)) {
            IOException reset = new ConnectionResetException(Failures.message(operation, subject, cause.getMessage()));
            reset.initCause(cause);
            return reset;
        }
        return Failures.restate(operation, subject, cause);
    }

    // The JDK turns a positive SO_LINGER off for a registered channel, but would block on any other.
    @Override
    public final void close() {
        if (file != null) {
            file.remove();
            file = null;
        }
        if (channel instanceof SocketChannel && !channel.isRegistered()) {
            stopLingering();
        }
        try {
            channel.close();
        } catch (IOException e) {
            // The descriptor is gone whatever close says.
        }
    }

    private void stopLingering() {
        try {
            if (channel.isOpen() && stream().getOption(StandardSocketOptions.SO_LINGER) > 0) {
                stream().setOption(StandardSocketOptions.SO_LINGER, -1);
            }
        } catch (IOException e) {
            // Only a socket that was reset refuses, and that has nothing left to send.
        }
    }

    @Override
    public final void abort() {
        try {
            stream().setOption(StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException e) {
            // Only a socket that is closed or reset refuses, and that has nothing left to send.
        }
        close();
    }
}
