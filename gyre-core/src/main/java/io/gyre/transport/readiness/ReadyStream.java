package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.OpenFile;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.socket.NoBufferSpaceException;
import io.gyre.transport.socket.PendingConnect;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.RawStream;
import io.gyre.transport.socket.SendSources;
import io.gyre.transport.socket.SendSources.FilePart;
import io.gyre.transport.socket.SocketFaults;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;

/** A TCP or Unix domain connection on the readiness driver. */
final class ReadyStream extends ReadySocket<StreamSocket.Listener> implements RawStream {
    private static final int RECEIVES_PER_TURN = 4;

    private @Nullable PendingConnect connect;

    /** One of the {@link SendSources}, while a send is in flight. */
    private @Nullable Object sendSource;

    private long sendBytes;

    // A Unix domain receive stops short at a message that carries descriptors, whatever is behind it.
    private ReadyStream(RawSocket raw, int flags) {
        super(raw, flags | (raw.family() == StandardProtocolFamily.UNIX ? READ_UNTIL_EMPTY : 0));
    }

    static ReadyStream unconnected(RawSocket raw) {
        return new ReadyStream(raw, 0);
    }

    static ReadyStream accepted(RawSocket raw) {
        return new ReadyStream(raw, ACTIVE);
    }

    /** macOS refuses every option once a connection has been reset. The next receive or send reports the reset. */
    @Override
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        try {
            raw.setOption(option, value);
        } catch (SocketException e) {
            if (!has(ACTIVE) || acceptsOptions()) {
                throw e;
            }
        }
    }

    private boolean acceptsOptions() throws IOException {
        try {
            raw.setOption(StandardSocketOptions.SO_LINGER, raw.getOption(StandardSocketOptions.SO_LINGER));
            return true;
        } catch (SocketException e) {
            return false;
        }
    }

    @Override
    public @Nullable SocketAddress remoteAddress() throws IOException {
        return has(ACTIVE) ? raw.remoteAddress() : null;
    }

    @Override
    public void connect(SocketAddress remote) {
        if (isClosed()) {
            return;
        }
        if (has(ACTIVE) || connect != null) {
            throw has(ACTIVE) ? new AlreadyConnectedException() : new ConnectionPendingException();
        }
        connect = PendingConnect.start(raw, remote);
        if (connect.failure() != null) {
            recordOutcome(connect);
            return;
        }
        set(connect.done() ? CONNECT_DONE : CONNECTING);
        try {
            register();
        } catch (IOException e) {
            recordOutcome(new PendingConnect(remote, true, e));
        }
    }

    private void recordOutcome(PendingConnect outcome) {
        connect = outcome;
        clear(CONNECTING);
        set(CONNECT_DONE);
        updateInterest();
    }

    @Override
    void reportCompleted() {
        if (!has(CONNECT_DONE)) {
            return;
        }
        IOException failure = requireNonNull(connect).failure();
        connect = null;
        clear(CONNECT_DONE);
        if (failure != null) {
            listener().connectFailed(failure);
        } else {
            set(ACTIVE);
            updateInterest();
            listener().connected();
        }
    }

    @Override
    void serve() {
        boolean checking = has(CHECKING);
        if (checking) {
            // The poller may be behind, so the calls themselves find out.
            set(READABLE | WRITABLE);
        }
        if (mayWrite()) {
            if (has(CONNECTING)) {
                finishConnect();
            } else {
                resumeSend();
            }
        }
        for (int left = RECEIVES_PER_TURN; left > 0 && mayRead(); left--) {
            receive();
        }
        if (checking && !isLeaving()) {
            clear(CHECKING);
            // A socket that is reading meets its failure in a receive, behind the input that came first.
            boolean noReceiveToCome = has(ACTIVE) && (!has(READING) || has(INPUT_ENDED));
            listener().checked(noReceiveToCome ? driver().transfers().takeFailure(raw) : null);
        }
    }

    @Override
    public void check() {
        if (!isLeaving()) {
            ready(CHECKING);
        }
    }

    @Override
    public long undeliveredBytes() {
        return isClosed() ? UNKNOWN : driver().transfers().undeliveredBytes(raw);
    }

    private void finishConnect() {
        PendingConnect progress = requireNonNull(connect).poll(raw);
        if (progress.done()) {
            recordOutcome(progress);
        } else {
            clear(WRITABLE);
        }
        reportCompleted();
    }

    private void receive() {
        ReadinessDriver driver = driver();
        SpliceTarget target = listener().spliceTarget();
        Segment segment;
        int count;
        try {
            if (target != null && driver.transfers().splice(raw, target, listener()::received)) {
                return;
            }
            segment = driver.pool.take(SegmentPool.LARGEST);
            count = driver.transfers().receiveOrRelease(raw, segment);
        } catch (IOException e) {
            markInputEnded().receiveFailed(e);
            return;
        }
        if (count > 0) {
            // A short receive has drained the socket, and whatever comes next will be announced.
            if (segment.room() > 0 && !has(READ_UNTIL_EMPTY)) {
                clear(READABLE);
            }
            listener().received(segment);
        } else if (count == Transfers.END) {
            markInputEnded().endOfInput();
        } else {
            clear(READABLE);
        }
    }

    private StreamSocket.Listener markInputEnded() {
        set(INPUT_ENDED);
        updateInterest();
        return listener();
    }

    @Override
    public long send(Segment first, long bytes) throws IOException {
        return startSend(first, bytes);
    }

    @Override
    public long sendFile(OpenFile file, long position, long bytes) throws IOException {
        return startSend(new FilePart(file, position), bytes);
    }

    private long startSend(Object source, long bytes) throws IOException {
        checkConnected();
        checkCanSend();
        long sent = trySend(source, bytes);
        if (sent == IN_FLIGHT) {
            sendSource = source;
            sendBytes = bytes;
            awaitRoom();
        }
        return sent;
    }

    private long trySend(Object source, long bytes) throws IOException {
        try {
            return SendSources.send(driver().transfers(), raw, source, bytes);
        } catch (NoBufferSpaceException e) {
            backOff();
            return IN_FLIGHT;
        }
    }

    private void resumeSend() {
        long sent;
        try {
            sent = trySend(requireNonNull(sendSource), sendBytes);
        } catch (IOException e) {
            sendFinished();
            listener().sendFailed(e);
            return;
        }
        if (sent == IN_FLIGHT) {
            clear(WRITABLE);
        } else {
            sendFinished();
            listener().sent(sent);
        }
    }

    @Override
    void dropSend() {
        sendSource = null;
    }

    private void checkConnected() {
        if (!has(ACTIVE) && !isClosed()) {
            throw new NotYetConnectedException();
        }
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
        // Not every poller announces an end that this side made.
        ready(READABLE | READ_UNTIL_EMPTY);
    }

    @Override
    void onFault(Throwable cause) {
        SocketFaults.tell(listener(), cause);
        abort();
    }

    @Override
    public void abort() {
        deregisterIfShared();
        raw.abort();
        close();
    }
}
