package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.Promise;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The bytes and files that wait for the socket, and the one send that is in flight. It never calls user code. */
final class WriteQueue {
    private static final int SENDS_AT_A_TIME = 16;

    private static final byte SENDING = 0;
    private static final byte SHUT = 1;
    private static final byte FAILED = 2;

    private final Connection connection;

    /** What encoders write into. The kernel never sees it, so nothing that they do can free memory in flight. */
    private final Buffer sink;

    // The pool's chains, and only while there is something to send.
    private Chain pending = Chain.RESTING;
    private Chain sending = Chain.RESTING;

    private @Nullable Milestones milestones;
    private int quietBytes = -1;
    private boolean inFlight;
    private boolean shutdownWanted;
    private boolean closeWanted;

    /** A byte where an enum would be clearer, as this class is then eight bytes smaller for every connection. */
    private byte state = SENDING;

    WriteQueue(Connection connection) {
        this.connection = connection;
        sink = Node.BUFFERS.wrap(Chain.RESTING, connection.lease);
    }

    Buffer sink() {
        if (pending == Chain.RESTING) {
            wakeUp();
        }
        return sink;
    }

    void add(Buffer bytes) {
        if (bytes != sink) {
            sink().write(bytes);
        }
    }

    private void wakeUp() {
        SegmentPool pool = connection.core.pool();
        pending = pool.takeChain();
        sending = pool.takeChain();
        pending.mayUseHeapScratch = connection.inbound.isPumping();
        Node.BUFFERS.bind(sink, pending);
    }

    private void rest() {
        if (pending != Chain.RESTING) {
            SegmentPool pool = connection.core.pool();
            pool.recycle(sending);
            pool.recycle(pending);
            pending = Chain.RESTING;
            sending = Chain.RESTING;
            Node.BUFFERS.bind(sink, Chain.RESTING);
        }
    }

    /** The connection's own callbacks, which may write many small messages, have begun or ended. */
    void batchChanged() {
        if (pending != Chain.RESTING) {
            pending.mayUseHeapScratch = connection.inbound.isPumping();
            pending.leaveHeapScratch();
        }
    }

    /** Whether the last write may have changed anything for {@link Flow}. */
    boolean needsAttention() {
        return pending.size > quietBytes;
    }

    /** A flush has been asked for, so writes need no attention until the queue holds this much. */
    void stayQuietUpTo(long bytes) {
        quietBytes = Math.clamp(bytes - sending.size, -1, Integer.MAX_VALUE);
    }

    void attendToNextWrite() {
        quietBytes = -1;
    }

    void add(FileTransfer file) {
        if (file.remaining() == 0) {
            return;
        }
        if (state == SENDING) {
            milestones().addFile(seal(), file);
        } else {
            file.fail(connection.closedError());
        }
    }

    void signal(Signal signal) {
        switch (signal.kind()) {
            case FLUSH -> mark(requireNonNull(signal.promise()));
            case SHUTDOWN_OUTPUT -> {
                shutdownWanted = true;
                // A stage may have begun this by itself, and the channel must not take writes that will never leave.
                connection.outbound.end();
                connection.flow.outputEnded();
            }
            case CLOSE -> closeWanted = true;
        }
        send(signal.kind() == Signal.Kind.FLUSH);
        connection.core.requestFlush(connection);
    }

    private void mark(Promise<@Nullable Void> sent) {
        if (state == FAILED || (state == SHUT && hasNewBytes()) || connection.inbound.isDead()) {
            sent.fail(connection.closedError());
        } else if (state == SHUT) {
            sent.succeed(null);
        } else {
            milestones().addFlush(seal(), sent);
        }
    }

    private Milestones milestones() {
        if (milestones == null) {
            milestones = new Milestones();
        }
        return milestones;
    }

    /** Puts what was written out of the encoders' reach, and returns how many bytes wait in memory. */
    private long seal() {
        attendToNextWrite();
        if (pending.size > 0) {
            pending.drainTo(sending);
        }
        return sending.size;
    }

    long memoryBytes() {
        return pending.size + sending.size;
    }

    long fileBytes() {
        return milestones == null ? 0 : milestones.fileBytes();
    }

    boolean hasNewBytes() {
        return pending.size > 0;
    }

    boolean isEmpty() {
        return pending.size + sending.size + fileBytes() == 0;
    }

    /** Whether a close has passed every stage. */
    boolean isClosing() {
        return closeWanted;
    }

    /** Whether the output has ended, and all of it was sent. */
    boolean isShut() {
        return state == SHUT;
    }

    /**
     * Sends until the queue is empty, a send stays in flight, or other connections are due a turn.
     *
     * @param urgent whether a driver that gathers the turn's sends into one system call must make an exception
     */
    void send(boolean urgent) {
        attendToNextWrite();
        if (state != SENDING) {
            if (hasNewBytes()) {
                // A stage's own end of output has overtaken them, and no later flush may claim that they were sent.
                connection.outbound.refuseWrites();
            }
            pending.clear();
            rest();
            return;
        }
        try {
            for (int count = 0; !inFlight && !isEmpty() && !connection.inbound.isDead(); count++) {
                if (count == SENDS_AT_A_TIME) {
                    connection.wake();
                    return;
                }
                long taken = sendOnce(connection.socket, urgent);
                inFlight = taken == StreamSocket.IN_FLIGHT;
                if (!inFlight) {
                    advance(taken);
                }
            }
            if (isEmpty()) {
                rest();
                if (shutdownWanted) {
                    shutdown();
                }
            }
        } catch (IOException e) {
            sendFailed(e);
        }
    }

    private long sendOnce(StreamSocket socket, boolean urgent) throws IOException {
        long limit = seal();
        FileTransfer file = currentFile();
        if (file != null) {
            return file.send(connection, socket);
        }
        long bytes = sending.prepareSend(milestones == null ? limit : milestones.bytesBeforeFile());
        Segment first = requireNonNull(sending.first);
        return urgent ? socket.sendNow(first, bytes) : socket.send(first, bytes);
    }

    void sent(long bytes) {
        inFlight = false;
        advance(bytes);
    }

    private void advance(long bytes) {
        if (currentFile() == null) {
            sending.skip(bytes);
        }
        if (milestones != null) {
            milestones.advance(bytes);
        }
        connection.noteSent(bytes);
    }

    private @Nullable FileTransfer currentFile() {
        return milestones == null ? null : milestones.currentFile();
    }

    /** Ends the output. The queue must be empty. */
    void shutdown() throws IOException {
        if (state == SENDING && !connection.inbound.isDead()) {
            connection.socket.shutdownOutput();
            state = SHUT;
            connection.flow.outputShut();
        }
    }

    void sendFailed(IOException cause) {
        boolean inFile = currentFile() != null;
        inFlight = false;
        discard(cause);
        if (inFile && !ChannelEvents.isReset(cause)) {
            // The socket may be sound, and its peer must not take the bytes so far for the whole.
            connection.abort(cause);
        } else {
            connection.socketFailed(cause);
        }
    }

    /** Drops everything. No send may be in flight. */
    void discard(Throwable cause) {
        state = state == SHUT ? SHUT : FAILED;
        pending.clear();
        sending.clear();
        rest();
        if (milestones != null) {
            milestones.fail(cause);
        }
    }
}
