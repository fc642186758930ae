package io.gyre.channel;

import io.gyre.buffer.Buffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a full stage, and keeps flushes and closes behind the writes that it holds. */
final class StageNode extends Node {
    /** A signal that may pass once this many bytes have been released. */
    private record Barrier(long position, Signal signal) {}

    final Stage<Object, Object, Object, Object> stage;
    boolean demanding;

    private final StageContext<Object, Object> context = new StageContext<>(this);
    private @Nullable Buffer sink;
    private @Nullable List<Buffer> ownBuffers;
    private @Nullable ArrayDeque<Barrier> barriers;
    private long everHeld;
    private long everReleased;
    private boolean running;
    private boolean receiving;
    private boolean leftPipeline;
    private boolean unflushed;
    private boolean closeOwed;

    @SuppressWarnings("unchecked") // The builder's types say what the stage is given.
    StageNode(Connection connection, Stage<?, ?, ?, ?> stage) {
        super(connection);
        this.stage = (Stage<Object, Object, Object, Object>) stage;
    }

    boolean filtersBytes() {
        return (Object) stage instanceof ByteFilter;
    }

    void open() {
        call(() -> stage.onOpen(context));
    }

    @Override
    void receive(Object message) {
        if (!readyForInput()) {
            return;
        }
        Throwable error = null;
        enter();
        receiving = true;
        try {
            stage.onMessage(context, message);
        } catch (Throwable thrown) {
            error = thrown;
        }
        receiving = false;
        leave();
        finishInput(error);
    }

    @Override
    void end() {
        if (!readyForInput()) {
            return;
        }
        Throwable error = null;
        enter();
        receiving = true;
        try {
            stage.onEndOfInput(context);
        } catch (Throwable thrown) {
            error = thrown;
        }
        receiving = false;
        leave();
        finishInput(error);
    }

    /** Whoever wrote and then resumed, on another thread, expects the stage to see the write before more input. */
    private boolean readyForInput() {
        connection.outbound.drain();
        return !failed;
    }

    private void finishInput(@Nullable Throwable error) {
        if (error == null) {
            above().drain();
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
    void event(Object event) {
        call(() -> stage.onEvent(context, event));
    }

    @Override
    Buffer sink() {
        if (sink == null) {
            sink = connection.newBuffer();
            BUFFERS.chain(sink).mayUseHeapScratch = true;
        }
        return sink;
    }

    @Override
    void write(Object message) {
        if (failed) {
            if (message instanceof Buffer bytes) {
                bytes.clear();
            }
            return;
        }
        unflushed = true;
        connection.flow.stagesToFlush = true;
        connection.queue.attendToNextWrite();
        enter();
        try {
            stage.onWrite(context, message);
            if (message instanceof Buffer bytes && !bytes.isEmpty()) {
                throw new IllegalStateException(name() + " left " + bytes.size() + " bytes of a written Buffer");
            }
        } catch (Throwable error) {
            failOutput(error);
        }
        leave();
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
        while (!running && barriers != null && !barriers.isEmpty()) {
            if (!failed && barriers.element().position > everReleased) {
                return;
            }
            pass(barriers.remove().signal);
        }
    }

    private void pass(Signal signal) {
        if (failed && signal.kind() != Signal.Kind.CLOSE) {
            signal.fail(connection.closedError());
        } else if (failed || removed || signal.kind() == Signal.Kind.FLUSH) {
            sendBelow(signal);
        } else if (signal.kind() == Signal.Kind.SHUTDOWN_OUTPUT) {
            call(() -> stage.onShutdownOutput(context));
        } else {
            closeOwed = true;
            call(() -> stage.onCloseRequest(context));
            giveUpIfStarved();
        }
    }

    @Override
    void call(Action action) {
        if (failed) {
            return;
        }
        enter();
        try {
            action.run();
        } catch (Throwable error) {
            failOutput(error);
        }
        leave();
    }

    // While a stage runs, calls on the channel queue up, as they would otherwise come down through it again.
    private void enter() {
        connection.outbound.enter();
        running = true;
    }

    private void leave() {
        running = false;
        passSignals();
        connection.outbound.leave();
    }

    private void failOutput(Throwable error) {
        connection.badOutput(error);
        giveUp(error);
    }

    /** Stops a stage from putting off a close for input that can no longer reach it. */
    void giveUpIfStarved() {
        for (Node node = this; node != null && demanding && (closeOwed || isHolding()); node = node.below) {
            if (node.takesNoInput()) {
                giveUp(connection.closedError());
            }
        }
    }

    private void giveUp(Throwable cause) {
        stop(cause);
        connection.close(cause);
        passOwedClose();
        passSignals();
    }

    /** Gives up at the stage's own wish, but closes only behind what it has delivered. */
    void fail(Throwable cause) {
        stop(cause);
        new BadInput(cause, true).foundAt(this);
        passOwedClose();
        passSignals();
    }

    private void stop(Throwable cause) {
        failed = true;
        demand(false);
        connection.loseOutput(cause);
        connection.flow.hold(everReleased - everHeld);
        everReleased = everHeld;
    }

    void deliver(Object message) {
        if (connection.inbound.isDead()) {
            return;
        }
        if (above().removed) {
            throw new IllegalStateException(name() + " delivered a message after an upgrade had replaced it");
        }
        connection.lease.enter();
        try {
            above().enqueue(message);
            if (above().takesNoInput() || (closeOwed && connection.inbound.isHalted(above()))) {
                // Nobody will take it, and a peer must not be able to pile it up while the stage puts off the close.
                above().discardInput();
            }
        } finally {
            connection.lease.exit();
        }
        if (!receiving) {
            connection.inbound.poke();
        }
    }

    void writeBelow(Object message) {
        if (failed || connection.inbound.isDead()) {
            return;
        }
        connection.outbound.enter();
        try {
            below().write(message);
        } finally {
            connection.outbound.leave();
        }
    }

    void signalBelow(Signal.Kind kind) {
        sendBelow(new Signal(kind, null));
    }

    private void sendBelow(Signal signal) {
        connection.outbound.enter();
        below().signal(signal);
        connection.outbound.leave();
    }

    void closeBelow() {
        if (closeOwed) {
            passOwedClose();
        } else {
            connection.close(null);
        }
    }

    private void passOwedClose() {
        if (closeOwed) {
            closeOwed = false;
            signalBelow(Signal.Kind.CLOSE);
        }
    }

    /** Whether it is in a callback for input, after which it passes on what it has delivered. */
    boolean isReceiving() {
        return receiving;
    }

    boolean isHolding() {
        return everHeld > everReleased;
    }

    void hold(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("cannot hold " + bytes + " bytes");
        }
        if (!failed) {
            everHeld += bytes;
            connection.flow.hold(bytes);
            connection.core.requestFlush(connection);
        }
    }

    void release(long bytes) {
        if (failed) {
            return;
        }
        if (bytes < 0 || bytes > everHeld - everReleased) {
            throw new IllegalArgumentException(
                    "cannot release " + bytes + " of " + (everHeld - everReleased) + " held");
        }
        everReleased += bytes;
        connection.flow.hold(-bytes);
        connection.core.requestFlush(connection);
        passSignals();
    }

    void demand(boolean demand) {
        if (demand != demanding && !(demand && (removed || failed))) {
            demanding = demand;
            connection.inbound.countDemand(demand ? 1 : -1);
        }
    }

    void retryInput() {
        fresh |= unreadBytes() > 0;
        connection.inbound.poke();
    }

    Buffer newBuffer() {
        if (ownBuffers == null) {
            ownBuffers = new ArrayList<>(2);
        }
        Buffer buffer = connection.newBuffer();
        ownBuffers.add(buffer);
        return buffer;
    }

    /** The last callback of a stage that an edit has unlinked. */
    void retire() {
        demand(false);
        flush();
        leftPipeline = !failed;
        call(() -> stage.onRemove(context));
        if (isHolding()) {
            failOutput(new IllegalStateException(name() + " was removed while it held writes"));
        }
        passOwedClose();
    }

    @Override
    void closed(@Nullable Throwable cause) {
        failed = true;
        everReleased = everHeld;
        for (; barriers != null && !barriers.isEmpty(); barriers.remove()) {
            barriers.element().signal.fail(connection.closedError());
        }
        try {
            if (!leftPipeline) {
                stage.onClose(context, cause);
            }
        } catch (Throwable error) {
            connection.core.report("a stage's onClose threw", error);
        }
    }

    @Override
    boolean isSpent() {
        boolean holdsMemory = ownBuffers != null || !super.isSpent() || (sink != null && BUFFERS.chain(sink).size > 0);
        return leftPipeline && !holdsMemory && (barriers == null || barriers.isEmpty());
    }

    @Override
    void releaseBuffers() {
        discardInput();
        if (sink != null) {
            BUFFERS.chain(sink).clear();
        }
        if (ownBuffers != null) {
            ownBuffers.forEach(buffer -> BUFFERS.chain(buffer).clear());
        }
    }

    private String name() {
        return stage.getClass().getName();
    }
}
