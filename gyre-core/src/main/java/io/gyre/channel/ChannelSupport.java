package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.connection.Mover;
import io.gyre.loop.LoopFuture;
import org.jspecify.annotations.Nullable;

/** What the built-in handlers and helpers need of a connection beyond its {@link Channel}. Any thread may use it. */
interface ChannelSupport {
    /** Runs a step now if this is the loop, or else there. Returns false if the loop has ended. */
    boolean onLoop(Runnable step);

    /** The same, but always behind the steps that are on their way, and never inside this call. */
    boolean post(Runnable step);

    /** What moves the channel between loops, or null if it is not movable. */
    @Nullable
    Mover mover();

    /** Begins an orderly close, and makes no future for it. */
    void close(@Nullable Throwable cause);

    /** Closes once nothing {@linkplain Channel#keepOpenUntil keeps the channel open}. */
    void closeWhenDone(@Nullable Throwable cause);

    void closeAndReport(Throwable error);

    /** Logs an error that a handler was given, and closes: at once, or when done if the error is one of bad input. */
    void unhandled(Throwable error);

    void abortAndReport(Throwable error);

    /** Runs a callback after which there is nobody to give an error to, and logs what it throws. */
    void callLast(String name, Callback callback);

    /** Why output is refused: the first cause if there is one. */
    Throwable closedError();

    /** Whether the socket has failed, though input from before may still be on its way to the handler. */
    boolean hasSocketFailed();

    boolean takesWritesOf(Channel<?> channel);

    boolean wasUpgraded(Channel<?> channel);

    /** Sends what it can, and tells whether the peer is why the channel is not writable. On the loop. */
    boolean isStalled();

    /**
     * Writes the bytes if the channel's next write would go straight to their encoder, or else returns false. On the
     * loop.
     */
    boolean writeEncoded(Channel<?> channel, Encoded message);

    /** A way for this channel's input to reach another's socket, or null unless both have one loop for life. */
    @Nullable
    Bypass bypassTo(Channel<?> target);

    /** A future that succeeds when the channel has closed, or has been replaced by an upgrade. */
    LoopFuture<@Nullable Void> whenGone(Channel<?> channel);

    /** Takes the raw bytes that the handler was just passed to the heap. Null if it was passed a frame. On the loop. */
    @Nullable
    BorrowedInput borrowInput(Buffer message);
}
