package io.gyre.transport.posix;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.PacketSocket.Membership;
import io.gyre.transport.AbstractUnixAddress;
import io.gyre.transport.socket.Arguments;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFile;
import io.gyre.transport.socket.SocketRole;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** A socket's descriptor. {@link Sockets} opens it, and {@link PosixTransfers} moves its data. */
public final class PosixSocket implements RawSocket {
    private static final int CLOSED = -1;
    private static final int LENGTH_INDEX = Sockaddr.MAX_BYTES;

    SocketKind kind;

    /** Whether {@code SO_LINGER} is positive, which would make {@code close} block. */
    boolean lingers;

    private int fd;
    private boolean finQueued;

    PosixSocket(int fd, SocketKind kind) {
        this.fd = fd;
        this.kind = kind;
    }

    /** The descriptor, or -1 once closed. */
    public int fd() {
        return fd;
    }

    @Override
    public ProtocolFamily family() {
        return kind.family();
    }

    int openFd() throws ClosedChannelException {
        if (fd == CLOSED) {
            throw new ClosedChannelException();
        }
        return fd;
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        NativeOptions.set(this, option, requireNonNull(value, "value"));
    }

    @Override
    @SuppressWarnings("NullAway") // As in the JDK, IP_MULTICAST_IF alone is null, until it is set.
    public <T> T getOption(SocketOption<T> option) throws IOException {
        return option.type().cast(NativeOptions.get(this, option));
    }

    @Override
    public void bind(SocketAddress local) throws IOException {
        int result = callWithAddress(Libc.BIND, local, "bind to");
        if (result < 0 && localAddress() != null) {
            throw new BindException(Failures.message("bind to", local, Failures.ALREADY_BOUND));
        }
        if (result < 0) {
            throw SocketFile.explain(local, Errno.exception(result, "bind to", local));
        }
    }

    @Override
    public void listen(SocketAddress local, int backlog) throws IOException {
        bind(local);
        kind.file = SocketFile.of(local);
        try (Scratch scratch = new Scratch(0)) {
            // The kernel lowers the backlog to its maximum.
            check(scratch.call(Libc.LISTEN, fd, Math.max(backlog, 1), 0), "listen on", local);
        }
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        int result = callWithAddress(Libc.CONNECT, Arguments.connectTarget(remote, family()), "connect to");
        if (Errno.EINPROGRESS.is(result) || Errno.EINTR.is(result)) {
            return false;
        }
        check(result, "connect to", remote);
        if (Platform.IS_LINUX
                && kind.role() == SocketRole.STREAM
                && family() != StandardProtocolFamily.UNIX
                && TcpInfos.state(this) == Abi.TCP_SYN_SENT.value) {
            kind.extension = new FastOpenConnect();
        }
        return true;
    }

    /** Whether Fast Open has yet to finish the handshake. */
    boolean isOpening() {
        return kind.extension instanceof FastOpenConnect;
    }

    /** Whether only {@link PosixTransfers} may send on this stream, as a send has more to do than move bytes. */
    public boolean needsDirectSends() {
        return kind.extension != null;
    }

    /** Whether only {@link PosixTransfers} may receive. */
    public boolean passesDescriptors() {
        return kind.extension instanceof DescriptorPassing;
    }

    /** For a Unix domain stream that has yet to send or receive. */
    void passDescriptors(boolean on) {
        kind = kind.own();
        kind.extension = on ? new DescriptorPassing() : null;
    }

    @Override
    public int share() throws IOException {
        kind.shared = true;
        kind.file = null;
        return openFd();
    }

    @Override
    public boolean isShared() {
        return kind.shared;
    }

    @Override
    public boolean canSplice() {
        // A splice has no flag against blocking, and another holder of a shared descriptor could make it block.
        return Platform.IS_LINUX && family() != StandardProtocolFamily.UNIX && !needsDirectSends() && !isShared();
    }

    @Override
    public boolean finishConnect(SocketAddress remote) throws IOException {
        check(-NativeOptions.getInt(this, Abi.SOL_SOCKET, Abi.SO_ERROR), "connect to", remote);
        SocketAddress peer = name(Libc.GETPEERNAME);
        if (!kind.sockets().linuxCalls()) {
            kind.peer = peer;
        }
        return peer != null;
    }

    @Override
    public void disconnect() throws IOException {
        InetSocketAddress before = (InetSocketAddress) localAddress();
        try (Scratch scratch = new Scratch(Sockaddr.MAX_BYTES)) {
            StructField.SA_FAMILY.put(scratch.memory, 0, Abi.AF_UNSPEC.value);
            int result = scratch.call(Libc.CONNECT, openFd(), scratch.address, addressBytes());
            // macOS disconnects, and then complains of the family.
            if (!Errno.EAFNOSUPPORT.is(result) && !(Errno.EINVAL.is(result) && !Platform.IS_LINUX)) {
                check(result, "disconnect of", before);
            }
        }
        // Linux gives up a port that it chose itself.
        if (before != null && name(Libc.GETSOCKNAME) instanceof InetSocketAddress after && after.getPort() == 0) {
            bind(new InetSocketAddress(after.getAddress(), before.getPort()));
        }
    }

    private int callWithAddress(Libc function, SocketAddress address, String operation) throws IOException {
        try (Scratch scratch = new Scratch(Sockaddr.MAX_BYTES)) {
            int length = Sockaddr.write(scratch.memory, 0, address, family(), operation);
            return scratch.call(function, openFd(), scratch.address, length);
        }
    }

    @Override
    public @Nullable SocketAddress localAddress() throws IOException {
        SocketAddress local = name(Libc.GETSOCKNAME);
        if (local instanceof UnixDomainSocketAddress unix) {
            // A connected socket that was never bound has an address, with an empty path.
            return unix.getPath().toString().isEmpty() && name(Libc.GETPEERNAME) == null ? null : local;
        }
        return local instanceof InetSocketAddress inet && inet.getPort() == 0 ? null : local;
    }

    /** On Linux a TCP socket answers from the start of its connect, and also after a reset. */
    @Override
    public @Nullable SocketAddress remoteAddress() throws IOException {
        SocketAddress peer = peerName();
        // Whoever listens on a path may count on the JDK's type of address, whatever a client has bound its end to.
        boolean hidden = peer instanceof AbstractUnixAddress
                && localAddress() instanceof UnixDomainSocketAddress unix
                && !unix.getPath().toString().isEmpty();
        return hidden ? UnixDomainSocketAddress.of("") : peer;
    }

    private @Nullable SocketAddress peerName() throws IOException {
        if (kind.peer != null && fd != CLOSED) {
            return kind.peer;
        }
        if (!kind.sockets().linuxCalls() || family() == StandardProtocolFamily.UNIX) {
            return name(Libc.GETPEERNAME);
        }
        try (Scratch scratch = new Scratch(LENGTH_INDEX + Integer.BYTES)) {
            // Unlike getpeername this survives a reset, so accept need not keep the address. The length must be exact.
            scratch.memory.putInt(LENGTH_INDEX, addressBytes());
            long length = scratch.address + LENGTH_INDEX;
            int level = Abi.SOL_SOCKET.value;
            int result =
                    scratch.call(Libc.GETSOCKOPT, openFd(), level, Abi.SO_PEERNAME.value, scratch.address, length, 0);
            return result < 0 ? name(Libc.GETPEERNAME) : Sockaddr.read(scratch.memory, 0, addressBytes());
        }
    }

    private int addressBytes() {
        return (family() == StandardProtocolFamily.INET ? Abi.SIZEOF_SOCKADDR_IN : Abi.SIZEOF_SOCKADDR_IN6).value;
    }

    private @Nullable SocketAddress name(Libc function) throws IOException {
        try (Scratch scratch = new Scratch(LENGTH_INDEX + Integer.BYTES)) {
            scratch.memory.putInt(LENGTH_INDEX, Sockaddr.MAX_BYTES);
            int result = scratch.call(function, openFd(), scratch.address, scratch.address + LENGTH_INDEX);
            // macOS says EINVAL of a socket that was reset.
            if (Errno.ENOTCONN.is(result) || Errno.EINVAL.is(result)) {
                return null;
            }
            check(result, "reading the address of", null);
            return Sockaddr.read(scratch.memory, 0, scratch.memory.getInt(LENGTH_INDEX));
        }
    }

    @Override
    public void shutdownInput() throws IOException {
        shutdown(Abi.SHUT_RD, "ending the input from");
    }

    @Override
    public void shutdownOutput() throws IOException {
        if (isOpening()) {
            // With no handshake the kernel gives the connection up, which ends the input too.
            shutdown(Abi.SHUT_WR, "ending the output to");
            throw new SocketException(Failures.message(
                    "ending the output to",
                    remoteAddress(),
                    "TCP_FASTOPEN_CONNECT makes the connection with the first write, and there was none"));
        }
        if (shutdown(Abi.SHUT_WR, "ending the output to") && family() != StandardProtocolFamily.UNIX) {
            finQueued = true;
        }
    }

    /** Whether TCP was given an end of output to send, which Linux counts like a byte. */
    boolean isFinQueued() {
        return finQueued;
    }

    /** Returns whether the socket was still connected. */
    private boolean shutdown(Abi direction, String operation) throws IOException {
        try (Scratch scratch = new Scratch(0)) {
            int result = scratch.call(Libc.SHUTDOWN, openFd(), direction.value, 0);
            // After a reset both directions have already ended, and the next receive says why.
            if (result < 0 && !Errno.ENOTCONN.is(result)) {
                throw failure(result, operation);
            }
            return result == 0;
        }
    }

    @Override
    public boolean reportDestinations() throws IOException {
        PacketInfo.request(this);
        return true;
    }

    @Override
    public void changeMembership(
            Membership change, InetAddress group, NetworkInterface via, @Nullable InetAddress source)
            throws IOException {
        Multicast.changeMembership(this, change, group, via, source);
    }

    /** The exception for a negative result. It names the peer, or the local address of a listening socket. */
    public IOException failure(long result, String operation) {
        SocketAddress subject;
        try {
            subject = kind.role() == SocketRole.LISTENING ? localAddress() : remoteAddress();
        } catch (IOException closed) {
            return closed;
        }
        // macOS reports a send that races the peer's close as EPROTOTYPE.
        long reported = Errno.EPROTOTYPE.is(result) ? -Errno.ECONNRESET.value : result;
        return kind.role() == SocketRole.PACKET
                ? Errno.packetException(result, operation, subject)
                : Errno.exception(reported, operation, subject);
    }

    private static void check(int result, String operation, @Nullable Object subject) throws IOException {
        if (result < 0) {
            throw Errno.exception(result, operation, subject);
        }
    }

    @Override
    public void close() {
        if (lingers) {
            linger(-1);
        }
        if (fd != CLOSED) {
            if (kind.file != null) {
                kind.file.remove();
            }
            if (kind.extension instanceof DescriptorPassing passing) {
                passing.close();
            }
            Scratch.closeDescriptor(fd);
            fd = CLOSED;
        }
    }

    @Override
    public void abort() {
        linger(0);
        close();
    }

    private void linger(int seconds) {
        try {
            setOption(StandardSocketOptions.SO_LINGER, seconds);
        } catch (IOException | OutOfMemoryError e) {
            // A socket that is closed or reset refuses, and has nothing left to send. The close must follow anyway.
        }
    }
}
