package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The handshake of a connect that TCP Fast Open has put off until the first send.
 *
 * <p>The kernel takes that send's bytes at once, but an end of output or a close during the handshake would throw them
 * away. So to the driver the send finds no room until the handshake is over, and only then reports them as taken.
 */
final class FastOpenConnect implements SocketExtension {
    private static final int NOT_STARTED = -1;

    /** How many bytes at the front of the output the kernel has, which no send has reported yet. */
    private long unreported = NOT_STARTED;

    /** Stands in for a send of bytes that start in this segment, or of a file if that is null. 0 means no room. */
    long send(Scratch scratch, PosixSocket socket, @Nullable Segment first, long bytes) throws IOException {
        if (unreported == NOT_STARTED) {
            start(scratch, socket, first, bytes);
        }
        long state = TcpInfos.state(socket);
        if (state == Abi.TCP_SYN_SENT.value) {
            return 0;
        }
        if (state == Abi.TCP_CLOSE.value) {
            // A receive may have taken the error already.
            int error = NativeOptions.getInt(socket, Abi.SOL_SOCKET, Abi.SO_ERROR);
            throw socket.failure(error != 0 ? -error : -Errno.EPIPE.value, "connect to");
        }
        long taken = Math.min(unreported, bytes);
        unreported -= taken;
        if (unreported == 0) {
            socket.kind.extension = null;
        }
        return taken;
    }

    private void start(Scratch scratch, PosixSocket socket, @Nullable Segment first, long bytes) throws IOException {
        // An empty send starts the handshake too, which sendfile does not on every kernel.
        long address = first == null ? scratch.address : first.headAddress();
        long length = first == null ? 0 : Math.min(bytes, first.length());
        int result = scratch.call(Libc.SENDTO, socket.fd(), address, length, PosixTransfers.SEND_FLAGS, 0, 0);
        if (result < 0 && !Errno.EINPROGRESS.is(result) && !Errno.EAGAIN.is(result)) {
            throw socket.failure(result, "connect to");
        }
        unreported = Math.max(result, 0);
    }
}
