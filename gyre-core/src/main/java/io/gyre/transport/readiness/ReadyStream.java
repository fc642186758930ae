package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.OpenFile;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import org.jspecify.annotations.Nullable;

/** A TCP or Unix domain connection on the readiness driver. */
final class ReadyStream extends ReadySocket<StreamSocket.Listener> implements StreamSocket {
    private static final int RECEIVES_PER_TURN = 4;

    /** A connect whose outcome the listener has not heard. */
    private record Attempt(SocketAddress remote, @Nullable IOException failure) {}

    private record Region(OpenFile file, long position) {}

    private @Nullable Attempt attempt;

    // The send in flight, of segments or of a file.
    private @Nullable Segment first;
    private @Nullable Region region;
    private long bytes;

    // A Unix domain receive stops short at a message that carries descriptors, whatever is behind it.
    private ReadyStream(RawSocket raw, int flags, boolean unix) {
        super(raw, flags | (unix ? UNIX | READ_ON : 0));
    }

    static ReadyStream unconnected(RawSocket raw, boolean unix) {
        return new ReadyStream(raw, 0, unix);
    }

    static ReadyStream accepted(RawSocket raw, boolean unix) {
        return new ReadyStream(raw, ACTIVE, unix);
    }

    @Override
    public void bind(SocketAddress local) throws IOException {
        raw.bind(local);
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
        if (has(ACTIVE) || attempt != null) {
            throw has(ACTIVE) ? new AlreadyConnectedException() : new ConnectionPendingException();
        }
        attempt = new Attempt(remote, null);
        try {
            set(raw.connect(remote) ? CONNECT_ENDED : CONNECTING);
            register();
        } catch (IOException e) {
            connectEnded(new Attempt(remote, e));
        }
    }

    private void connectEnded(Attempt outcome) {
        attempt = outcome;
        clear(CONNECTING);
        set(CONNECT_ENDED);
        waitsChanged();
    }

    @Override
    void reportCompleted() {
        if (!has(CONNECT_ENDED)) {
            return;
        }
        IOException failure = requireNonNull(attempt).failure;
        attempt = null;
        clear(CONNECT_ENDED);
        if (failure != null) {
            listener().connectFailed(failure);
        } else {
            set(ACTIVE);
            waitsChanged();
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
            boolean unwatched = has(ACTIVE) && (!has(READING) || has(INPUT_ENDED));
            listener().checked(unwatched ? driver().transfers().takeFailure(raw) : null);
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
        Attempt pending = requireNonNull(attempt);
        try {
            if (raw.finishConnect(pending.remote)) {
                connectEnded(pending);
            } else {
                clear(WRITABLE);
            }
        } catch (IOException e) {
            connectEnded(new Attempt(pending.remote, e));
        }
        reportCompleted();
    }

    private void receive() {
        ReadinessDriver driver = driver();
        Segment segment = driver.pool.take(SegmentPool.LARGEST);
        int count;
        try {
            count = driver.transfers().receive(raw, segment);
        } catch (IOException e) {
            segment.release();
            endInput().receiveFailed(e);
            return;
        }
        if (count > 0) {
            // A short receive has drained the socket, and whatever comes next will be announced.
            if (segment.room() > 0 && !has(READ_ON)) {
                clear(READABLE);
            }
            listener().received(segment);
            return;
        }
        segment.release();
        if (count == Transfers.END) {
            endInput().endOfInput();
        } else {
            clear(READABLE);
        }
    }

    private StreamSocket.Listener endInput() {
        set(INPUT_ENDED);
        waitsChanged();
        return listener();
    }

    @Override
    public long send(Segment data, long count) throws IOException {
        checkConnected();
        checkCanSend();
        long sent = driver().transfers().send(raw, data, count);
        if (sent == IN_FLIGHT) {
            first = data;
            bytes = count;
            awaitRoom();
        }
        return sent;
    }

    @Override
    public long sendFile(OpenFile file, long position, long count) throws IOException {
        checkConnected();
        checkCanSend();
        long sent = driver().transfers().sendFile(raw, file, position, count);
        if (sent == IN_FLIGHT) {
            region = new Region(file, position);
            bytes = count;
            awaitRoom();
        }
        return sent;
    }

    private void resumeSend() {
        Transfers transfers = driver().transfers();
        long sent;
        try {
            sent = region == null
                    ? transfers.send(raw, requireNonNull(first), bytes)
                    : transfers.sendFile(raw, region.file, region.position, bytes);
        } catch (IOException e) {
            sendEnded();
            listener().sendFailed(e);
            return;
        }
        if (sent == IN_FLIGHT) {
            clear(WRITABLE);
        } else {
            sendEnded();
            listener().sent(sent);
        }
    }

    @Override
    void dropSend() {
        first = null;
        region = null;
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
        ready(READABLE | READ_ON);
    }

    @Override
    public void abort() {
        raw.abort();
        close();
    }
}
