package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Region;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Stage}'s hold on its neighbours. Call it on the channel's loop, except where a method says otherwise.
 *
 * @param <I> what the stage delivers towards the handler
 * @param <S> what it sends towards the socket
 */
public final class StageContext<I, S> {
    private final StageNode node;

    StageContext(StageNode node) {
        this.node = node;
    }

    /** {@return the channel, for its addresses, attributes, limits and loop} */
    public Channel<?> channel() {
        return node.runner.nodes().handler().channel();
    }

    /**
     * Passes a message on, after this callback has returned and as pauses allow. If the stage receives a stream of
     * bytes, a {@link Buffer} is more of that stream, and is emptied at once. Otherwise it is a message of its own.
     */
    public void deliver(I message) {
        onLoop().deliver(requireNonNull(message, "message"));
    }

    /** Passes on the end of input, behind the messages delivered so far. Later calls do nothing. */
    public void endInput() {
        onLoop().endInputAbove();
    }

    /** Passes an event on. It overtakes messages that are still waiting. */
    public void fire(Object event) {
        Messages.keepLentFrameIn(requireNonNull(event, "event"));
        onLoop().runner.input().fire(node, event);
    }

    /** Writes towards the socket. A {@link Buffer} is emptied before this returns. */
    public void write(S message) {
        onLoop().writeBelow(requireNonNull(message, "message"));
    }

    /**
     * Sends part of a file from here, in order with this stage's writes, as {@link Channel#sendFile} does from the
     * handler. It passes no encoder.
     *
     * @throws IllegalStateException if the stage has been removed, as it has in {@link Stage#onRemove}
     */
    public LoopFuture<@Nullable Void> sendFile(Path file, long offset, long length) {
        FileTransfer transfer = new FileTransfer(onLoop().runner, new Region(file, offset, length));
        node.sendFile(transfer);
        return transfer.future();
    }

    /**
     * Declares that the stage keeps written bytes for now. They count towards the write queue, and a later flush, end
     * of output or close waits here until as many have been released. For a message, estimate at least 1.
     */
    public void hold(long bytes) {
        onLoop().hold(bytes);
    }

    /** Declares that held bytes, the oldest first, have now been passed to {@link #write}. */
    public void release(long bytes) {
        onLoop().release(bytes);
    }

    /** Passes on the end of output. */
    public void shutdownOutput() {
        onLoop().out().send(Signal.SHUTDOWN_OUTPUT);
    }

    /** Passes on a close. If none was asked for, the channel begins one as {@link Channel#close()} would. */
    public void close() {
        onLoop().closeBelow();
    }

    /**
     * Closes the channel with a cause that the stage has dealt with, so nothing is logged. What it has written is
     * still sent, and what it has delivered still arrives first; what it holds is not sent, and it gets no more
     * messages or writes.
     */
    public void fail(Throwable cause) {
        onLoop().fail(requireNonNull(cause, "cause"));
    }

    /** {@return the first cause that the channel is closing with, or null if there is none} */
    public @Nullable Throwable closeCause() {
        return onLoop().runner.state().cause();
    }

    /**
     * Sets whether input keeps reaching this stage through pauses and a close, as a handshake or an awaited reply must.
     * What it delivers meanwhile waits. Once {@link Limits#maxUnreadBytes()} more have been read, a paused channel
     * stops reading until that has been taken, and a closing one drops it.
     */
    public void demandInput(boolean demand) {
        onLoop().demand(demand);
    }

    /** Offers the raw bytes that the stage left unread again, though no more have arrived. */
    public void retryInput() {
        onLoop().offerAgain();
        node.runner.input().requestDispatch();
    }

    /** {@return how many raw bytes wait for this stage} */
    public long unreadBytes() {
        return onLoop().unreadBytes();
    }

    /** {@return whether any pause holds up the input, so that silence says nothing about the peer} */
    public boolean isPaused() {
        return onLoop().runner.state().isPaused();
    }

    /**
     * {@return a count that grows as the peer's system acknowledges output} Only the difference between two readings
     * has a meaning. NIO cannot ask the kernel, and counts what that has taken. It may cost a system call.
     */
    public long acknowledgedBytes() {
        return onLoop().runner.connection().timing().acknowledgedBytes();
    }

    /** {@return the output, queued or in the kernel, that {@link #acknowledgedBytes()} has yet to count} */
    public long unacknowledgedBytes() {
        return onLoop().runner.sender().queuedBytes()
                + node.runner.connection().timing().bytesInKernel();
    }

    /** {@return a pooled buffer for the stage's own use in this connection's callbacks} It lasts until close. */
    public Buffer newBuffer() {
        return onLoop().newBuffer();
    }

    /** Runs a task as a callback of this stage, unless it has been closed or removed. Any thread may call it. */
    public void execute(Runnable task) {
        requireNonNull(task, "task");
        RequestPacer.submit(node.runner, () -> node.runner.input().defer(node, task::run));
    }

    /**
     * Like {@link #execute} after a delay, but on the loop only. Input that has arrived by then is offered first, so it
     * can serve as a deadline. Cancel the future to call it off.
     */
    public LoopFuture<@Nullable Void> schedule(Runnable task, Duration delay) {
        requireNonNull(task, "task");
        var loop = onLoop().runner.loop();
        Promise<@Nullable Void> done = node.runner.connection().newPromise();
        node.runner.timers().schedule(node, task, loop.nanoTime(), LoopCore.delayNanos(delay), done);
        return done;
    }

    boolean hasFailed() {
        return node.hasFailed();
    }

    private StageNode onLoop() {
        node.requireLoop();
        return node;
    }
}
