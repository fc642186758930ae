package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.connection.ConnectionState.Pauser;
import io.gyre.connection.Mover;
import io.gyre.connection.Region;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Require;
import io.gyre.transport.Descriptor;
import io.gyre.transport.TransportOptions;
import io.gyre.transport.internal.DescriptorQueues;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A connection, seen from the handler's end of its pipeline. Any thread may call a method unless it says otherwise,
 * and none blocks. Writes, files, the end of output and close reach the wire in happens-before order.
 *
 * @param <O> what can be written
 */
public final class Channel<O> {
    private final PipelineRunner runner;
    private final HandlerNode node;
    private final OutputDispatcher output;

    Channel(PipelineRunner runner, HandlerNode node) {
        this.runner = runner;
        this.node = node;
        output = runner.output();
    }

    ChannelSupport support() {
        return runner;
    }

    /** Calls a handler's {@code onError}, and closes the channel if that throws too. */
    void tellError(Handler<?, O> handler, Throwable error) {
        LoopCore.of(loop()).handlerFailed(error);
        try {
            handler.onError(this, error);
        } catch (Throwable second) {
            if (second != error) {
                error.addSuppressed(second);
            }
            runner.closeAndReport(error);
        }
    }

    HandlerNode node() {
        return node;
    }

    /**
     * Queues a message, which leaves by itself after the current batch of reads or turn of the loop. A {@link Buffer}
     * is emptied before this returns.
     *
     * @return false only if the channel is closing, its output has ended, or it was upgraded and this is the old
     *     reference; never to mean "slow down", which is {@link #isWritable()}
     */
    public boolean write(O message) {
        return output.write(this, node, requireNonNull(message, "message"));
    }

    /** Sends now. The future completes when the system has taken everything written so far, or fails if it cannot. */
    public LoopFuture<@Nullable Void> flush() {
        Promise<@Nullable Void> sent = newPromise();
        output.signal(Signal.flush(sent));
        return sent;
    }

    /** Writes and flushes. The future fails if the write was refused. */
    public LoopFuture<@Nullable Void> writeAndFlush(O message) {
        return write(message) ? flush() : refused();
    }

    private LoopFuture<@Nullable Void> refused() {
        Promise<@Nullable Void> refused = newPromise();
        refused.fail(runner.closedError());
        return refused;
    }

    /**
     * Queues part of a file, as bytes that pass no encoder. It is sent without copying, or in bounded chunks if there
     * is a {@link ByteFilter} such as TLS. If the file cannot be read or is too short, the future fails and the channel
     * is aborted once the system has the earlier writes, so that the peer does not take a part for the whole.
     */
    public LoopFuture<@Nullable Void> sendFile(Path file, long offset, long length) {
        FileTransfer transfer = new FileTransfer(runner, new Region(file, offset, length));
        output.sendFile(this, transfer);
        return transfer.future();
    }

    /** {@return false while the write queue is over the high water mark, and for good once writes are refused} */
    public boolean isWritable() {
        if (runner.sender().isWritable() && output.takesWritesOf(this)) {
            return true;
        }
        node.foundUnwritable(false);
        return false;
    }

    /** {@return a future that completes when the channel is writable, and fails if it never will be} */
    public LoopFuture<@Nullable Void> whenWritable() {
        Promise<@Nullable Void> writable = runner.futures().writable().add(this.<@Nullable Void>newPromise());
        // It looks only after joining, so that a change in between is seen by one side or the other.
        if (isWritable()) {
            writable.succeed(null);
        } else {
            node.foundUnwritable(true);
            if (!output.takesWritesOf(this)) {
                writable.fail(runner.closedError());
            }
        }
        return writable;
    }

    /** {@return the bytes written and not yet sent} Messages on their way from another thread count by estimate. */
    public long queuedBytes() {
        return runner.sender().queuedBytes();
    }

    /** Ends the output after what was written, and goes on reading. The future fails if any of it cannot be sent. */
    public LoopFuture<@Nullable Void> shutdownOutput() {
        LoopFuture<@Nullable Void> ended = runner.futures().outputEnded().add(this.<@Nullable Void>newPromise());
        output.signal(Signal.SHUTDOWN_OUTPUT);
        if (!runner.state().isOutputOpen()) {
            // The output closed before anybody waited for that.
            runner.outputClosed();
        }
        return ended;
    }

    /** Delivers what was written, then closes. No message arrives after this call. Returns a {@link #closeFuture()}. */
    public LoopFuture<@Nullable Void> close() {
        runner.close(null);
        return closeFuture();
    }

    /** Like {@link #close()}, with a cause for {@link Handler#onClose} unless there is one already. */
    public LoopFuture<@Nullable Void> close(Throwable cause) {
        runner.close(requireNonNull(cause, "cause"));
        return closeFuture();
    }

    /**
     * Makes the closes that Gyre begins by itself wait until a future has completed, in any way: those for a graceful
     * shutdown, for bad input, and by default for the end of input. Messages keep arriving unless the channel is
     * paused. {@link #close()}, {@link #abort()} and the shutdown's timeout do not wait. Add the listeners that write
     * the reply to the future first.
     */
    public void keepOpenUntil(LoopFuture<?> done) {
        runner.deferredClose().keepOpenUntil(requireNonNull(done, "done"));
    }

    /** Closes at once and discards what is queued. A TCP peer sees a reset. */
    public void abort() {
        abort(new Aborted());
    }

    /** Like {@link #abort()}, with a cause for {@link Handler#onClose} unless there is one already. */
    public void abort(Throwable cause) {
        runner.connection().abort(requireNonNull(cause, "cause"));
    }

    /** {@return a future that completes after {@link Handler#onClose}, and fails with the cause if there is one} */
    public LoopFuture<@Nullable Void> closeFuture() {
        return runner.futures().closed().add(this.<@Nullable Void>newPromise());
    }

    /** {@return whether the channel has not begun to close} */
    public boolean isOpen() {
        return !runner.state().isClosing();
    }

    /** Stops delivery at the next message; the rest waits as bytes. To start paused, call it in the initializer. */
    public void pause() {
        runner.pause(Pauser.HANDLER);
    }

    /** Clears {@link #pause()}. Reading resumes when every other pause has cleared too. */
    public void resume() {
        runner.connection().setPaused(Pauser.HANDLER, false);
    }

    /**
     * Offers the raw bytes that the handler or a decoder left unread again, though no more have arrived, and even after
     * the end of input. So one can leave input for later without a pause, and still hear that the peer has gone.
     */
    public void retryInput() {
        RequestPacer.submit(runner, () -> {
            runner.nodes().forEach(Node::offerAgain);
            runner.input().requestDispatch();
        });
    }

    /** {@return a pause of its own, not yet set, for code that must not interfere with the handler's} */
    public Pause newPause() {
        return new Pause(runner);
    }

    /**
     * Sets whether reading stops while the write queue is over the high water mark. It is on for accepted channels, and
     * off for clients, since two peers that both stop would deadlock.
     */
    public void setBackPressure(boolean on) {
        runner.sender().setBackPressure(on);
    }

    /** {@return the current limits} */
    public Limits limits() {
        return runner.limits();
    }

    /** Replaces the limits, from the next message on. */
    public void setLimits(Limits limits) {
        runner.setLimits(requireNonNull(limits, "limits"));
    }

    /** Sets whether this channel is spared when the group's buffers reach their limit and the heaviest is closed. */
    public void setExemptFromMemoryLimit(boolean exempt) {
        runner.connection().setExemptFromMemoryLimit(exempt);
    }

    /**
     * Declares how much of the heap the handler now keeps for this channel, such as a request that it is gathering.
     * That counts towards the group's {@code maxBufferBytes}, as the channel's buffers do, until the next call or the
     * close.
     */
    public void setRetainedBytes(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("the retained bytes must not be negative, and are " + bytes);
        }
        // Handlers call this after every read, mostly with the value that it already has.
        if (runner.connection().inLoop() && runner.sender().declaredBytes() == bytes) {
            return;
        }
        RequestPacer.submit(runner, () -> runner.sender().setRetainedBytes(bytes));
    }

    /** Starts a timeout, reported to {@link Handler#onTimeout}. Zero stops it. */
    public void setTimeout(Timeout timeout, Duration duration) {
        requireNonNull(timeout, "timeout");
        long nanos = LoopCore.delayNanos(Require.notNegative("a timeout", duration));
        RequestPacer.submit(runner, () -> runner.timers().setTimeout(timeout, nanos));
    }

    /**
     * Runs a task after a delay, as a callback of this channel: what it throws goes to {@link Handler#onError}. Input
     * that has arrived by then is delivered first, so it can serve as a deadline. Closing or upgrading the channel
     * cancels it, and so does cancelling the future.
     */
    public LoopFuture<@Nullable Void> schedule(Runnable task, Duration delay) {
        requireNonNull(task, "task");
        long now = loop().nanoTime();
        long nanos = LoopCore.delayNanos(delay);
        Promise<@Nullable Void> done = newPromise();
        // A stage that schedules through the channel may outlast this handler, and so must its task.
        Node owner = loop().inEventLoop() && output.isInStage() ? null : node;
        if (!RequestPacer.submit(runner, () -> runner.timers().schedule(owner, task, now, nanos, done))) {
            done.cancel(false);
        }
        return done;
    }

    /** Sends an event along the pipeline, from its first stage to the handler. */
    public void fire(Object event) {
        Messages.keepLentFrameIn(requireNonNull(event, "event"));
        RequestPacer.submit(runner, () -> runner.input().fire(null, event));
    }

    /** {@return the value of an attribute, or null} */
    public <T> @Nullable T get(AttributeKey<T> key) {
        @SuppressWarnings("unchecked") // Only set() puts a value under a key.
        T value = (T) runner.attribute(requireNonNull(key));
        return value;
    }

    /** Sets an attribute, or removes it if the value is null. Attributes last through an upgrade. */
    public <T> void set(AttributeKey<T> key, @Nullable T value) {
        runner.setAttribute(requireNonNull(key), value);
    }

    /** {@return the place between the {@link ByteFilter}s next to the socket and the rest} On the loop only. */
    public Position<Buffer, Buffer> bytePosition() {
        runner.requireLoop("an edit of the pipeline");
        return new Position<>(runner, runner.nodes().lastByteFilter());
    }

    /** Switches protocol: {@link Position#upgrade} at {@link #bytePosition()}. On the loop only. */
    public <W> Channel<W> upgrade(Initializer<Buffer, Buffer, W> initializer) {
        return bytePosition().upgrade(initializer);
    }

    /**
     * Takes a filter out of the pipeline. Input that it left unread goes to the next layer. On the loop only.
     *
     * @throws IllegalArgumentException if it is not there
     */
    public void remove(Filter<?, ?> filter) {
        runner.nodes().remove(filter);
    }

    /**
     * Sets a socket option. On the loop only. One that the transport lacks is an {@link UnsupportedOperationException}.
     */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        runner.requireLoop("a socket option");
        if (option.equals(TransportOptions.PASS_DESCRIPTORS)) {
            throw new IllegalArgumentException(option + " must be set by the bootstrap, before anything is read");
        }
        runner.connection().setOption(option, value);
    }

    /** {@return the value of a socket option} On the loop only. */
    public <T> T getOption(SocketOption<T> option) throws IOException {
        runner.requireLoop("a socket option");
        return runner.connection().getOption(option);
    }

    /**
     * Has a copy of a descriptor reach the peer no later than whatever is written next. It cannot travel without a
     * write. The caller still closes the original. On the loop only, with {@link TransportOptions#PASS_DESCRIPTORS}.
     *
     * @throws IOException if 253 already wait to be sent
     */
    public void attachDescriptor(Descriptor descriptor) throws IOException {
        descriptors().attach(descriptor);
    }

    /**
     * {@return the oldest descriptor that has arrived, for the caller to close, or null} Call it for the message that
     * announces one. Those that are never taken close with the channel, which fails if more than 512 wait. On the loop
     * only, with {@link TransportOptions#PASS_DESCRIPTORS}.
     */
    public @Nullable Descriptor takeDescriptor() throws IOException {
        return descriptors().take();
    }

    private DescriptorQueues descriptors() throws IOException {
        runner.requireLoop("passing a descriptor");
        if (!getOption(TransportOptions.PASS_DESCRIPTORS)) {
            throw new IllegalStateException(this + " passes no descriptors: set PASS_DESCRIPTORS in its bootstrap");
        }
        return getOption(DescriptorQueues.OPTION);
    }

    /**
     * {@return the loop that runs this channel's callbacks} For a movable channel that is only true for the moment, but
     * {@code loop().inEventLoop()} always tells whether the caller may do what is for the channel's loop alone.
     */
    public EventLoop loop() {
        return runner.loop();
    }

    /** {@return an unfinished promise whose listeners run on this channel's loop, wherever it has moved by then} */
    public <T extends @Nullable Object> Promise<T> newPromise() {
        return runner.connection().<T>newPromise();
    }

    /**
     * Moves the channel to another loop of its group, between two callbacks, with all that it holds. The peer sees
     * nothing. Moves are made in the order in which they were asked for, and cancelling calls off one that has not
     * begun.
     *
     * @return a future that completes on the new loop; it fails with an {@link IllegalStateException} that gives the
     *     reason if the move is refused, as when {@linkplain Handler#canMove a handler or stage declines}
     * @throws IllegalStateException if its bootstrap did not make the channel movable
     * @throws IllegalArgumentException if the loop is of another group
     */
    public LoopFuture<@Nullable Void> moveTo(EventLoop destination) {
        Mover mover = runner.mover();
        if (mover == null) {
            throw new IllegalStateException(
                    this + " is not movable; use ServerBootstrap.childMovable(true) or Bootstrap.movable(true)");
        }
        if (destination.parent() != loop().parent()) {
            throw new IllegalArgumentException(
                    this + " can move only within " + loop().parent() + ", and not to " + destination);
        }
        return mover.moveTo(destination);
    }

    /**
     * Keeps a movable channel on its loop until a future has completed, in any way, and the listeners that it has so
     * far have run. Use it for a future of the loop itself whose listeners touch the handler's state. A
     * {@linkplain EventLoop#blocking blocking call} that a callback starts has this done for it, but a future made from
     * that call's, as by {@link LoopFuture#map}, does not. Off the loop, it may come too late for a move that is under
     * way.
     */
    public void stayUntil(LoopFuture<?> done) {
        requireNonNull(done, "done");
        Mover mover = runner.mover();
        if (mover != null) {
            mover.stayUntil(done);
        }
    }

    /** {@return this end's address, also after close} */
    public SocketAddress localAddress() {
        return runner.localAddress();
    }

    /** {@return the peer's address, also after close} */
    public SocketAddress remoteAddress() {
        return runner.remoteAddress();
    }

    @Override
    public String toString() {
        return runner.toString();
    }

    /** The cause of an abort that was given none. */
    static final class Aborted extends SocketException {
        private static final long serialVersionUID = 1;

        Aborted() {
            super("the channel was aborted");
        }
    }
}
