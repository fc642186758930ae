package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.Require;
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
    final Connection connection;
    final HandlerNode end;
    private final Outbound outbound;

    Channel(Connection connection, HandlerNode end) {
        this.connection = connection;
        this.end = end;
        outbound = connection.outbound;
    }

    /**
     * Queues a message, which leaves by itself after the current batch of reads or turn of the loop. A {@link Buffer}
     * is emptied before this returns.
     *
     * @return false only if the channel is closing, its output has ended, or it was upgraded and this is the old
     *     reference; never to mean "slow down", which is {@link #isWritable()}
     */
    public boolean write(O message) {
        return outbound.write(this, requireNonNull(message, "message"));
    }

    /** Sends now. The future completes when the system has taken everything written so far, or fails if it cannot. */
    public LoopFuture<@Nullable Void> flush() {
        return outbound.flush();
    }

    /** Writes and flushes. The future fails if the write was refused. */
    public LoopFuture<@Nullable Void> writeAndFlush(O message) {
        return write(message) ? flush() : outbound.refused();
    }

    /**
     * Queues part of a file, as bytes that pass no encoder. It is sent without copying, or in bounded chunks if there
     * is a {@link ByteFilter} such as TLS. If the file cannot be read or is too short, the future fails and the channel
     * is aborted once the system has the earlier writes, so that the peer does not take a part for the whole.
     */
    public LoopFuture<@Nullable Void> sendFile(Path file, long offset, long length) {
        return outbound.sendFile(this, new FileTransfer(file, offset, length, loop().newPromise()));
    }

    /** {@return false while the write queue is over the high water mark, and for good once writes are refused} */
    public boolean isWritable() {
        return connection.flow.isWritable(this);
    }

    /** {@return a future that completes when the channel is writable, and fails if it never will be} */
    public LoopFuture<@Nullable Void> whenWritable() {
        return connection.flow.whenWritable(this);
    }

    /** {@return the bytes written and not yet sent} Messages on their way from another thread count by estimate. */
    public long queuedBytes() {
        return connection.flow.queuedBytes();
    }

    /** Ends the output after what was written, and goes on reading. The future fails if any of it cannot be sent. */
    public LoopFuture<@Nullable Void> shutdownOutput() {
        return outbound.shutdownOutput();
    }

    /** Delivers what was written, then closes. No message arrives after this call. Returns a {@link #closeFuture()}. */
    public LoopFuture<@Nullable Void> close() {
        connection.close(null);
        return closeFuture();
    }

    /** Like {@link #close()}, with a cause for {@link Handler#onClose} unless there is one already. */
    public LoopFuture<@Nullable Void> close(Throwable cause) {
        connection.close(requireNonNull(cause, "cause"));
        return closeFuture();
    }

    /** Closes at once and discards what is queued. A TCP peer sees a reset. */
    public void abort() {
        abort(new Aborted());
    }

    /** Like {@link #abort()}, with a cause for {@link Handler#onClose} unless there is one already. */
    public void abort(Throwable cause) {
        connection.abort(requireNonNull(cause, "cause"));
    }

    /** {@return a future that completes after {@link Handler#onClose}, and fails with the cause if there is one} */
    public LoopFuture<@Nullable Void> closeFuture() {
        return connection.closeFuture();
    }

    /** {@return whether the channel has not begun to close} */
    public boolean isOpen() {
        return !connection.inbound.isClosing();
    }

    /** Stops delivery at the next message; the rest waits as bytes. To start paused, call it in the initializer. */
    public void pause() {
        connection.inbound.setPausedByHandler(true);
    }

    /** Clears {@link #pause()}. Reading resumes when every other pause has cleared too. */
    public void resume() {
        connection.inbound.setPausedByHandler(false);
    }

    /** {@return a pause of its own, not yet set, for code that must not interfere with the handler's} */
    public Pause newPause() {
        return new Pause(connection.inbound);
    }

    /**
     * Sets whether reading stops while the write queue is over the high water mark. It is on for accepted channels, and
     * off for clients, since two peers that both stop would deadlock.
     */
    public void setBackPressure(boolean on) {
        connection.flow.setBackPressure(on);
    }

    /** {@return the current limits} */
    public Limits limits() {
        return connection.limits;
    }

    /** Replaces the limits, from the next message on. */
    public void setLimits(Limits limits) {
        connection.limits = requireNonNull(limits, "limits");
        connection.queue.attendToNextWrite();
        connection.wake();
    }

    /** Sets whether this channel is spared when the group's buffers reach their limit and the heaviest is closed. */
    public void setExemptFromMemoryLimit(boolean exempt) {
        connection.flow.exempt = exempt;
    }

    /** Starts a timeout, reported to {@link Handler#onTimeout}. Zero stops it. */
    public void setTimeout(Timeout timeout, Duration duration) {
        requireNonNull(timeout, "timeout");
        long nanos = Durations.nanos(Require.notNegative("a timeout", duration));
        connection.onLoop(() -> connection.timers().setTimeout(timeout, nanos));
    }

    /**
     * Runs a task after a delay, as a callback of this channel: what it throws goes to {@link Handler#onError}. Closing
     * the channel cancels it, and so does cancelling the future.
     */
    public LoopFuture<@Nullable Void> schedule(Runnable task, Duration delay) {
        requireNonNull(task, "task");
        long deadline = loop().nanoTime() + Durations.nanos(delay);
        Promise<@Nullable Void> done = loop().newPromise();
        if (!connection.onLoop(() -> connection.timers().schedule(null, task::run, deadline, done))) {
            done.cancel(false);
        }
        return done;
    }

    /** Sends an event along the pipeline, from its first stage to the handler. */
    public void fire(Object event) {
        requireNonNull(event, "event");
        connection.onLoop(() -> connection.wire.fireAbove(event));
    }

    /** {@return the value of an attribute, or null} */
    public <T> @Nullable T get(AttributeKey<T> key) {
        @SuppressWarnings("unchecked") // Only set() puts a value under a key.
        T value = (T) connection.ownExtras().attributes().get(key);
        return value;
    }

    /** Sets an attribute, or removes it if the value is null. Attributes last through an upgrade. */
    public <T> void set(AttributeKey<T> key, @Nullable T value) {
        connection.ownExtras().attributes().compute(key, (_, _) -> value);
    }

    /** {@return the place between the {@link ByteFilter}s next to the socket and the rest} On the loop only. */
    public Position<Buffer, Buffer> bytePosition() {
        return new Position<>(Edits.lastByteNode(connection));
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
        Edits.remove(connection, filter);
    }

    /** Sets a socket option. On the loop only. One that the transport lacks is an {@link UnsupportedOperationException}. */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        connection.openSocket().setOption(option, value);
    }

    /** {@return the value of a socket option} On the loop only. */
    public <T> T getOption(SocketOption<T> option) throws IOException {
        return connection.openSocket().getOption(option);
    }

    /** {@return the loop that runs this channel's callbacks} */
    public EventLoop loop() {
        return connection.core.loop();
    }

    /** {@return this end's address, also after close} */
    public SocketAddress localAddress() {
        return connection.local;
    }

    /** {@return the peer's address, also after close} */
    public SocketAddress remoteAddress() {
        return connection.remote();
    }

    @Override
    public String toString() {
        return connection.toString();
    }

    /** The cause of an abort that was given none. */
    static final class Aborted extends SocketException {
        private static final long serialVersionUID = 1;

        Aborted() {
            super("the channel was aborted");
        }
    }
}
