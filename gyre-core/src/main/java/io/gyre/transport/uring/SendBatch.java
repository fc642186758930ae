package io.gyre.transport.uring;

import io.gyre.buffer.internal.Segment;
import io.gyre.transport.posix.Messages;
import io.gyre.transport.posix.Scratch;

/** Queues small sends, to share the turn's one system call. */
final class SendBatch {
    /** From here on a system call of its own costs a send next to nothing, and frees its memory at once. */
    private static final int LARGE_BYTES = 32 * 1024;

    private static final int MOST_VECTORS = 32;
    private static final int MESSAGE_BYTES = Messages.HEADER_BYTES + MOST_VECTORS * Messages.VECTOR_BYTES;
    private static final int SCRATCH_BYTES = 16 * 1024;

    private final Ring ring;

    /** Headers and vectors. A send finishes as it is submitted, so they are free whenever the queue is empty. */
    private final Scratch scratch = new Scratch(SCRATCH_BYTES);

    private int used;
    private boolean unsubmitted;

    SendBatch(Ring ring) {
        this.ring = ring;
    }

    /** Returns false, having queued nothing, if the send is better made directly. */
    boolean add(long token, int fd, Segment first, long bytes) {
        if (bytes >= LARGE_BYTES || !ring.makeRoom(1)) {
            return false;
        }
        if (ring.submissions.pending() == 0) {
            used = 0;
        }
        if (bytes <= first.length()) {
            ring.submissions.send(token, fd, first.headAddress(), (int) bytes);
            unsubmitted = true;
            return true;
        }
        if (used + MESSAGE_BYTES > SCRATCH_BYTES) {
            return false;
        }
        int vectors = used + Messages.HEADER_BYTES;
        int count = Messages.gather(scratch.memory, vectors, MOST_VECTORS, first, bytes);
        if (count == MOST_VECTORS) {
            // There may be more pieces, and a direct send takes them all.
            return false;
        }
        Messages.header(scratch.memory, used, 0, 0, scratch.address + vectors, count);
        ring.submissions.sendMessage(token, fd, scratch.address + used);
        used = vectors + count * Messages.VECTOR_BYTES;
        unsubmitted = true;
        return true;
    }

    /** Whether a send was added since the last {@link #submitted()}. */
    boolean isUnsubmitted() {
        return unsubmitted;
    }

    void submitted() {
        unsubmitted = false;
    }

    void close() {
        scratch.close();
    }
}
