package io.gyre.transport.uring;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ListeningSocket;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.socket.Accepts;
import java.io.IOException;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A listening socket. The ring tells when it is ready, and {@code accept4} takes the connections.
 *
 * <p>A multishot accept would save that call. But before Linux 6.8, one that meets a full completion queue loses the
 * connection and reports a poll mask as if it were the descriptor, which nothing can tell from a real one.
 */
final class UringAcceptor extends UringSocket<ListeningSocket.Listener> implements ListeningSocket {
    private boolean listening;

    UringAcceptor(PosixSocket raw, boolean listening) {
        super(raw);
        this.listening = listening;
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
        queue.pollOnce(token, raw.fd(), Uapi.POLLIN);
    }

    @Override
    void onRead(int result, int flags, @Nullable Segment data) throws IOException {
        acceptSome();
    }

    @Override
    void onDue() throws IOException {
        acceptSome();
    }

    private void acceptSome() throws IOException {
        for (int left = Accepts.PER_TURN; left > 0; left--) {
            if (!wantsRead() || !Accepts.next(driver().transfers(), raw, UringStream::accepted, listener())) {
                return;
            }
        }
        if (wantsRead()) {
            // More may wait, and a new poll would have to queue behind the first receives of a whole crowd.
            scheduleEvent();
        }
    }

    @Override
    void onFault(Throwable cause) {
        Accepts.fail(this, listener(), cause);
    }
}
