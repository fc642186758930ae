package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.SpliceTarget;
import io.gyre.transport.socket.RawStream;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Passes bytes from one TCP socket to another inside Linux. The kernel can only do that through a pipe, so a loop has
 * one for all its sockets, from its first splice on. The pipe is empty between calls, and so holds no connection's
 * state.
 */
final class Splicer implements AutoCloseable {
    private static final int NO_PIPE = -1;

    private final SegmentPool pool;
    private final Scratch scratch;
    private int readEnd = NO_PIPE;
    private int writeEnd = NO_PIPE;

    Splicer(SegmentPool pool, Scratch scratch) {
        this.pool = pool;
        this.scratch = scratch;
    }

    /** As {@link io.gyre.transport.socket.Transfers#splice}. */
    boolean splice(PosixSocket from, SpliceTarget target, Consumer<Segment> refused) throws IOException {
        if (!openPipe()) {
            return false;
        }
        // This is taken first, so that bytes which have left the socket are sure of a place.
        Segment rest = pool.take(SegmentPool.LARGEST);
        boolean hasRest = false;
        try {
            int count = move(from.fd(), writeEnd, rest.room());
            if (count == 0 || mayBeRetried(count)) {
                return false;
            } else if (count < 0) {
                throw from.failure(count, "receive from");
            }
            emptyPipe(count, target, rest);
            hasRest = rest.length() > 0;
        } finally {
            if (!hasRest) {
                rest.release();
            }
        }
        if (hasRest) {
            refused.accept(rest);
        }
        return true;
    }

    private void emptyPipe(int count, SpliceTarget target, Segment rest) throws IOException {
        PosixSocket to = (PosixSocket) ((RawStream) target.socket()).raw();
        int sent = 0;
        int result;
        boolean emptied = false;
        try {
            // A call that falls short can swallow the target's reset. The next then fails, so that the reset is known
            // before a receive takes it for a clean end.
            do {
                result = move(readEnd, to.fd(), count - sent);
                sent += Math.max(result, 0);
            } while (result > 0 && sent < count);
            takeBack(count - sent, rest);
            emptied = true;
        } finally {
            if (!emptied) {
                // What is left in the pipe must never reach the next connection.
                close();
            }
        }
        target.took(sent);
        if (result < 0 && !mayBeRetried(result)) {
            target.sendFailed(to.failure(result, "send to"));
        }
    }

    private static boolean mayBeRetried(int result) {
        return Errno.EAGAIN.is(result) || Errno.EINTR.is(result);
    }

    /** Returns false if the process is out of descriptors, or a seccomp profile forbids the calls. */
    private boolean openPipe() {
        if (readEnd != NO_PIPE) {
            return true;
        }
        // A splice of no bytes succeeds with any descriptors, unless the call itself is refused.
        if (move(NO_PIPE, NO_PIPE, 0) < 0
                || scratch.call(Libc.PIPE2, scratch.address, Abi.O_CLOEXEC.value | Abi.O_NONBLOCK.value, 0) < 0) {
            return false;
        }
        readEnd = scratch.memory.getInt(0);
        writeEnd = scratch.memory.getInt(Integer.BYTES);
        return true;
    }

    // There is no flag against SIGPIPE here, but the JVM ignores that signal.
    private int move(int from, int to, int bytes) {
        return scratch.call(Libc.SPLICE, from, 0, to, 0, bytes, 0);
    }

    private void takeBack(int bytes, Segment into) throws IOException {
        if (bytes > 0) {
            int count = scratch.call(Libc.READ, readEnd, into.tailAddress(), bytes);
            if (count != bytes) {
                throw new IOException("a pipe gave back " + Errno.check(count, "read") + " of " + bytes + " bytes");
            }
            into.tail += count;
        }
    }

    /** The next splice opens a new pipe. */
    @Override
    public void close() {
        if (readEnd != NO_PIPE) {
            Scratch.closeDescriptor(readEnd);
            Scratch.closeDescriptor(writeEnd);
            readEnd = NO_PIPE;
            writeEnd = NO_PIPE;
        }
    }
}
