package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Lease;
import io.gyre.connection.Mailbox;
import io.gyre.connection.Mailbox.Request;
import io.gyre.connection.Sender;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Takes a channel's writes, flushes and closes from any thread, and starts each down the pipeline in its turn. */
final class OutputDispatcher {
    /** Work of the pipeline's own that waits behind earlier writes, and what fails if it is dropped. */
    private record DeferredCallback(Runnable work, @Nullable Object subject) {}

    /** What is needed only for files, edits, and requests that go through the mailbox. */
    private static final class Rare {
        /** Callbacks that wait until no stage is running. */
        private @Nullable ArrayDeque<Runnable> afterStages;

        /** Each tells the pipeline, as it closes, of a write that was accepted and will never be sent. */
        private @Nullable ArrayDeque<Runnable> discarded;

        /** How many stages are sending a file. */
        private int stageFiles;

        /** The first of the requests that have left the mailbox and wait behind a file. */
        private @Nullable Request backlog;

        private Signal.Kind furthestSignal = Signal.Kind.FLUSH;

        /** What the last message of an unknown type came to. Other threads read it racily, for an estimate. */
        private int typicalBytes = Messages.GUESSED_BYTES;
    }

    private final PipelineRunner runner;
    private final Sender sender;
    private final Lease lease;
    private final Mailbox mailbox = new Mailbox();

    /**
     * How deep the loop is in encoders and stages. Calls on the channel wait in the mailbox until that is zero. An int
     * would make every connection 8 bytes larger.
     */
    private short depth;

    /** Whether the outermost running call is a stage's callback that no write caused, such as one for input. */
    private boolean enteredByStage;

    /** Whether that callback has edited the pipeline, and the edit waits for earlier writes to pass. */
    private boolean editPending;

    private boolean stagesToFlush;
    private boolean flushing;

    /** Whether the loop has emptied the mailbox for the last time. */
    private volatile boolean finished;

    private @Nullable Rare rare;

    OutputDispatcher(PipelineRunner runner, Sender sender, Lease lease) {
        this.runner = runner;
        this.sender = sender;
        this.lease = lease;
    }

    // Requests, from any thread.

    /** The hot path, a write from one of the connection's own callbacks, is kept to a few loads that are near. */
    boolean write(Channel<?> channel, HandlerNode from, Object message) {
        if (!lease.isHeld() || !mayWriteNow(channel)) {
            return writeFromOutside(channel, from, message);
        }
        requireUsable(message);
        Sender sender = this.sender;
        Node first = from.output();
        try {
            depth = 1;
            if (first == null) {
                sender.write((Buffer) message);
            } else {
                first.write(message, sender);
            }
            depth = 0;
            if (!sender.needsRecheck() && !hasRareWork() && mailbox.isClearFor(channel)) {
                return true;
            }
            catchUp();
        } catch (Throwable error) {
            depth = 0;
            runner.connection().crash(error);
        }
        return !runner.state().isOutputLost();
    }

    /** Whether a write from the loop would reach the encoders at once, with nothing to wait behind. */
    boolean mayWriteNow(Channel<?> channel) {
        return mailbox.isClearFor(channel) && depth == 0 && !hasBacklog();
    }

    private boolean hasBacklog() {
        return rare != null && rare.backlog != null;
    }

    /** A buffer whose loan has ended is the caller's error, so it throws here and not in an encoder. */
    private static void requireUsable(Object message) {
        if (message instanceof Buffer bytes) {
            var _ = bytes.isEmpty();
        }
    }

    private boolean writeFromOutside(Channel<?> channel, HandlerNode from, Object message) {
        if (!runner.connection().inLoop() || !mayWriteNow(channel)) {
            return writeInTurn(channel, message);
        }
        requireUsable(message);
        lease.enter();
        try {
            return write(channel, from, message);
        } finally {
            lease.exit();
            runner.connection().checkMemory();
        }
    }

    private boolean writeInTurn(Channel<?> channel, Object message) {
        if (!mailbox.admits(channel)) {
            return false;
        }
        Object kept = Messages.keep(message);
        long estimate = estimate(kept);
        if (!sender.addInTransit(estimate)) {
            sender.removeInTransit(estimate);
            return false;
        }
        return submit(new Request(kept, channel, estimate), false);
    }

    long estimate(Object message) {
        Rare more = rare;
        return Messages.estimate(message, more == null ? Messages.GUESSED_BYTES : more.typicalBytes);
    }

    void sendFile(Channel<?> channel, FileTransfer file) {
        if (!submit(new Request(file, channel, 0), false)) {
            file.fail(runner.closedError());
        }
    }

    /** Sends a signal behind the writes so far. After any but a flush, no more writes are taken. */
    void signal(Signal signal) {
        submit(new Request(signal, null, 0), signal.kind() != Signal.Kind.FLUSH);
    }

    private boolean submit(Request request, boolean last) {
        Mailbox.Posted posted = mailbox.post(request, last);
        if (posted == Mailbox.Posted.REFUSED) {
            sender.removeInTransit(request.estimate());
            return false;
        }
        if (finished) {
            // No write is taken any more, so this finds only signals.
            for (Request late = mailbox.take(); late != null; late = late.next()) {
                fail(late.content(), runner.closedError());
            }
        } else if (runner.connection().inLoop()) {
            runner.connection().onLoop(this::drain);
        } else if (posted == Mailbox.Posted.FIRST) {
            runner.connection().requestService();
        }
        return true;
    }

    /** From now on only this channel may write, unless the output has ended. */
    void allowWriter(Channel<?> channel) {
        mailbox.admit(channel);
    }

    boolean takesWritesOf(Channel<?> channel) {
        return mailbox.admits(channel);
    }

    void refuseWrites() {
        mailbox.end();
    }

    boolean refusesWrites() {
        return mailbox.hasEnded();
    }

    // The rest is for the loop.

    void enter() {
        depth++;
        lease.enter();
    }

    void leave() {
        lease.exit();
        leaveStage();
    }

    /** A stage's callback begins. The caller holds the lease. */
    void enterStage() {
        if (depth++ == 0) {
            enteredByStage = true;
        }
    }

    void leaveStage() {
        if (--depth == 0) {
            enteredByStage = false;
            editPending = false;
            catchUp();
        }
    }

    Lease lease() {
        return lease;
    }

    boolean isInStage() {
        return depth != 0;
    }

    private void catchUp() {
        announceWrites();
        drain();
    }

    private void announceWrites() {
        if (sender.needsRecheck() && !flushing && (stagesToFlush || sender.hasNewBytes())) {
            sender.written();
        }
    }

    /** Runs a stage's callback now, or as soon as no stage is running. */
    void afterStages(Runnable callback) {
        Rare more = rare();
        if (more.afterStages == null) {
            more.afterStages = new ArrayDeque<>(2);
        }
        more.afterStages.add(callback);
        drain();
    }

    /** Runs work behind the writes taken so far. If the connection is aborted first, the subject fails instead. */
    void afterWrites(Runnable work, @Nullable Object subject) {
        submit(new Request(new DeferredCallback(work, subject), null, 0), false);
    }

    /** Carries out the requests that are there now. Later ones wait their turn, so that no producer holds the loop. */
    void drain() {
        if (depth == 0 && (!mailbox.isEmpty() || hasRareWork())) {
            drainRequests();
        }
    }

    private void drainRequests() {
        Rare more = rare();
        enter();
        try {
            resumeStages(more);
            if (performBacklog(more)) {
                more.backlog = mailbox.take();
                if (performBacklog(more) && !mailbox.isEmpty()) {
                    runner.connection().requestService();
                }
            }
        } finally {
            lease.exit();
            depth--;
        }
        announceWrites();
        if (more.afterStages != null) {
            runner.connection().requestService();
        }
    }

    private boolean hasRareWork() {
        return rare != null && (rare.backlog != null || rare.stageFiles > 0 || rare.afterStages != null);
    }

    private void resumeStages(Rare more) {
        while (more.afterStages != null && !more.afterStages.isEmpty()) {
            more.afterStages.remove().run();
        }
        more.afterStages = null;
        if (more.stageFiles > 0 && !runner.state().isTerminating()) {
            runner.nodes().forEachStage(stage -> stage.out().proceed());
        }
    }

    private boolean performBacklog(Rare more) {
        long arrived = 0;
        try {
            for (Request request = more.backlog; request != null && perform(request); request = request.next()) {
                more.backlog = request.next();
                arrived += request.estimate();
            }
        } finally {
            if (arrived != 0) {
                sender.removeInTransit(arrived);
            }
        }
        return more.backlog == null;
    }

    /** Returns false if the request is a file that cannot be finished yet. */
    private boolean perform(Request request) {
        Object content = request.content();
        if (content == null) {
            return true;
        }
        if (runner.state().isTerminating()) {
            drop(request);
        } else if (content instanceof Signal signal) {
            start(signal);
        } else if (content instanceof DeferredCallback deferred) {
            deferred.work.run();
        } else if (runner.state().isOutputLost()) {
            drop(request);
        } else if (content instanceof FileTransfer file) {
            return file.proceed(writerOf(request));
        } else {
            long before = sender.outputInMemory();
            writerOf(request).write(content);
            rare().typicalBytes = Math.clamp(sender.outputInMemory() - before, 0, Integer.MAX_VALUE);
        }
        return true;
    }

    private static HandlerNode writerOf(Request request) {
        return ((Channel<?>) requireNonNull(request.writer())).node();
    }

    private void start(Signal signal) {
        Signal.Kind kind = signal.kind();
        if (kind != Signal.Kind.FLUSH) {
            if (kind.compareTo(rare().furthestSignal) <= 0) {
                return;
            }
            rare().furthestSignal = kind;
            runner.outputClosed();
        }
        if (runner.state().isOutputLost() && kind != Signal.Kind.CLOSE) {
            signal.fail(runner.closedError());
        } else {
            runner.nodes().handler().signal(signal);
        }
    }

    /** A signal has passed every node. */
    void arriveAtSocket(Signal signal) {
        switch (signal.kind()) {
            case FLUSH -> sender.flush(requireNonNull(signal.mark()));
            case SHUTDOWN_OUTPUT -> sender.endOutput();
            case CLOSE -> runner.connection().closePassed();
        }
    }

    // What stages have gathered.

    void stageNeedsFlush() {
        if (!stagesToFlush) {
            stagesToFlush = true;
            sender.forceRecheck();
        }
    }

    /** Has the stages write what they have gathered. None may be running. */
    void flushStages() {
        if (!stagesToFlush) {
            return;
        }
        flushing = true;
        enter();
        try {
            flushBelow(runner.nodes().handler());
            stagesToFlush = false;
        } finally {
            leave();
            flushing = false;
        }
        if (stagesToFlush) {
            runner.connection().requestService();
        }
    }

    private static void flushBelow(Node top) {
        for (Node node = top.output(); node != null; node = node.output()) {
            if (node instanceof StageNode stage) {
                stage.flush();
            }
        }
    }

    /** Changes the way that writes take, so that those made before this call, from any thread, take the old way. */
    void reroute(Runnable change) {
        HandlerNode handler = runner.nodes().handler();
        drain();
        Node lowestRunning = handler;
        boolean gathered = false;
        for (Node node = handler.output(); node != null; node = node.output()) {
            if (node instanceof StageNode stage) {
                lowestRunning = stage.isRunning() ? stage : lowestRunning;
                gathered |= stage.isUnflushed();
            }
        }
        if (isEditPending() || (enteredByStage && (gathered || hasBacklog() || !mailbox.isEmpty()))) {
            // Earlier writes may have to pass the stage that is running, so they and the change wait for it to return.
            editPending = true;
            afterWrites(() -> flushAndChange(handler, change), null);
        } else {
            // If a write caused this edit, the edit has its place in the stream right behind that write.
            flushAndChange(lowestRunning, change);
        }
    }

    private void flushAndChange(Node top, Runnable change) {
        enter();
        try {
            flushBelow(top);
            change.run();
        } finally {
            leave();
        }
    }

    /** Whether what stages send must wait behind an edit. */
    boolean isEditPending() {
        return editPending;
    }

    // Files.

    void countStageFile(int change) {
        rare().stageFiles += change;
    }

    /** Whether a file is being fed through the stages, or waits for one of them. */
    boolean hasFile() {
        return hasStageFile()
                || (rare != null && rare.backlog != null && rare.backlog.content() instanceof FileTransfer);
    }

    /** Whether such a file came from a stage, or has gone round one. */
    boolean hasStageFile() {
        return rare != null && rare.stageFiles > 0;
    }

    // The end.

    /** The connection has closed. Fails what waits, and tells the pipeline of the writes that it never saw. */
    void finish() {
        refuseWrites();
        Rare more = rare();
        dropAll(more.backlog);
        more.backlog = null;
        dropAll(mailbox.take());
        finished = true;
        dropAll(mailbox.take());
        while (more.discarded != null && !more.discarded.isEmpty()) {
            more.discarded.remove().run();
        }
    }

    private void dropAll(@Nullable Request first) {
        for (Request request = first; request != null; request = request.next()) {
            drop(request);
            sender.removeInTransit(request.estimate());
        }
    }

    private void drop(Request request) {
        if (request.writer() == null || request.content() instanceof FileTransfer) {
            fail(request.content(), runner.closedError());
        } else {
            tellAtClose(() -> writerOf(request).discard(requireNonNull(request.content()), runner.closedError()));
        }
    }

    void tellAtClose(Runnable discard) {
        Rare more = rare();
        if (more.discarded == null) {
            more.discarded = new ArrayDeque<>(2);
        }
        more.discarded.add(discard);
    }

    /** Fails the future of anything that has one. */
    static void fail(@Nullable Object item, Throwable cause) {
        switch (item) {
            case Signal signal -> signal.fail(cause);
            case FileTransfer file -> file.fail(cause);
            case DeferredCallback deferred -> fail(deferred.subject, cause);
            case null, default -> {}
        }
    }

    private Rare rare() {
        if (rare == null) {
            rare = new Rare();
        }
        return rare;
    }
}
