package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.Lease;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Takes a channel's writes, flushes and closes from any thread, and starts each down the pipeline in its turn. It is its
 * own mailbox, which saves every connection an object and every write a load.
 */
final class Outbound extends Mailbox {
    private static final int LETTER_BYTES = 32;
    private static final int FIRST_GUESS_BYTES = 256;

    private record Errand(Runnable callbacks) {}

    private final Connection connection;
    private final Lease lease;
    private final WriteQueue queue;

    /** How deep the loop is in encoders and stages. Calls on the channel wait in the mailbox until that is zero. */
    private int busy;

    /** Letters taken from the mailbox that wait behind a file, the first of them. */
    private @Nullable Letter backlog;

    private @Nullable ArrayDeque<Runnable> afterStages;

    /** Set when a write was lost, so that none after it may be sent. */
    private boolean broken;

    private boolean shutdownStarted;
    private boolean closeStarted;

    /** What the last message of an unknown type came to. Other threads read it racily, for an estimate. */
    private int typicalBytes = FIRST_GUESS_BYTES;

    Outbound(Connection connection) {
        this.connection = connection;
        lease = connection.lease;
        queue = connection.queue;
    }

    /** The hot path, a write from one of the connection's own callbacks, is kept to a few loads that are near. */
    boolean write(Channel<?> channel, Object message) {
        if (!lease.isHeld() || !mayWriteNow(channel)) {
            return writeFromOutside(channel, message);
        }
        requireUsable(message);
        Node first = channel.end.below();
        WriteQueue queue = this.queue;
        busy = 1;
        try {
            first.write(message, queue);
        } finally {
            busy = 0;
        }
        if (queue.needsAttention() || afterStages != null || !isClearFor(channel)) {
            catchUp();
        }
        return !broken;
    }

    private boolean mayWriteNow(Channel<?> channel) {
        return isClearFor(channel) && busy == 0 && backlog == null;
    }

    /** A buffer whose loan has ended is the caller's error, so it throws here and not in an encoder. */
    private static void requireUsable(Object message) {
        if (message instanceof Buffer bytes) {
            var _ = bytes.isEmpty();
        }
    }

    private boolean writeFromOutside(Channel<?> channel, Object message) {
        if (!connection.core.inLoop() || !mayWriteNow(channel)) {
            return writeInTurn(channel, message);
        }
        requireUsable(message);
        enter();
        try {
            channel.end.below().write(message);
        } finally {
            leave();
        }
        return !broken;
    }

    private boolean writeInTurn(Channel<?> channel, Object message) {
        if (!admits(channel)) {
            return false;
        }
        Object kept = message instanceof Buffer bytes ? new Buffer().write(bytes) : message;
        long estimate = LETTER_BYTES + estimate(kept);
        if (!connection.flow.expect(estimate)) {
            connection.flow.arrived(estimate);
            return false;
        }
        return submit(new Letter(kept, channel, estimate), false);
    }

    private long estimate(Object message) {
        return switch (message) {
            case Buffer bytes -> bytes.size();
            case Bytes bytes -> bytes.size();
            case CharSequence text -> text.length();
            case byte[] bytes -> bytes.length;
            default -> typicalBytes;
        };
    }

    LoopFuture<@Nullable Void> flush() {
        Promise<@Nullable Void> sent = connection.core.loop().newPromise();
        submit(new Letter(new Signal(Signal.Kind.FLUSH, sent), null, 0), false);
        return sent;
    }

    LoopFuture<@Nullable Void> sendFile(Channel<?> channel, FileTransfer file) {
        if (!submit(new Letter(file, channel, 0), false)) {
            file.fail(connection.closedError());
        }
        return file.future();
    }

    LoopFuture<@Nullable Void> shutdownOutput() {
        LoopFuture<@Nullable Void> shut = connection.futures().outputShut.add(connection.core.loop());
        submit(new Letter(new Signal(Signal.Kind.SHUTDOWN_OUTPUT, null), null, 0), true);
        return shut;
    }

    void close() {
        submit(new Letter(new Signal(Signal.Kind.CLOSE, null), null, 0), true);
    }

    LoopFuture<@Nullable Void> refused() {
        Promise<@Nullable Void> refused = connection.core.loop().newPromise();
        refused.fail(connection.closedError());
        return refused;
    }

    private boolean submit(Letter letter, boolean last) {
        Posted posted = post(letter, last);
        if (posted == Posted.REFUSED) {
            connection.flow.arrived(letter.estimate);
            connection.wake();
            return false;
        }
        if (connection.core.inLoop()) {
            drain();
        } else if (posted == Posted.FIRST && !connection.core.post(connection)) {
            // The loop is ending, and will not look again.
            end();
            drop(take());
            return false;
        }
        return true;
    }

    boolean isBusy() {
        return busy != 0;
    }

    void enter() {
        busy++;
        lease.enter();
    }

    void leave() {
        lease.exit();
        if (--busy == 0) {
            catchUp();
        }
    }

    private void catchUp() {
        connection.flow.queued();
        if (afterStages != null || !isEmpty()) {
            drain();
        }
    }

    /** Runs a stage's callback now, or as soon as no stage is running. */
    void afterStages(Runnable callback) {
        if (afterStages == null) {
            afterStages = new ArrayDeque<>(2);
        }
        afterStages.add(callback);
        drain();
    }

    /** Runs stages' callbacks behind the writes taken so far, unless the connection is aborted first. */
    void afterWrites(Runnable callbacks) {
        submit(new Letter(new Errand(callbacks), null, 0), false);
    }

    /** Carries out the letters that are there now. Later ones wait for a task, so that no producer holds the loop. */
    void drain() {
        if (busy != 0 || (afterStages == null && backlog == null && isEmpty())) {
            return;
        }
        busy++;
        lease.enter();
        for (; afterStages != null; afterStages = afterStages.isEmpty() ? null : afterStages) {
            afterStages.remove().run();
        }
        if (performBacklog()) {
            backlog = take();
            if (performBacklog() && !isEmpty()) {
                connection.wake();
            }
        }
        lease.exit();
        busy--;
        connection.flow.queued();
        if (afterStages != null) {
            connection.wake();
        }
    }

    private boolean performBacklog() {
        long arrived = 0;
        for (Letter letter = backlog; letter != null && perform(letter); letter = letter.link) {
            backlog = letter.link;
            arrived += letter.estimate;
        }
        if (arrived != 0) {
            connection.flow.publish();
            connection.flow.arrived(arrived);
            connection.core.requestFlush(connection);
        }
        return backlog == null;
    }

    /** Returns false if the letter is a file that cannot be finished yet. */
    private boolean perform(Letter letter) {
        Object content = letter.content;
        if (content == null) {
            return true;
        }
        if (connection.inbound.isDead()) {
            fail(content);
        } else if (content instanceof Signal signal) {
            signal(signal);
        } else if (content instanceof Errand errand) {
            errand.callbacks.run();
        } else if (broken) {
            fail(content);
        } else if (content instanceof FileTransfer file) {
            return file.proceed(connection);
        } else {
            long before = connection.flow.memoryBytes();
            ((Channel<?>) requireNonNull(letter.writer)).end.below().write(content);
            typicalBytes = Math.clamp(connection.flow.memoryBytes() - before, 0, Integer.MAX_VALUE);
        }
        return true;
    }

    private void signal(Signal signal) {
        boolean repeated = switch (signal.kind()) {
            case FLUSH -> false;
            case SHUTDOWN_OUTPUT -> shutdownStarted || closeStarted;
            case CLOSE -> closeStarted;
        };
        shutdownStarted |= signal.kind() == Signal.Kind.SHUTDOWN_OUTPUT;
        closeStarted |= signal.kind() == Signal.Kind.CLOSE;
        if (broken && signal.kind() != Signal.Kind.CLOSE) {
            signal.fail(connection.closedError());
        } else if (!repeated) {
            connection.top().signal(signal);
        }
        if (signal.kind() != Signal.Kind.FLUSH) {
            connection.flow.outputEnded();
        }
    }

    /** The file that is being fed through the stages, if any. */
    @Nullable
    FileTransfer currentFile() {
        return backlog != null && backlog.content instanceof FileTransfer file ? file : null;
    }

    void requireNothingBehindFile() {
        if (currentFile() != null) {
            throw new IllegalStateException("cannot add or remove a stage while a file passes through the pipeline");
        }
    }

    /** Refuses new writes, and drops those that have not yet been encoded. */
    void refuseWrites() {
        broken = true;
        end();
    }

    /** The connection has closed. */
    void discard() {
        refuseWrites();
        drop(backlog);
        backlog = null;
        drop(take());
    }

    private void drop(@Nullable Letter first) {
        for (Letter letter = first; letter != null; letter = letter.link) {
            fail(letter.content);
            connection.flow.arrived(letter.estimate);
        }
    }

    private void fail(@Nullable Object content) {
        if (content instanceof Signal signal) {
            signal.fail(connection.closedError());
        } else if (content instanceof FileTransfer file) {
            file.fail(connection.closedError());
        }
    }
}
