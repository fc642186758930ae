package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Pinning;
import io.gyre.buffer.internal.PoolChange;
import io.gyre.connection.ConnectionState;
import io.gyre.loop.EventLoop;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Runs a full stage, and keeps flushes and closes behind the writes that it holds. */
final class StageNode extends Node {
    /** A signal that may pass once this many bytes have been released. */
    private record Barrier(long position, Signal signal) {}

    private enum Activity {
        IDLE,

        /** In a callback for input, after which it passes on what it has delivered. */
        RECEIVING,

        /** In any other callback. */
        RUNNING
    }

    private static final ClassValue<Boolean> INHERITS_WRITING = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("onWrite", StageContext.class, Object.class)
                                        .getDeclaringClass()
                                == Filter.class
                        && type.getMethod("onFlush", StageContext.class).getDeclaringClass() == Stage.class;
            } catch (NoSuchMethodException | LinkageError cannotTell) {
                return false;
            }
        }
    };

    private final Stage<Object, Object, Object, Object> stage;
    private final StageContext<Object, Object> context = new StageContext<>(this);
    private final StageOutput out = new StageOutput(this);
    private final StageBuffers buffers;
    private final boolean inheritsWriting;
    private final OutputDispatcher output;
    private @Nullable ArrayDeque<Barrier> barriers;
    private long everHeld;
    private long everReleased;
    private Activity activity = Activity.IDLE;

    /** Whether its latest input was a message, and not the bytes of a stream. */
    private boolean receivedMessage;

    // Whether it has delivered, and written, anything since it was last passed something.
    private boolean delivered;
    private boolean wrote;

    private boolean demanding;
    private boolean unflushed;
    private boolean closeOwed;
    private boolean hadLastCallback;

    @SuppressWarnings("unchecked") // The builder's types say what the stage is given.
    StageNode(PipelineRunner runner, Stage<?, ?, ?, ?> stage) {
        super(runner);
        buffers = new StageBuffers(runner);
        output = runner.output();
        this.stage = (Stage<Object, Object, Object, Object>) stage;
        inheritsWriting = INHERITS_WRITING.get(stage.getClass());
    }

    boolean runs(Stage<?, ?, ?, ?> other) {
        return stage == other;
    }

    boolean filtersBytes() {
        return (Object) stage instanceof ByteFilter;
    }

    StageOutput out() {
        return out;
    }

    void open() {
        call(() -> stage.onOpen(context));
    }

    void shutdown() {
        call(() -> stage.onShutdown(context));
    }

    /** Runs a callback that is not for input. What it throws closes the channel. */
    void call(Callback callback) {
        if (hasFailed()) {
            return;
        }
        runner.lease().enter();
        Activity outer = enter(Activity.RUNNING);
        try {
            callback.run();
        } catch (Throwable error) {
            failOutput(error);
        } finally {
            leaveWithLease(outer);
        }
    }

    private void leaveWithLease(Activity outer) {
        try {
            leave(outer);
            buffers.leaveHeapScratch();
        } finally {
            runner.lease().exit();
        }
    }

    // While a stage runs, calls on the channel queue up, as they would otherwise come down through it again.
    private Activity enter(Activity now) {
        assert runner.lease().isHeld();
        output.enterStage();
        Activity outer = activity;
        activity = outer == Activity.IDLE ? now : outer;
        return outer;
    }

    private void leave(Activity outer) {
        activity = outer;
        try {
            passSignals();
        } finally {
            output.leaveStage();
        }
    }

    void requireLoop() {
        // Only the loop ever holds the lease, and it is nearer at hand.
        if (!output.lease().isHeld()) {
            runner.requireLoop("a stage's context");
        }
    }

    boolean isRunning() {
        return activity != Activity.IDLE;
    }

    boolean isReceiving() {
        return activity == Activity.RECEIVING;
    }

    // Input.

    @Override
    void receive(Object message) {
        receivedMessage = !isStream(message);
        runInputCallback(message);
    }

    @Override
    void receiveEnd() {
        runInputCallback(null);
    }

    private void runInputCallback(@Nullable Object messageOrEnd) {
        // Whoever wrote and then resumed, on another thread, expects the stage to see the write before more input.
        output.drain();
        if (hasFailed()) {
            return;
        }
        Throwable error = null;
        delivered = false;
        Activity outer = enter(Activity.RECEIVING);
        try {
            if (messageOrEnd != null) {
                stage.onMessage(context, messageOrEnd);
            } else {
                stage.onEndOfInput(context);
            }
        } catch (Throwable thrown) {
            error = thrown;
        }
        leave(outer);
        if (!delivered && messageOrEnd != null) {
            // It may have kept the message for later, not knowing that there is a lent frame inside.
            Messages.keepLentFrameIn(messageOrEnd);
        }
        if (error == null) {
            next().drain();
            return;
        }
        failInput(error);
        demand(false);
        if (isHolding()) {
            // What it holds was probably waiting for input that will not come now.
            giveUp(error);
        }
    }

    @Override
    void receiveEvent(Object event) {
        call(() -> stage.onEvent(context, event));
    }

    void deliver(Object message) {
        if (state().isTerminating()) {
            return;
        }
        Node next = next();
        if (next.isRemoved()) {
            throw new IllegalStateException(name() + " delivered a message after an upgrade had replaced it");
        }
        delivered = true;
        if (isReceiving()) {
            queueAt(next, message);
            return;
        }
        runner.lease().enter();
        try {
            queueAt(next, message);
        } finally {
            runner.lease().exit();
        }
        Messages.keepLentFrameIn(message);
        runner.input().requestDispatch();
    }

    private void queueAt(Node next, Object message) {
        if (!(message instanceof Buffer bytes) || !isOnStream()) {
            next.addMessage(message);
        } else if (receivedMessage) {
            // An earlier stage has cut the stream into messages, and these keep their boundaries.
            next.addMessage(new Buffer().write(bytes));
        } else {
            next.addBytes(bytes);
        }
        if (next.takesNoInput() || (closeOwed && runner.input().isHeldUp(next))) {
            // Nobody will take it, and a peer must not be able to pile it up while the stage puts off the close.
            next.discardInput();
        }
    }

    boolean isDemanding() {
        return demanding;
    }

    void demand(boolean demand) {
        if (demand != demanding && !(demand && (isRemoved() || hasFailed()))) {
            demanding = demand;
            runner.input().countDemand(demand ? 1 : -1);
        }
    }

    // Output.

    /** Whether it would only pass a write on at once, so that an encoder above may write past it. */
    boolean ignoresWrites() {
        return inheritsWriting && !hasFailed() && out.isClear();
    }

    @Override
    Buffer sink() {
        return buffers.sink();
    }

    @Override
    void write(Object message) {
        if (hasFailed()) {
            if (message instanceof Buffer bytes) {
                bytes.clear();
            }
            return;
        }
        unflushed = true;
        wrote = false;
        output.stageNeedsFlush();
        Activity outer = enter(Activity.RUNNING);
        try {
            stage.onWrite(context, message);
            if (message instanceof Buffer bytes && !bytes.isEmpty()) {
                throw new IllegalStateException(name() + " left " + bytes.size() + " bytes of a written Buffer");
            }
            if (!wrote || isHolding()) {
                Messages.keepLentFrameIn(message);
            }
        } catch (Throwable error) {
            failOutput(error);
        } finally {
            leave(outer);
        }
    }

    void writeBelow(Object message) {
        if (!hasFailed() && !state().isTerminating()) {
            wrote = true;
            if (output.isInStage() && out.isClear() && !output.isEditPending()) {
                writeOutput(message);
            } else {
                out.send(message);
            }
        } else if (state().isClosed() && isRunning()) {
            discardOutput(message, runner.closedError());
        }
    }

    void sendFile(FileTransfer file) {
        if (isRemoved() && !state().isTerminating()) {
            // Later writes no longer come this way, so nothing could keep them behind the file.
            throw new IllegalStateException(name() + " cannot send a file, as it has left the pipeline");
        }
        passFile(file);
    }

    /** Sends a file on, behind what this stage has sent so far. */
    void passFile(FileTransfer file) {
        if (hasFailed() || state().isTerminating()) {
            file.fail(runner.closedError());
        } else {
            out.send(file);
        }
    }

    @Override
    void discard(Object message, Throwable cause) {
        if (!hadLastCallback) {
            activity = Activity.RUNNING;
            runner.callLast("a stage's onDiscard", () -> stage.onDiscard(context, message, cause));
            activity = Activity.IDLE;
        }
    }

    boolean isUnflushed() {
        return unflushed;
    }

    void flush() {
        if (unflushed) {
            unflushed = false;
            call(() -> stage.onFlush(context));
        }
    }

    @Override
    void signal(Signal signal) {
        flush();
        if (barriers == null) {
            barriers = new ArrayDeque<>(2);
        }
        barriers.add(new Barrier(everHeld, signal));
        passSignals();
    }

    private void passSignals() {
        while (!isRunning() && barriers != null && !barriers.isEmpty() && barriers.element().position <= everReleased) {
            pass(barriers.remove().signal);
        }
    }

    private void pass(Signal signal) {
        if (hasFailed() && signal.kind() != Signal.Kind.CLOSE) {
            signal.fail(runner.closedError());
        } else if (hasFailed() || isRemoved() || signal.kind() == Signal.Kind.FLUSH) {
            out.send(signal);
        } else if (signal.kind() == Signal.Kind.SHUTDOWN_OUTPUT) {
            call(() -> stage.onShutdownOutput(context));
        } else {
            closeOwed = true;
            call(() -> stage.onCloseRequest(context));
            giveUpIfStarved();
        }
    }

    /** The socket takes nothing more, so whoever waits behind the held writes waits in vain. */
    void failSignals() {
        while (barriers != null && !barriers.isEmpty()) {
            barriers.remove().signal.fail(runner.closedError());
        }
    }

    void closeBelow() {
        if (closeOwed) {
            passOwedClose();
        } else {
            runner.close(null);
        }
    }

    private void passOwedClose() {
        if (closeOwed) {
            closeOwed = false;
            out.send(Signal.CLOSE);
        }
    }

    boolean isHolding() {
        return everHeld > everReleased;
    }

    void hold(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("cannot hold " + bytes + " bytes");
        }
        if (!hasFailed()) {
            everHeld += bytes;
            runner.sender().hold(bytes, 0);
        }
    }

    void release(long bytes) {
        if (hasFailed()) {
            return;
        }
        if (bytes < 0 || bytes > everHeld - everReleased) {
            throw new IllegalArgumentException(
                    "cannot release " + bytes + " of " + (everHeld - everReleased) + " held");
        }
        everReleased += bytes;
        runner.sender().hold(-bytes, 0);
        passSignals();
    }

    // Failure and removal.

    private void failOutput(Throwable error) {
        runner.failOutput(error);
        giveUp(error);
    }

    /** Stops a stage from putting off a close for input that can no longer reach it. */
    void giveUpIfStarved() {
        for (Node node = this; node != null && demanding && (closeOwed || isHolding()); node = node.below()) {
            if (node.takesNoInput()) {
                giveUp(runner.closedError());
            }
        }
    }

    private void giveUp(Throwable cause) {
        stop(cause);
        runner.close(cause);
        passOwedClose();
        passSignals();
    }

    /** Gives up at the stage's own wish, but closes only behind what it has delivered. */
    void fail(Throwable cause) {
        stop(cause);
        runner.input().failed(this, cause, true);
        passOwedClose();
        passSignals();
    }

    private void stop(Throwable cause) {
        markFailed();
        demand(false);
        runner.connection().loseOutput(cause);
        runner.sender().hold(everReleased - everHeld, 0);
        everReleased = everHeld;
    }

    /** The last callback of a stage that an edit has unlinked. */
    void notifyRemoved() {
        demand(false);
        flush();
        hadLastCallback = !hasFailed();
        call(() -> stage.onRemove(context));
        if (isHolding()) {
            failOutput(new IllegalStateException(name() + " was removed while it held writes"));
        }
        passOwedClose();
        buffers.moveToHeap();
    }

    @Override
    void closed(@Nullable Throwable cause) {
        markFailed();
        everReleased = everHeld;
        failSignals();
        if (!hadLastCallback) {
            runner.callLast("a stage's onClose", () -> stage.onClose(context, cause));
        }
    }

    @Override
    boolean isSpent() {
        return hadLastCallback
                && buffers.isSpent()
                && super.isSpent()
                && !out.hasFile()
                && (barriers == null || barriers.isEmpty());
    }

    // A move between loops.

    @Override
    @Nullable
    String whoDeclinesMove() {
        boolean[] agrees = {hadLastCallback};
        if (!hadLastCallback) {
            call(() -> agrees[0] = stage.canMove(context));
        }
        return agrees[0] ? null : name();
    }

    @Override
    void moved(EventLoop from) {
        if (!hadLastCallback) {
            call(() -> stage.onMove(context, from));
        }
    }

    // Memory.

    Buffer newBuffer() {
        return buffers.newBuffer();
    }

    @Override
    long retainedBytes() {
        long total = super.retainedBytes() + buffers.weight();
        return (Object) stage instanceof Pinning pinning ? total + pinning.pinnedBytes() : total;
    }

    @Override
    void compact() {
        super.compact();
        buffers.leaveHeapScratch();
    }

    @Override
    void defragment() {
        super.defragment();
        buffers.defragment();
    }

    @Override
    void leavePool(PoolChange change) {
        super.leavePool(change);
        buffers.leavePool(change);
    }

    @Override
    void forgetBuffers() {
        super.forgetBuffers();
        buffers.forgetSink();
    }

    @Override
    void freeBuffers() {
        discardInput();
        buffers.free();
    }

    private ConnectionState state() {
        return runner.state();
    }

    private String name() {
        return stage.getClass().getName();
    }
}
