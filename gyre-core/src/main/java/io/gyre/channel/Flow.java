package io.gyre.channel;

import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;

/** Decides when a connection sends, and what its write queue means: writability, back-pressure and the limit. */
final class Flow {
    /** A producer that the socket keeps up with is still told to wait after this many, so that others get a turn. */
    private static final int EARLY_SENDS_IN_A_TURN = 4;

    private static final AtomicLongFieldUpdater<Flow> IN_TRANSIT =
            AtomicLongFieldUpdater.newUpdater(Flow.class, "inTransit");
    private static final AtomicLongFieldUpdater<Flow> PUBLISHED =
            AtomicLongFieldUpdater.newUpdater(Flow.class, "published");

    boolean hasStages;
    boolean stagesToFlush;
    volatile boolean exempt;

    private final Connection connection;

    /** The estimated size of the writes in the mailbox. */
    private volatile long inTransit;

    /** The loop's own count, for other threads. */
    private volatile long published;

    private volatile boolean unwritable;
    private volatile boolean backPressure;
    private boolean congested;
    private boolean flushing;
    private byte earlySends;

    Flow(Connection connection, boolean backPressure) {
        this.connection = connection;
        this.backPressure = backPressure;
    }

    boolean isWritable(Channel<?> channel) {
        if (!unwritable && connection.outbound.admits(channel)) {
            return true;
        }
        connection.ownExtras().toldToWait = true;
        return false;
    }

    long queuedBytes() {
        // In this order: a write that has left one count has already joined the other.
        long coming = inTransit;
        return coming + (connection.core.inLoop() ? memoryBytes() + fileBytes() : published);
    }

    long memoryBytes() {
        return connection.queue.memoryBytes() + connection.extras.held;
    }

    private long fileBytes() {
        FileTransfer fed = connection.outbound.currentFile();
        return connection.queue.fileBytes() + (fed == null ? 0 : fed.remaining());
    }

    LoopFuture<@Nullable Void> whenWritable(Channel<?> channel) {
        if (!connection.outbound.admits(channel)) {
            return connection.outbound.refused();
        }
        Waiters waiters = connection.futures().writable;
        LoopFuture<@Nullable Void> future = waiters.add(connection.core.loop());
        // Looked at after joining, so that a change in between is seen by one side or the other.
        if (connection.outbound.hasEnded()) {
            waiters.finish(connection.closedError());
        } else if (!unwritable) {
            waiters.release();
        }
        return future;
    }

    void setBackPressure(boolean on) {
        backPressure = on;
        connection.wake();
    }

    /** Counts a write that is about to enter the mailbox, and returns false if that broke the limit. Any thread. */
    boolean expect(long estimate) {
        long coming = IN_TRANSIT.addAndGet(this, estimate);
        long total = coming + published;
        Limits limits = connection.limits;
        if (total > limits.highWaterMark()) {
            // Before the letter is posted, so that the loop's look at the queue after it cannot miss this.
            unwritable = true;
        }
        long inMemory = total - connection.extras.publishedFiles;
        // The write on top is judged when it has been encoded, and a send was tried.
        if (inMemory - estimate > limits.maxQueuedBytes()) {
            overLimit(inMemory, limits);
            return false;
        }
        return true;
    }

    void arrived(long estimate) {
        IN_TRANSIT.addAndGet(this, -estimate);
    }

    /** Something may have been added to the queue. */
    void queued() {
        if (flushing || !(stagesToFlush || connection.queue.hasNewBytes())) {
            return;
        }
        connection.core.requestFlush(connection);
        Limits limits = connection.limits;
        long bytes = memoryBytes();
        long mark = Math.min(limits.highWaterMark(), limits.maxQueuedBytes());
        if (bytes <= mark) {
            connection.queue.stayQuietUpTo(mark - connection.extras.held);
        } else {
            if (earlySends < EARLY_SENDS_IN_A_TURN || bytes > limits.maxQueuedBytes()) {
                earlySends = (byte) Math.min(earlySends + 1, EARLY_SENDS_IN_A_TURN);
                send();
            }
            judge();
        }
    }

    /** The loop's flush phase, or a send has finished. */
    void flush() {
        earlySends = 0;
        send();
        judge();
    }

    private void send() {
        flushStages();
        connection.queue.send(false);
    }

    /** Has the stages write what they have gathered. None may be running. */
    void flushStages() {
        if (stagesToFlush) {
            flushEachStage();
        }
    }

    private void flushEachStage() {
        flushing = true;
        connection.outbound.enter();
        for (Node node = connection.top(); node != null; node = node.below) {
            if (node instanceof StageNode stage) {
                stage.flush();
            }
        }
        stagesToFlush = false;
        connection.outbound.leave();
        flushing = false;
        if (stagesToFlush) {
            connection.wake();
        }
    }

    void publish() {
        long files = fileBytes();
        if (files != connection.extras.publishedFiles) {
            connection.ownExtras().publishedFiles = files;
        }
        PUBLISHED.lazySet(this, memoryBytes() + files);
    }

    private void judge() {
        if (connection.inbound.isDead()) {
            return;
        }
        publish();
        Limits limits = connection.limits;
        long inMemory = memoryBytes();
        long bytes = inMemory + connection.extras.publishedFiles;
        if (inMemory > limits.maxQueuedBytes()) {
            overLimit(inMemory, limits);
            return;
        }
        if (bytes > limits.highWaterMark()) {
            setCongested(true, bytes);
            unwritable = true;
        } else if (bytes <= limits.lowWaterMark()) {
            setCongested(false, bytes);
            if (unwritable && bytes + inTransit <= limits.lowWaterMark()) {
                becomeWritable();
            }
        }
        boolean shortOfMemory = isShortOfMemory(inMemory);
        if (shortOfMemory) {
            MemoryGuard.reviewLater();
        }
        connection.inbound.setPausedByFlow((congested && backPressure) || shortOfMemory);
        FileTransfer fed = connection.outbound.currentFile();
        if (fed != null && inMemory <= limits.lowWaterMark() && connection.extras.held == 0) {
            connection.wake();
        }
    }

    private void setCongested(boolean now, long bytes) {
        if (now != congested) {
            congested = now;
            ChannelEvents.backPressure(connection, now, bytes);
        }
    }

    private void becomeWritable() {
        unwritable = false;
        if (!connection.outbound.hasEnded()) {
            if (connection.extras.toldToWait) {
                connection.extras.toldToWait = false;
            }
            connection.inbound.notice(null, () -> connection.top().writable());
            Futures futures = connection.extras.futures;
            if (futures != null) {
                futures.writable.release();
            }
        }
    }

    private boolean isShortOfMemory(long queued) {
        MemoryBudget budget = connection.core.pool().budget();
        if (!budget.isTight()) {
            return false;
        }
        return queued > 0 || (budget.isExceeded() && !exempt && connection.wire.unreadAbove() > 0);
    }

    /** The socket's output has ended, after everything that was written. */
    void outputShut() {
        Futures futures = connection.extras.futures;
        if (futures != null) {
            futures.outputShut.finish(null);
        }
    }

    /** Something that was written will not be sent, so no end of output can follow all of it. */
    void outputLost() {
        if (!connection.queue.isShut()) {
            connection.futures().outputShut.finish(connection.closedError());
        }
    }

    /**
     * Whether a pause may be waiting for onWritable, or for held writes to leave. Once the output is lost neither will
     * happen, so a channel that waited for such a pause could be pinned by any peer.
     */
    boolean pauseMayWaitForOutput() {
        Extras extras = connection.extras;
        return extras.held > 0 || (extras.toldToWait && connection.inbound.isPausedByHandler());
    }

    /** No more writes are taken. */
    void outputEnded() {
        Futures futures = connection.extras.futures;
        if (futures != null) {
            futures.writable.finish(connection.closedError());
        }
    }

    /** Counts bytes that a stage has begun to hold, or no longer holds if negative. */
    void hold(long bytes) {
        if (bytes != 0) {
            connection.ownExtras().held += bytes;
        }
    }

    void closed() {
        hold(-connection.extras.held);
        publish();
    }

    private void overLimit(long bytes, Limits limits) {
        connection.abortAndReport(
                new LimitExceededException("the write queue", bytes, "maxQueuedBytes", limits.maxQueuedBytes()));
    }
}
