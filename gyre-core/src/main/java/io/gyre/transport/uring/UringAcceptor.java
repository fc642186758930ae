package io.gyre.transport.uring;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ListeningSocket;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.posix.Scratch;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening socket, served by a multishot accept. A turn takes no more than the completion queue holds. */
final class UringAcceptor extends UringSocket<ListeningSocket.Listener> implements ListeningSocket {
    private final int acceptFlags;
    private boolean listening;

    UringAcceptor(PosixSocket raw, int acceptFlags) {
        super(raw);
        this.acceptFlags = acceptFlags;
    }

    @Override
    public void listen(SocketAddress local, int backlog) throws IOException {
        checkOpen();
        raw.listen(local, backlog);
        listening = true;
        changed();
    }

    @Override
    boolean canRead() {
        return listening;
    }

    @Override
    void queueRead(SubmissionQueue queue, long token) {
        queue.accept(token, raw.fd(), acceptFlags);
    }

    @Override
    void onRead(int result, int flags, @Nullable Segment data) {
        if (result < 0) {
            if (wantsRead() && !Errno.isPassingAcceptFailure(result)) {
                setReading(false);
                listener().acceptFailed(raw.failure(result, "accept on"));
            }
        } else if (isClosing()) {
            Scratch.closeDescriptor(result);
        } else {
            listener().accepted(new UringStream(raw.adopt(result), true));
        }
    }
}
