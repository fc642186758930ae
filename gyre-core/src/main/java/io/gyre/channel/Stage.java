package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * A layer that sees both directions and the connection's life. It can hold writes, write unprompted and delay a close,
 * as TLS or the matching of replies to requests must. A stage that keeps state belongs to one connection.
 *
 * <p>Every method is called on the channel's loop, and never from inside another: what a stage delivers reaches the
 * next layer after its callback has returned. An exception closes the channel with that cause.
 *
 * @param <R> what it receives from the socket's side
 * @param <I> what it delivers towards the handler
 * @param <O> what is written to it from the handler's side
 * @param <S> what it sends towards the socket
 */
public non-sealed interface Stage<R, I, O, S> extends Layer<R, I, O, S> {
    /** A message has arrived. Raw bytes left unread wait, as they do for a {@link Handler#onMessage handler}. */
    void onMessage(StageContext<I, S> context, R message) throws Exception;

    /** A message was written. If it is a {@link Buffer}, all its bytes must be taken before returning. */
    void onWrite(StageContext<I, S> context, O message) throws Exception;

    /** The stage has joined an open connection. */
    default void onOpen(StageContext<I, S> context) throws Exception {}

    /** The connection is about to send, so this is the moment to write what was gathered into a batch. */
    default void onFlush(StageContext<I, S> context) throws Exception {}

    /** The input has ended cleanly, after every message. By default that is passed on. */
    default void onEndOfInput(StageContext<I, S> context) throws Exception {
        context.endInput();
    }

    /** The output is to end, and this stage holds no more writes. By default that is passed on. */
    default void onShutdownOutput(StageContext<I, S> context) throws Exception {
        context.shutdownOutput();
    }

    /**
     * The channel is to close, and this stage holds no more writes. By default that is passed on. A stage may put it
     * off, within {@link Limits#closeTimeout()}.
     */
    default void onCloseRequest(StageContext<I, S> context) throws Exception {
        context.close();
    }

    /** An event is on its way to the handler. By default it is passed on. */
    default void onEvent(StageContext<I, S> context, Object event) throws Exception {
        context.fire(event);
    }

    /**
     * The group is shutting down, and the handler hears it next. To finish something first, call {@link
     * Channel#keepOpenUntil}.
     */
    default void onShutdown(StageContext<I, S> context) throws Exception {}

    /**
     * {@return whether a movable channel may go to another loop now} By default it may not. The rules are those of
     * {@link Handler#canMove}. The context's buffers, tasks and timers move with the channel.
     */
    default boolean canMove(StageContext<I, S> context) throws Exception {
        return false;
    }

    /**
     * The channel has moved. This is the stage's first callback on the new loop, and sees all that earlier ones did.
     */
    default void onMove(StageContext<I, S> context, EventLoop from) throws Exception {}

    /**
     * A write was accepted, but the connection ended before it got here. This comes just before {@link #onClose}, and
     * what the stage writes now is discarded to the next stage in the same way. By default a message other than a
     * {@link Buffer} goes to {@link #onWrite}, unless the stage has failed; so a stage that fails its unanswered
     * requests in {@code onClose} misses none.
     */
    default void onDiscard(StageContext<I, S> context, O message, Throwable cause) throws Exception {
        if (!context.hasFailed() && !(message instanceof Buffer)) {
            onWrite(context, message);
        }
    }

    /** The stage is leaving a live pipeline, and must now write all that it holds. This is its last callback. */
    default void onRemove(StageContext<I, S> context) throws Exception {}

    /** The connection has closed, with its first cause, or with null if that was orderly. */
    default void onClose(StageContext<I, S> context, @Nullable Throwable cause) throws Exception {}
}
