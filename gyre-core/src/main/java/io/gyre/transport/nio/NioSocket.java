package io.gyre.transport.nio;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.AbstractUnixAddress;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFile;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.InvalidPathException;
import org.jspecify.annotations.Nullable;

/** A JDK channel. This class serves streams and listeners, and {@link NioDatagrams} adds what UDP does otherwise. */
sealed class NioSocket implements RawSocket permits NioDatagrams {
    static final String ENCODING_REMEDY =
            "start the JVM in a UTF-8 locale, as with LC_ALL=C.UTF-8, or use a native transport";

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
        try {
            channel.configureBlocking(false);
            return channel instanceof DatagramChannel datagrams
                    ? new NioDatagrams(datagrams, family)
                    : new NioSocket(channel, family);
        } catch (Throwable e) {
            channel.close();
            throw e;
        }
    }

    @Override
    public final ProtocolFamily family() {
        return family;
    }

    final SocketChannel stream() {
        return (SocketChannel) channel;
    }

    private NetworkChannel network() {
        return (NetworkChannel) channel;
    }

    @Override
    public final <T> void setOption(SocketOption<T> option, T value) throws IOException {
        requireNonNull(value, "value");
        if (network().supportedOptions().contains(option)) {
            Arguments.checkOption(option, value);
        }
        try {
            network().setOption(option, value);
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
    public final int share() {
        throw new UnsupportedOperationException("the nio transport has no descriptors; use a native transport");
    }

    @Override
    public final void bind(SocketAddress local) throws IOException {
        bind(local, 0);
    }

    @Override
    public final void listen(SocketAddress local, int backlog) throws IOException {
        bind(local, backlog);
        file = SocketFile.of(local);
    }

    private void bind(SocketAddress local, int backlog) throws IOException {
        Arguments.checkAddress("bind to", local, family);
        checkJdkTakesPath("bind to", local);
        try {
            if (channel instanceof ServerSocketChannel listener) {
                listener.bind(local, Math.max(backlog, 1));
            } else {
                network().bind(local);
            }
        } catch (InvalidPathException e) {
            // The JDK has bound the socket and then failed to read its name back, which leaves the channel unusable.
            requireNonNull(SocketFile.of(local)).remove();
            throw new BindException(
                    Failures.message("bind to", local, "the JDK cannot encode the path; " + ENCODING_REMEDY));
        } catch (AlreadyBoundException e) {
            throw new BindException(Failures.message("bind to", local, Failures.ALREADY_BOUND));
        } catch (IOException e) {
            throw SocketFile.explain(local, Failures.restate("bind to", local, e));
        }
    }

    /** The JDK has no abstract addresses, and its limit on a Unix domain path is one byte short of the system's. */
    private static void checkJdkTakesPath(String operation, SocketAddress address) throws SocketException {
        if (address instanceof AbstractUnixAddress) {
            throw new SocketException(Failures.message(
                    operation, address, "the nio transport has no abstract addresses; use a native transport"));
        }
        int longest = Arguments.LONGEST_UNIX_PATH - 1;
        if (address instanceof UnixDomainSocketAddress unix && Arguments.pathLength(unix) > longest) {
            String reason = "the path is too long: over " + longest + " bytes; shorten it, or use a native transport";
            throw new SocketException(Failures.message(operation, address, reason));
        }
    }

    /**
     * The JDK has no type for {@code EAGAIN}. Its subclasses cover the other ways in which an existing socket refuses,
     * but for {@code EPROTOTYPE}, from a socket for datagrams.
     */
    private static boolean isFullBacklog(IOException failure, SocketAddress remote) {
        return failure.getClass() == SocketException.class
                && !String.valueOf(failure.getMessage()).contains("Protocol wrong type")
                && SocketFile.existsAt(remote);
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        SocketAddress target = Arguments.connectTarget(remote, family);
        checkJdkTakesPath("connect to", target);
        try {
            return stream().connect(target);
        } catch (IOException e) {
            if (isFullBacklog(e, remote)) {
                IOException full = new ConnectException(Failures.message("connect to", remote, Failures.BACKLOG_FULL));
                throw (IOException) full.initCause(e);
            }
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
        SocketAddress local = network().getLocalAddress();
        // The JDK reads a path back through a string, which may not be the path that was bound.
        return file == null ? local : UnixDomainSocketAddress.of(file.path());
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
