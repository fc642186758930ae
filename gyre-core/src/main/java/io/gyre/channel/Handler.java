package io.gyre.channel;

import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * The end of a pipeline: what a program does with a connection. Every method is called on the channel's loop, never
 * from inside another, and must not block. A connection sees open, messages, end of input and close, in that order.
 *
 * @param <I> what it receives
 * @param <O> what it writes
 */
@FunctionalInterface
public interface Handler<I, O> {
    /**
     * A message has arrived. If it is a {@link io.gyre.buffer.Buffer} of raw bytes, what is left unread is there at the
     * next call, which comes at once if some was read and otherwise when more arrives.
     */
    void onMessage(Channel<O> channel, I message) throws Exception;

    /** The connection is open, or has just been upgraded to this handler. */
    default void onOpen(Channel<O> channel) throws Exception {}

    /** The peer has ended its output cleanly. By default the channel closes; override this to keep it half open. */
    default void onEndOfInput(Channel<O> channel) throws Exception {
        channel.support().closeWhenDone(null);
    }

    /** The channel was not writable, and its queue has now drained to the low water mark. */
    default void onWritable(Channel<O> channel) throws Exception {}

    /** A stage, or {@link Channel#fire}, has sent an event. Pauses do not hold events back. */
    default void onEvent(Channel<O> channel, Object event) throws Exception {}

    /** A timeout has expired. By default the channel closes; if it stays open, the timeout starts again. */
    default void onTimeout(Channel<O> channel, Timeout timeout) throws Exception {
        var cause = timeout.expiredOn(channel);
        if (timeout == Timeout.WRITE) {
            channel.abort(cause);
        } else {
            channel.close(cause);
        }
    }

    /**
     * A callback of this handler threw, or the input is bad. By default the error is logged and the channel closes. If
     * an override returns, the handler's own error is forgotten; after bad input the channel closes all the same, and
     * this is the moment to write a last reply.
     */
    default void onError(Channel<O> channel, Throwable error) throws Exception {
        channel.support().unhandled(error);
    }

    /**
     * The group is shutting down. The channel closes when this returns, after delivering what was written; unless it is
     * {@linkplain Channel#keepOpenUntil kept open}, or the handler has paused for a blocking call and not yet resumed.
     */
    default void onShutdown(Channel<O> channel) throws Exception {}

    /**
     * {@return whether a movable channel may go to another loop now} By default it may not. Agree if this handler keeps
     * nothing of its loop: no reference to it, no state shared without locks among its channels, and no task, timer or
     * listener waiting on it. The channel's own timers and futures move with it. It may be asked again for one move,
     * and the move may still not happen.
     *
     * @see Channels#movable
     */
    default boolean canMove(Channel<O> channel) throws Exception {
        return false;
    }

    /**
     * The channel has moved. This is the handler's first callback on the new loop, and sees all that earlier ones did.
     */
    default void onMove(Channel<O> channel, EventLoop from) throws Exception {}

    /**
     * A write returned true, but the connection ended before the message entered the pipeline, as when another thread's
     * write races a reset. This comes just before {@link #onClose}.
     */
    default void onDiscard(Channel<O> channel, O message, Throwable cause) throws Exception {}

    /** An upgrade has replaced this handler. This is its last callback, in place of {@link #onClose}. */
    default void onRemove(Channel<O> channel) throws Exception {}

    /** The connection has closed, with its first cause, or with null if that was orderly. */
    default void onClose(Channel<O> channel, @Nullable Throwable cause) throws Exception {}
}
