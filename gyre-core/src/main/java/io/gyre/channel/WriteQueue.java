package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Chain;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The bytes and files that wait for the socket, and the one send that is in flight. It never calls user code. */
final class WriteQueue {
    private static final int SENDS_AT_A_TIME = 16;

    /** A flush that completes when the stream has been sent up to a position. */
    private record Mark(long position, Promise<@Nullable Void> sent) {}

    private final Connection connection;
    private final Chain pending;
    private final Chain sending;
    private @Nullable ArrayDeque<Mark> marks;
    private @Nullable ArrayDeque<FileTransfer> files;
    private long quietBytes = -1;
    private long position;
    private long fileBytes;
    private boolean inFlight;
    private boolean shutdownWanted;
    private boolean closeWanted;

    /** Set once nothing more can be sent: the output was shut down, or a send failed. */
    private boolean finished;

    private boolean failed;

    WriteQueue(Connection connection) {
        this.connection = connection;
        pending = Node.BUFFERS.chain(connection.wire.sink());
        sending = new Chain(connection.core.pool());
    }

    /** The connection's own callbacks are about to run, and may write many small messages. */
    void beginBatch() {
        pending.mayUseBench = true;
    }

    void endBatch() {
        pending.mayUseBench = false;
        pending.leaveBench();
    }

    /** Whether the last write may have changed anything for {@link Flow}. */
    boolean needsAttention() {
        return pending.size > quietBytes;
    }

    /** A flush has been asked for, so writes need no attention until the queue holds this much. */
    void stayQuietUpTo(long bytes) {
        quietBytes = bytes - sending.size;
    }

    void attendToNextWrite() {
        quietBytes = -1;
    }

    void add(FileTransfer file) {
        if (file.remaining() > 0 && !finished) {
            if (files == null) {
                files = new ArrayDeque<>(2);
            }
            file.queuedAt = end();
            files.add(file);
            fileBytes += file.remaining();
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
        send();
        connection.core.requestFlush(connection);
    }

    private void mark(Promise<@Nullable Void> sent) {
        if (failed || connection.inbound.isDead()) {
            sent.fail(connection.closedError());
        } else if (finished) {
            sent.succeed(null);
        } else {
            if (marks == null) {
                marks = new ArrayDeque<>(2);
            }
            marks.add(new Mark(end(), sent));
            completeMarks();
        }
    }

    private long end() {
        attendToNextWrite();
        pending.drainTo(sending);
        return position + sending.size + fileBytes;
    }

    long memoryBytes() {
        return pending.size + sending.size;
    }

    long fileBytes() {
        return fileBytes;
    }

    boolean hasNewBytes() {
        return pending.size > 0;
    }

    boolean isEmpty() {
        return pending.size + sending.size + fileBytes == 0;
    }

    /** Whether a close has passed every stage. */
    boolean isClosing() {
        return closeWanted;
    }

    /** Whether the output has ended, and all of it was sent. */
    boolean isShut() {
        return finished && !failed;
    }

    /** Sends until the queue is empty, a send stays in flight, or other connections are due a turn. */
    void send() {
        attendToNextWrite();
        if (finished) {
            pending.clear();
            return;
        }
        try {
            for (int count = 0; !inFlight && !isEmpty() && !connection.inbound.isDead(); count++) {
                if (count == SENDS_AT_A_TIME) {
                    connection.wake();
                    return;
                }
                long taken = sendOnce(connection.socket);
                inFlight = taken == StreamSocket.IN_FLIGHT;
                if (!inFlight) {
                    advance(taken);
                }
            }
            if (shutdownWanted && isEmpty()) {
                shutdown();
            }
        } catch (IOException e) {
            sendFailed(e);
        }
    }

    private long sendOnce(StreamSocket socket) throws IOException {
        pending.drainTo(sending);
        FileTransfer file = files == null ? null : files.peek();
        if (file != null && file.queuedAt <= position) {
            return file.send(connection, socket);
        }
        long bytes = sending.prepareSend(file == null ? sending.size : file.queuedAt - position);
        return socket.send(requireNonNull(sending.first), bytes);
    }

    void sent(long bytes) {
        inFlight = false;
        advance(bytes);
    }

    private void advance(long bytes) {
        FileTransfer file = currentFile();
        if (file == null) {
            sending.skip(bytes);
        } else {
            fileBytes -= bytes;
            file.advance(bytes);
            if (file.remaining() == 0) {
                requireNonNull(files).remove();
            }
        }
        position += bytes;
        connection.noteSent(bytes);
        completeMarks();
    }

    private @Nullable FileTransfer currentFile() {
        FileTransfer file = files == null ? null : files.peek();
        return file != null && file.queuedAt <= position ? file : null;
    }

    private void completeMarks() {
        while (marks != null && !marks.isEmpty() && marks.element().position <= position) {
            marks.remove().sent.succeed(null);
        }
    }

    /** Ends the output. The queue must be empty. */
    void shutdown() throws IOException {
        if (!finished && !connection.inbound.isDead()) {
            connection.socket.shutdownOutput();
            finished = true;
            connection.flow.outputShut();
        }
    }

    void sendFailed(IOException cause) {
        boolean inFile = currentFile() != null;
        inFlight = false;
        discard(cause);
        if (inFile) {
            // The socket may be sound, and its peer must not take the bytes so far for the whole.
            connection.abort(cause);
        } else {
            connection.socketFailed(cause);
        }
    }

    /** Drops everything. No send may be in flight. */
    void discard(Throwable cause) {
        failed |= !finished;
        finished = true;
        pending.clear();
        sending.clear();
        fileBytes = 0;
        while (files != null && !files.isEmpty()) {
            files.remove().fail(cause);
        }
        while (marks != null && !marks.isEmpty()) {
            marks.remove().sent.fail(cause);
        }
    }
}
