package io.gyre.channel;

import io.gyre.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A handler's raw bytes, taken to another thread. What the handler leaves of them goes back in front of the input that
 * has arrived since, so that it is there at the next call, as it would be on the loop.
 */
final class BorrowedInput {
    private final HandlerNode borrower;

    /** The nearest node below that changes the input, or null for the socket. */
    private final @Nullable Node source;

    private final Buffer bytes;
    private final int offered;
    private boolean returning;
    private volatile boolean out = true;
    private volatile boolean pausedMeanwhile;

    BorrowedInput(HandlerNode borrower) {
        this.borrower = borrower;
        Node node = borrower.below();
        while (node != null && node.ignoresInput()) {
            node = node.below();
        }
        source = node;
        bytes = new Buffer().write(borrower.bytes());
        offered = bytes.size();
    }

    /** The bytes, on the heap. */
    Buffer bytes() {
        return bytes;
    }

    boolean isOut() {
        return out;
    }

    void paused() {
        pausedMeanwhile = true;
    }

    /**
     * Gives back what is left, and then runs a task: at once if nothing is, and otherwise on the loop. Any thread
     * may call it, one at a time. Later calls do nothing.
     */
    void giveBack(Runnable then) {
        if (returning) {
            return;
        }
        returning = true;
        if (bytes.isEmpty()) {
            out = false;
            then.run();
            return;
        }
        // It is moved, so that a handler that wrongly keeps its buffer cannot touch the bytes any more.
        Buffer left = new Buffer().write(bytes);
        PipelineRunner runner = borrower.runner;
        runner.onLoop(() -> runner.input().defer(null, () -> {
            out = false;
            then.run();
            putBack(left);
        }));
    }

    private void putBack(Buffer left) {
        PipelineRunner runner = borrower.runner;
        Node node = reader();
        long limit = runner.limits().maxUnreadBytes();
        boolean untouched = left.size() == offered && node == borrower;
        boolean nothingNew = node.unreadBytes() == 0;
        node.addBytes(left.write(node.bytes()));
        // If the handler paused without reading, call it again on resume.
        boolean paused = pausedMeanwhile || runner.input().isHeldUp(node);
        if (untouched && (nothingNew || offered > limit) && !paused) {
            node.awaitMoreBytes(limit);
        }
    }

    /** The handler's node, or else the layer that an edit has since put in the way of the source's bytes. */
    private Node reader() {
        Node next = borrower.runner.nodes().after(source);
        Node node = next;
        while (node.ignoresInput()) {
            node = node.next();
        }
        return node == borrower ? node : next;
    }
}
