package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.OpenFile;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.socket.PendingConnect;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.RawStream;
import io.gyre.transport.socket.SendSources;
import io.gyre.transport.socket.SendSources.FilePart;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;

/**
 * A connection.
 *
 * <p>Small messages arrive through a multishot receive, which costs no request each. A peer that sends more than a
 * buffer holds would use up the shared ones that way, in small pieces. So its socket changes to single receives, and
 * follows each with direct reads into large segments, which a stop ends at once.
 */
final class UringStream extends UringSocket<StreamSocket.Listener> implements RawStream {
    /** How many small receives in a row bring a socket back to multishot. */
    private static final byte SMALL_RECEIVES_TO_LEAVE_BULK = 8;

    private static final int DIRECT_READS = 4;

    private enum Check {
        NONE,
        /** The send that was queued at the call has to complete first. */
        AFTER_SEND,
        WANTED
    }

    private Check check = Check.NONE;
    private @Nullable PendingConnect connect;
    private boolean connected;
    private boolean inputEnded;
    private boolean multishot;
    private boolean hungUp;

    /** How many more small receives it takes until the peer no longer counts as sending in bulk. */
    private byte bulkReceivesLeft;

    /** One of the {@link SendSources}, while a send is in flight. Unless that is queued, it waits for room. */
    private @Nullable Object sendSource;

    private long sendBytes;

    UringStream(PosixSocket raw, boolean connected) {
        super(raw);
        this.connected = connected;
    }

    static UringStream accepted(RawSocket raw) {
        return new UringStream((PosixSocket) raw, true);
    }

    @Override
    public @Nullable SocketAddress remoteAddress() throws IOException {
        return connected ? raw.remoteAddress() : null;
    }

    @Override
    public void connect(SocketAddress remote) {
        if (isClosing()) {
            return;
        }
        if (connected) {
            throw new AlreadyConnectedException();
        }
        if (connect != null) {
            throw new ConnectionPendingException();
        }
        connect = PendingConnect.start(raw, remote);
        if (connect.done()) {
            scheduleEvent();
        } else {
            changed();
        }
    }

    @Override
    void onDue() {
        reportConnect();
        if (canAnswerCheck()) {
            answerCheck();
        }
    }

    /**
     * The ring may hold this socket's input in many places: in a completion, in the overflow list, in work that the
     * kernel has deferred, or not at all for lack of a buffer. Cancelling the receive empties them all in order, and
     * direct calls then see the socket as it is.
     */
    @Override
    public void check() {
        if (isAttached()) {
            check = sendQueued ? Check.AFTER_SEND : Check.WANTED;
            changed();
        }
    }

    @Override
    boolean isChecking() {
        return check != Check.NONE && isAttached();
    }

    @Override
    boolean canAnswerCheck() {
        return check == Check.WANTED && isAttached() && !hasReadRequest();
    }

    private void answerCheck() {
        check = Check.NONE;
        changed();
        onWritable();
        readDirectly();
        if (isAttached()) {
            // A socket that is reading meets its failure in a receive, behind the input that came first.
            listener().checked(connected && !wantsRead() ? driver().transfers().takeFailure(raw) : null);
        }
    }

    @Override
    public long undeliveredBytes() {
        return isClosing() ? UNKNOWN : driver().transfers().undeliveredBytes(raw);
    }

    private void reportConnect() {
        if (connect == null || !connect.done()) {
            return;
        }
        IOException failure = connect.failure();
        connect = null;
        if (failure != null) {
            listener().connectFailed(failure);
            return;
        }
        connected = true;
        changed();
        listener().connected();
    }

    @Override
    boolean canRead() {
        return connected && !inputEnded;
    }

    @Override
    void queueRead(SubmissionQueue queue, long token) {
        if (raw.passesDescriptors()) {
            // The ring's receive would close the descriptors that come with the bytes.
            pollFirst();
            queue.pollOnce(token, raw.fd(), Uapi.POLLIN);
            return;
        }
        multishot = suitsMultishot();
        driver().buffers.expectReceive();
        queue.receive(token, raw.fd(), multishot);
    }

    /**
     * A single receive cannot miss the end of the stream. A Unix domain socket always takes those, as its receive can
     * also stop short at a message that carries descriptors.
     */
    private boolean suitsMultishot() {
        return bulkReceivesLeft == 0 && !hungUp && !isUnix();
    }

    @Override
    boolean awaitsHangUp() {
        return driver().multishotMissesEnds && wantsRead() && suitsMultishot();
    }

    @Override
    void onHangUp() {
        hungUp = true;
    }

    private boolean isUnix() {
        return raw.family() == StandardProtocolFamily.UNIX;
    }

    @Override
    boolean readIsOutdated() {
        return multishot && !suitsMultishot();
    }

    @Override
    void onRead(int result, int flags, @Nullable Segment data) {
        if (isClosing()) {
            if (data != null) {
                data.release();
            }
        } else if (data != null) {
            received(data, flags);
        } else if (!Errno.ENOBUFS.is(result)) {
            reportEndOfInput(result == 0 ? null : raw.failure(result, "receive from"));
        } else if (driver().buffers.isOutOfMemory()) {
            // A receive fails for lack of a buffer even on an idle socket, so repeating it would spin.
            pollFirst();
        } else if (!readIsOutdated()) {
            // A socket that is changing to single receives used the buffers up itself, and is no reason to add more.
            driver().buffers.ranOut();
        }
    }

    @Override
    void onPolled() {
        if (raw.passesDescriptors() || driver().buffers.isOutOfMemory()) {
            // If there is no memory for this either, that costs only a socket that has input.
            readDirectly();
        }
    }

    private void received(Segment data, int flags) {
        // Older kernels do not say whether a Unix domain socket has more.
        boolean more =
                data.length() == ReceiveBuffers.BUFFER_BYTES && ((flags & Uapi.CQE_F_SOCK_NONEMPTY) != 0 || isUnix());
        if (more) {
            bulkReceivesLeft = SMALL_RECEIVES_TO_LEAVE_BULK;
            changed();
        } else if (bulkReceivesLeft > 0 && !multishot) {
            // The request has ended, so the socket is already due to have its requests updated.
            bulkReceivesLeft--;
        }
        listener().received(data);
        if (more && !hasReadRequest()) {
            readDirectly();
        }
    }

    private void readDirectly() {
        boolean more = true;
        for (int budget = DIRECT_READS; more && budget > 0 && wantsRead(); budget--) {
            SpliceTarget target = listener().spliceTarget();
            Segment segment;
            int count;
            try {
                if (target != null && driver().transfers().splice(raw, target, listener()::received)) {
                    continue;
                }
                segment = driver().pool.take(SegmentPool.LARGEST);
                count = driver().transfers().receiveOrRelease(raw, segment);
            } catch (IOException e) {
                reportEndOfInput(e);
                return;
            }
            more = count > 0 && segment.room() == 0;
            if (count > 0) {
                listener().received(segment);
            } else if (count == Transfers.END) {
                reportEndOfInput(null);
            }
        }
    }

    private void reportEndOfInput(@Nullable IOException failure) {
        inputEnded = true;
        if (failure == null) {
            listener().endOfInput();
        } else {
            listener().receiveFailed(failure);
        }
    }

    @Override
    public long send(Segment first, long bytes) throws IOException {
        checkConnected();
        sendQueued = !raw.needsDirectSends()
                && driverToSend(isSending()).sends().add(token(Token.SEND), raw.fd(), first, bytes);
        return sendQueued ? inFlight(first, bytes) : sendNow(first, bytes);
    }

    @Override
    public long sendNow(Segment first, long bytes) throws IOException {
        return sendDirectly(first, bytes);
    }

    private long sendDirectly(Object source, long bytes) throws IOException {
        checkConnected();
        long sent = SendSources.send(driverToSend(isSending()).transfers(), raw, source, bytes);
        if (sent > 0) {
            return sent;
        }
        changed();
        return inFlight(source, bytes);
    }

    @Override
    public boolean isSendDeferred() {
        return sendQueued;
    }

    private long inFlight(Object source, long bytes) {
        sendSource = source;
        sendBytes = bytes;
        return IN_FLIGHT;
    }

    @Override
    public long sendFile(OpenFile file, long position, long bytes) throws IOException {
        // The ring could only splice, through a pipe and a thread of the kernel's.
        return sendDirectly(new FilePart(file, position), bytes);
    }

    private boolean isSending() {
        return sendSource != null;
    }

    void sendCompleted(int result) {
        sendQueued = false;
        boolean noRoom = result <= 0 && (result == 0 || Errno.EAGAIN.is(result) || isCancellation(result));
        if (check == Check.AFTER_SEND) {
            check = Check.WANTED;
        }
        if (noRoom || !isAttached() || isChecking()) {
            changed();
        }
        if (noRoom || isClosing()) {
            return;
        }
        dropSend();
        if (result > 0) {
            listener().sent(result);
        } else {
            listener().sendFailed(raw.failure(result, "send to"));
        }
    }

    @Override
    boolean awaitsWritable() {
        return connect != null ? !connect.done() : isSending() && !sendQueued;
    }

    @Override
    void onWritable() {
        if (!awaitsWritable()) {
            return;
        }
        if (connect == null) {
            retrySend();
        } else {
            connect = connect.poll(raw);
            reportConnect();
        }
    }

    private void retrySend() {
        long sent;
        try {
            sent = SendSources.send(driver().transfers(), raw, requireNonNull(sendSource), sendBytes);
        } catch (IOException e) {
            dropSend();
            listener().sendFailed(e);
            return;
        }
        if (sent > 0) {
            dropSend();
            listener().sent(sent);
        }
    }

    @Override
    void onLeave() {
        check = Check.NONE;
        dropSend();
    }

    private void dropSend() {
        sendSource = null;
    }

    @Override
    public void shutdownOutput() throws IOException {
        checkConnected();
        raw.shutdownOutput();
    }

    @Override
    public void shutdownInput() throws IOException {
        checkConnected();
        raw.shutdownInput();
    }

    private void checkConnected() throws IOException {
        checkOpen();
        if (!connected) {
            throw new NotYetConnectedException();
        }
    }

    @Override
    public void abort() {
        close(true);
    }
}
