package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.OpenFile;
import io.gyre.driver.PacketSocket.Arrival;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketRole;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves the data of {@link PosixSocket}s. Make it on the loop. Only {@code accept}, {@code sendFile} and {@code splice}
 * need a non-blocking descriptor, as the other calls pass {@code MSG_DONTWAIT}. None sleeps, so none is interrupted.
 */
public final class PosixTransfers implements Transfers {
    static final int RECEIVE_FLAGS = Abi.MSG_DONTWAIT.value;
    static final int SEND_FLAGS = RECEIVE_FLAGS | (Abi.MSG_NOSIGNAL.exists() ? Abi.MSG_NOSIGNAL.value : 0);

    private static final int WOULD_BLOCK = -Errno.EAGAIN.value;
    private static final int VECTORS_INDEX = Messages.HEADER_BYTES;
    private static final int CONTROL_INDEX = VECTORS_INDEX + MAX_GATHER * Messages.VECTOR_BYTES;

    private final SegmentPool pool;
    private final Scratch scratch = new Scratch(CONTROL_INDEX + DescriptorPassing.CONTROL_BYTES);
    private @Nullable DatagramBatch datagrams;
    private @Nullable Splicer splicer;

    public PosixTransfers(SegmentPool pool) {
        this.pool = pool;
    }

    @Override
    public @Nullable PosixSocket accept(RawSocket listening) throws IOException {
        PosixSocket socket = (PosixSocket) listening;
        Sockets sockets = socket.kind.sockets();
        while (true) {
            int fd = sockets.linuxCalls()
                    ? scratch.call(Libc.ACCEPT4, socket.fd(), 0, 0, sockets.creationFlags(), 0, 0)
                    : acceptWithPeer(socket);
            if (fd >= 0) {
                return wrapAccepted(socket, fd);
            }
            if (fd == WOULD_BLOCK) {
                return null;
            }
            if (!Errno.isTransientAcceptFailure(fd)) {
                throw socket.failure(fd, "accept on");
            }
        }
    }

    /** Leaves the peer's address in the scratch memory, followed by its length. */
    private int acceptWithPeer(PosixSocket listening) {
        scratch.memory.putInt(Sockaddr.MAX_BYTES, Sockaddr.MAX_BYTES);
        int fd = scratch.call(Libc.ACCEPT, listening.fd(), scratch.address, scratch.address + Sockaddr.MAX_BYTES);
        if (fd < 0) {
            return fd;
        }
        // macOS can hand over a connection that was reset in the backlog, with no address.
        boolean dead =
                listening.family() != StandardProtocolFamily.UNIX && scratch.memory.getInt(Sockaddr.MAX_BYTES) == 0;
        if (dead || listening.kind.sockets().applyCreationFlags(scratch, fd) < 0) {
            Scratch.closeDescriptor(fd);
            return -Errno.ECONNABORTED.value;
        }
        return fd;
    }

    private PosixSocket wrapAccepted(PosixSocket listening, int fd) throws IOException {
        try {
            if (listening.kind.sockets().linuxCalls()) {
                return new PosixSocket(fd, listening.kind.accepted());
            }
            SocketKind kind = new SocketKind(listening.kind.sockets(), listening.family(), SocketRole.STREAM);
            kind.peer = Sockaddr.read(scratch.memory, 0, scratch.memory.getInt(Sockaddr.MAX_BYTES));
            return new PosixSocket(fd, kind);
        } catch (Throwable e) {
            Scratch.closeDescriptor(fd);
            throw e;
        }
    }

    @Override
    public int receive(RawSocket stream, Segment into) throws IOException {
        PosixSocket socket = (PosixSocket) stream;
        int result = socket.kind.extension instanceof DescriptorPassing passing
                ? passing.receive(scratch, CONTROL_INDEX, socket, into)
                : scratch.call(Libc.RECVFROM, socket.fd(), into.tailAddress(), into.room(), RECEIVE_FLAGS, 0, 0);
        if (result > 0) {
            into.tail += result;
            return result;
        }
        return result == 0 ? END : orNothing(socket, result, "receive from");
    }

    @Override
    public boolean splice(RawSocket stream, SpliceTarget target, Consumer<Segment> refused) throws IOException {
        if (splicer == null) {
            splicer = new Splicer(pool, scratch);
        }
        return splicer.splice((PosixSocket) stream, target, refused);
    }

    @Override
    public long send(RawSocket stream, Segment first, long bytes) throws IOException {
        PosixSocket socket = (PosixSocket) stream;
        if (socket.kind.extension instanceof FastOpenConnect opening) {
            long taken = opening.send(scratch, socket, first, bytes);
            if (taken > 0 || socket.isOpening()) {
                return taken;
            }
        }
        int result;
        if (bytes <= first.length() && !socket.passesDescriptors()) {
            result = scratch.call(Libc.SENDTO, socket.fd(), first.headAddress(), bytes, SEND_FLAGS, 0, 0);
        } else {
            int count = Messages.gather(scratch.memory, VECTORS_INDEX, MAX_GATHER, first, bytes);
            Messages.header(scratch.memory, 0, 0, 0, scratch.address + VECTORS_INDEX, count);
            result = socket.kind.extension instanceof DescriptorPassing passing
                    ? passing.send(scratch, CONTROL_INDEX, socket)
                    : scratch.call(Libc.SENDMSG, socket.fd(), scratch.address, SEND_FLAGS);
        }
        return result >= 0 ? result : orNothing(socket, result, "send to");
    }

    private static int orNothing(PosixSocket socket, int result, String operation) throws IOException {
        if (result == WOULD_BLOCK) {
            return 0;
        }
        throw socket.failure(result, operation);
    }

    @Override
    public @Nullable IOException takeFailure(RawSocket stream) {
        PosixSocket socket = (PosixSocket) stream;
        int error = socketOption(socket, Abi.SO_ERROR);
        if (error <= 0) {
            return null;
        }
        // Linux also reports an error that TCP is riding out, such as a route that was missing for a moment.
        boolean broken = Errno.isReset(-error) || !isConnected(socket);
        return broken ? socket.failure(-error, "connection to") : null;
    }

    private boolean isConnected(PosixSocket socket) {
        scratch.memory.putInt(Sockaddr.MAX_BYTES, Sockaddr.MAX_BYTES);
        return scratch.call(Libc.GETPEERNAME, socket.fd(), scratch.address, scratch.address + Sockaddr.MAX_BYTES) == 0;
    }

    @Override
    public long undeliveredBytes(RawSocket stream) {
        PosixSocket socket = (PosixSocket) stream;
        if (!Platform.IS_LINUX) {
            return Math.max(socketOption(socket, Abi.SO_NWRITE), StreamSocket.UNKNOWN);
        }
        if (scratch.call(Libc.IOCTL, socket.fd(), Abi.SIOCOUTQ.value, scratch.address) < 0) {
            return StreamSocket.UNKNOWN;
        }
        // The FIN is acknowledged last, so it is part of any count above zero.
        return Math.max(0, scratch.memory.getInt(0) - (socket.isFinQueued() ? 1 : 0));
    }

    /** The value of an option that is never negative, or minus the error number. */
    private int socketOption(PosixSocket socket, Abi name) {
        scratch.memory.putInt(Integer.BYTES, Integer.BYTES);
        long length = scratch.address + Integer.BYTES;
        int result = scratch.call(
                Libc.GETSOCKOPT, socket.fd(), Abi.SOL_SOCKET.value, name.value, scratch.address, length, 0);
        return result < 0 ? result : scratch.memory.getInt(0);
    }

    @Override
    public PosixFile openFile(Path path) throws IOException {
        return PosixFile.open(path);
    }

    // There is no flag against SIGPIPE here, but the JVM ignores that signal.
    @Override
    public long sendFile(RawSocket stream, OpenFile file, long position, long bytes) throws IOException {
        PosixSocket socket = (PosixSocket) stream;
        if (socket.kind.extension instanceof FastOpenConnect opening) {
            var _ = opening.send(scratch, socket, null, bytes);
            if (socket.isOpening()) {
                return 0;
            }
        }
        PosixFile source = (PosixFile) file;
        long count = Math.min(bytes, MAX_FILE_CHUNK);
        int result;
        do {
            result = Platform.IS_LINUX
                    ? linuxSendFile(socket, source, position, count)
                    : darwinSendFile(socket, source, position, count);
        } while (Errno.EINTR.is(result));
        if (result == 0) {
            throw Failures.fileEnded(source.path(), position);
        }
        return result > 0 ? result : orNothing(socket, result, "send to");
    }

    private int linuxSendFile(PosixSocket socket, PosixFile file, long position, long count) {
        scratch.memory.putLong(0, position);
        return scratch.call(Libc.SENDFILE, socket.fd(), file.fd(), scratch.address, count, 0, 0);
    }

    /** macOS takes the file first, and reports progress through the count even when the call fails. */
    private int darwinSendFile(PosixSocket socket, PosixFile file, long position, long count) {
        scratch.memory.putLong(0, count);
        int result = scratch.call(Libc.SENDFILE, file.fd(), socket.fd(), position, scratch.address, 0, 0);
        int sent = (int) scratch.memory.getLong(0);
        boolean counted = result == 0 || result == WOULD_BLOCK || Errno.EINTR.is(result);
        return counted && sent > 0 ? sent : result;
    }

    @Override
    public boolean receivePackets(RawSocket socket, int limit, List<Arrival> into) throws IOException {
        return DatagramReceives.receive(datagrams(), (PosixSocket) socket, limit, into);
    }

    @Override
    public int sendPackets(RawSocket socket, List<Packet> packets) throws IOException {
        return DatagramSends.send(datagrams(), (PosixSocket) socket, packets);
    }

    private DatagramBatch datagrams() {
        if (datagrams == null) {
            datagrams = new DatagramBatch(pool);
        }
        return datagrams;
    }

    @Override
    public void close() {
        if (splicer != null) {
            splicer.close();
        }
        scratch.close();
        if (datagrams != null) {
            datagrams.close();
        }
    }
}
