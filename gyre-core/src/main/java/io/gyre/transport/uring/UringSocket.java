package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.Driver;
import io.gyre.driver.Socket;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.socket.OnRawSocket;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFaults;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * A socket's two standing requests, one to read and one to learn of room to write, and its way on and off a driver.
 *
 * <p>A request cannot be paused, only cancelled, and it lasts until a completion without {@code MORE}, whatever that
 * says. So a call down only changes what the socket wants, and {@link #updateRequests} acts on it once a turn. The descriptor
 * stays open until the last request has ended: closing would cancel nothing, and a queued request would meet whatever
 * got the number next.
 */
abstract sealed class UringSocket<L extends Socket.Listener> implements OnRawSocket<L>
        permits UringStream, UringAcceptor, UringPackets {
    private enum SocketState {
        DETACHED,
        ATTACHED,
        DETACHING,
        CLOSING,
        CLOSED
    }

    private enum RequestState {
        NONE,
        ACTIVE,
        CANCELLING
    }

    final PosixSocket raw;

    /** Whether a send has been queued and its completion not yet seen. */
    boolean sendQueued;

    private @Nullable UringDriver driver;
    private @Nullable L listener;
    private int slot;
    private SocketState state = SocketState.DETACHED;
    private RequestState read = RequestState.NONE;
    private RequestState writable = RequestState.NONE;
    private boolean reading;
    private boolean aborting;

    /** Whether the read request is a poll, because a receive would fail at once where it should wait. */
    private boolean pollsFirst;

    // Which of the driver's queues hold it. It leaves only when none does, as another thread may own it next.
    private boolean inChanged;
    private boolean inStarting;
    private boolean inDue;

    UringSocket(PosixSocket raw) {
        this.raw = raw;
    }

    /** Whether a read request makes sense in the socket's state. */
    abstract boolean canRead();

    /** Queues the one request that reads. */
    abstract void queueRead(SubmissionQueue queue, long token);

    /** Handles a completion of that request, also while closing. It owns the data. */
    abstract void onRead(int result, int flags, @Nullable Segment data) throws IOException;

    /** The poll that stood in for a read request has completed. */
    void onPolled() {}

    /** Deals with what was thrown while the open socket was served. It does not throw. */
    void onFault(Throwable cause) {
        SocketFaults.tell(listener(), cause);
        close(this instanceof UringStream);
    }

    /** Whether the standing read request must be cancelled, so that one of another kind can replace it. */
    boolean readIsOutdated() {
        return false;
    }

    /** Whether the socket is about to read directly, which it may do only once no read request is left. */
    boolean isChecking() {
        return false;
    }

    /** Whether nothing that a check waits for is left in the kernel. */
    boolean canAnswerCheck() {
        return false;
    }

    /** Whether a send or a connect waits for the socket to be writable. */
    boolean awaitsWritable() {
        return false;
    }

    /** Whether it wants the same poll for the hang-ups that it reports. */
    boolean awaitsHangUp() {
        return false;
    }

    /** The input has ended or failed, though there may be data before that. */
    void onHangUp() {}

    /** The socket may have become writable. */
    void onWritable() {}

    /** Fires what {@link #scheduleEvent()} was called for, if anything. */
    void onDue() throws IOException {}

    /** Forgets what was asked of the socket on this driver, such as a send that waits for room. */
    void onLeave() {}

    @Override
    public final RawSocket raw() {
        return raw;
    }

    @Override
    public final void attach(Driver to, L events) throws IOException {
        checkOpen();
        if (state != SocketState.DETACHED) {
            throw new IllegalStateException("the socket already has a loop");
        }
        if (!(to instanceof UringDriver uring)) {
            throw new IllegalArgumentException("the socket needs a loop of its own transport");
        }
        uring.checkOpen();
        slot = uring.add(this);
        driver = uring;
        listener = events;
        state = SocketState.ATTACHED;
        reading = false;
        if (awaitsWritable()) {
            changed();
        }
    }

    @Override
    public final void setReading(boolean wanted) {
        if (reading != wanted) {
            reading = wanted;
            changed();
        }
    }

    @Override
    public final void detach() {
        if (state == SocketState.ATTACHED) {
            state = SocketState.DETACHING;
            changed();
        }
    }

    @Override
    public final void close() {
        close(false);
    }

    final void close(boolean abort) {
        if (isClosing()) {
            return;
        }
        aborting = abort;
        if (state == SocketState.DETACHED) {
            closeDescriptor();
        } else {
            state = SocketState.CLOSING;
            changed();
        }
    }

    final void closeSilently() {
        listener = null;
        close();
    }

    private void closeDescriptor() {
        state = SocketState.CLOSED;
        if (aborting) {
            raw.abort();
        } else {
            raw.close();
        }
    }

    final boolean isClosing() {
        return state == SocketState.CLOSING || state == SocketState.CLOSED;
    }

    /** Whether it is on a driver and staying there. */
    final boolean isAttached() {
        return state == SocketState.ATTACHED;
    }

    final boolean wantsRead() {
        return reading && isAttached() && canRead();
    }

    /** Whether the kernel may be reading, in which case a direct read would race it. */
    final boolean hasReadRequest() {
        return read != RequestState.NONE;
    }

    final UringDriver driver() {
        return requireNonNull(driver, "the socket is not attached");
    }

    final void checkOpen() throws ClosedChannelException {
        if (isClosing()) {
            throw new ClosedChannelException();
        }
    }

    /** The driver, unless the seam allows no send now. */
    final UringDriver driverToSend(boolean sending) {
        if (sending || state == SocketState.DETACHING) {
            throw new IllegalStateException(sending ? "a send is in flight" : "the socket is leaving its loop");
        }
        return driver();
    }

    final long token(int kind) {
        return Token.of(driver().sockets.token(slot), kind);
    }

    final L listener() {
        return requireNonNull(listener);
    }

    /** Has the driver call {@link #updateRequests} before its next wait, or lets a leaving socket go. */
    final void changed() {
        if (driver == null) {
            return;
        }
        if (mayLeave()) {
            scheduleEvent();
        } else if (!inChanged) {
            inChanged = true;
            driver.changed.addLast(this);
        }
    }

    /** Has {@link #onDue()} called from a dispatch. */
    final void scheduleEvent() {
        if (!inDue) {
            inDue = true;
            driver().due.addLast(this);
        }
    }

    private boolean mayLeave() {
        return !isAttached()
                && read == RequestState.NONE
                && writable == RequestState.NONE
                && !sendQueued
                && !inChanged
                && !inStarting;
    }

    private boolean wantsPoll() {
        return isAttached() && (awaitsWritable() || awaitsHangUp());
    }

    /** Cancels the requests that it no longer wants, and joins the queue to start those that it lacks. */
    final void updateRequests(SubmissionQueue queue) {
        inChanged = false;
        if (read == RequestState.ACTIVE && (!wantsRead() || readIsOutdated() || isChecking())) {
            read = RequestState.CANCELLING;
            queue.cancel(token(Token.CANCEL_READ), token(Token.READ));
        }
        if (writable == RequestState.ACTIVE && !wantsPoll()) {
            writable = RequestState.CANCELLING;
            queue.cancel(token(Token.CANCEL_WRITABLE), token(Token.WRITABLE));
        }
        if (!inStarting && (lacksRead() || lacksPoll())) {
            inStarting = true;
            driver().starting.addLast(this);
        }
        if (mayLeave() || canAnswerCheck()) {
            scheduleEvent();
        }
    }

    private boolean lacksRead() {
        return read == RequestState.NONE && wantsRead() && !isChecking();
    }

    private boolean lacksPoll() {
        return writable == RequestState.NONE && wantsPoll();
    }

    /** Queues the requests that it still lacks, now that the driver has room for them. */
    final void start(SubmissionQueue queue) {
        inStarting = false;
        if (lacksPoll()) {
            // Every io_uring poll also reports that the peer has ended its output. Asking afresh after each refused
            // send would therefore spin on a half-closed connection, where a poll for edges says so once.
            writable = RequestState.ACTIVE;
            queue.pollEdges(token(Token.WRITABLE), raw.fd(), Uapi.POLLOUT);
        }
        if (lacksRead()) {
            read = RequestState.ACTIVE;
            if (pollsFirst) {
                queue.pollOnce(token(Token.READ), raw.fd(), Uapi.POLLIN);
            } else {
                queueRead(queue, token(Token.READ));
            }
        }
        if (mayLeave()) {
            scheduleEvent();
        }
    }

    final void readCompleted(int result, int flags, @Nullable Segment data) throws IOException {
        if ((flags & Uapi.CQE_F_MORE) == 0) {
            read = RequestState.NONE;
            changed();
        }
        if (pollsFirst) {
            pollsFirst = false;
            onPolled();
        } else if (result >= 0) {
            onRead(result, flags, data);
        } else if (Errno.EAGAIN.is(result)) {
            pollsFirst = true;
        } else if (!isCancellation(result)) {
            onRead(result, flags, null);
        }
    }

    /** Makes the next read request a poll. */
    final void pollFirst() {
        pollsFirst = true;
    }

    static boolean isCancellation(int result) {
        return Errno.ECANCELED.is(result) || Errno.EINTR.is(result);
    }

    /** Even if the poll failed, trying the send or the connect again tells more. */
    final void writableCompleted(int result, int flags) {
        if ((flags & Uapi.CQE_F_MORE) == 0) {
            writable = RequestState.NONE;
        }
        changed();
        if (result > 0 && (result & (Uapi.POLLERR | Uapi.POLLHUP | Uapi.POLLRDHUP)) != 0) {
            onHangUp();
        }
        if (isAttached()) {
            onWritable();
        }
    }

    /** A cancel found nothing. Usually its target had just ended, but one that is between two waits is missed too. */
    final void cancelMissed(int kind) {
        if (kind == Token.CANCEL_READ && read == RequestState.CANCELLING) {
            read = RequestState.ACTIVE;
            changed();
        } else if (kind == Token.CANCEL_WRITABLE && writable == RequestState.CANCELLING) {
            writable = RequestState.ACTIVE;
            changed();
        }
    }

    final void fireDue() {
        inDue = false;
        try {
            if (!isClosing()) {
                onDue();
            }
        } catch (Throwable e) {
            fault(e);
        }
        if (driver != null && mayLeave() && !inDue) {
            leave();
        }
    }

    /** Something was thrown while this socket was served, which must cost no other. */
    final void fault(Throwable cause) {
        if (isClosing()) {
            SocketFaults.log("The listener of a closed socket threw", cause);
        } else {
            onFault(cause);
        }
    }

    /** Leaves the driver, and fires the last event. */
    final void leave() {
        driver().remove(this, slot);
        L events = listener;
        driver = null;
        listener = null;
        onLeave();
        if (state == SocketState.DETACHING) {
            state = SocketState.DETACHED;
            SocketFaults.fireLastEvent(requireNonNull(events), false);
            return;
        }
        closeDescriptor();
        if (events != null) {
            SocketFaults.fireLastEvent(events, true);
        }
    }
}
