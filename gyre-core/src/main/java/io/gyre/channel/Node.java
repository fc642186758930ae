package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * One link of a running pipeline, with the input that waits for it. "Below" is towards the socket. Input waits in front
 * of the node that will take it, which is what makes a pause, a close or an edit exact to the message.
 */
abstract sealed class Node permits Wire, CodecNode, StageNode, HandlerNode {
    static final BufferAccess BUFFERS = BufferAccess.get();

    /** A user's callback. */
    interface Action {
        void run() throws Exception;
    }

    final Connection connection;

    /** Kept when a node is removed, so that writes already on their way still find the old encoders. */
    @Nullable
    Node below;

    @Nullable
    Node above;

    /** Whether Buffers arrive as parts of one stream, to be joined, and not as frames. */
    boolean streamed;

    boolean removed;

    /** Set once the node has thrown. It is passed nothing more, lest the stream have a gap. */
    boolean failed;

    /** Set once its input was found bad. What follows cannot be trusted to start at a message, so it is dropped. */
    boolean inputFailed;

    @Nullable
    Buffer bytes;

    /** Whether {@link #bytes} is worth offering: it has grown, or the last offer made progress. */
    boolean fresh;

    @Nullable
    ArrayDeque<Object> waiting;

    boolean inputEnded;
    boolean endHandled;

    Node(Connection connection) {
        this.connection = connection;
    }

    /** Handles one message. */
    abstract void receive(Object message);

    /** Handles the end of input. */
    abstract void end();

    abstract void event(Object event);

    /** Runs a callback that is not a message, and deals with what it throws. */
    abstract void call(Action action);

    abstract void write(Object message);

    /** The same, for a caller that has the connection's queue at hand, which saves an encoder the way to it. */
    void write(Object message, WriteQueue queue) {
        write(message);
    }

    /** Where the node above should encode to, before it passes the same buffer to {@link #write}. */
    Buffer sink() {
        return below().sink();
    }

    void signal(Signal signal) {
        below().signal(signal);
    }

    /** Whether the Buffers that this node passes up are a stream. */
    boolean passesStream() {
        return streamed;
    }

    /** The connection has closed. */
    void closed(@Nullable Throwable cause) {}

    /** Returns all its pooled memory, after the last callback. */
    void releaseBuffers() {
        discardInput();
    }

    /** Whether a removed node has nothing left to do when the connection closes. */
    boolean isSpent() {
        return unreadBytes() == 0;
    }

    final Node below() {
        return requireNonNull(below);
    }

    final Node above() {
        return requireNonNull(above);
    }

    final Buffer bytes() {
        if (bytes == null) {
            bytes = BUFFERS.wrap(Chain.RESTING, connection.lease);
        }
        if (BUFFERS.chain(bytes) == Chain.RESTING) {
            BUFFERS.bind(bytes, connection.core.pool().takeChain());
        }
        return bytes;
    }

    /** Gives back all the memory that the waiting bytes can do without. No callback may be running. */
    final void compact() {
        if (bytes == null) {
            return;
        }
        Chain chain = BUFFERS.chain(bytes);
        if (chain.size > 0) {
            chain.compact();
        } else if (chain != Chain.RESTING) {
            BUFFERS.bind(bytes, Chain.RESTING);
            connection.core.pool().recycle(chain);
        }
    }

    final long unreadBytes() {
        return bytes == null ? 0 : BUFFERS.chain(bytes).size;
    }

    /** The undecoded bytes in all the nodes above this one. */
    final long unreadAbove() {
        long total = 0;
        for (Node node = above; node != null; node = node.above) {
            total += node.unreadBytes();
        }
        return total;
    }

    /** Whether any node above this one has input that it will be offered once nothing halts it. */
    final boolean hasInputAbove() {
        for (Node node = above; node != null; node = node.above) {
            if (!node.takesNoInput() && (node.fresh || node.hasMessages() || (node.inputEnded && !node.endHandled))) {
                return true;
            }
        }
        return connection.extras.inputLent;
    }

    /** Whether input goes through it as it is, as through a layer that only encodes. */
    boolean ignoresInput() {
        return false;
    }

    final boolean takesNoInput() {
        return failed || inputFailed;
    }

    final boolean hasMessages() {
        return waiting != null && !waiting.isEmpty();
    }

    /** Keeps a message for a later {@link #drain()}. */
    final void enqueue(Object message) {
        if (streamed && message instanceof Buffer more) {
            addBytes(more);
            return;
        }
        if (waiting == null) {
            waiting = new ArrayDeque<>(2);
        }
        waiting.add(waiting.isEmpty() ? message : kept(message));
    }

    /** A lent frame that a pause has caught outlives its loan, so it goes on as a copy. Only the first can be lent. */
    final void keepFirstMessage() {
        if (waiting != null && !waiting.isEmpty()) {
            waiting.addFirst(kept(waiting.remove()));
        }
    }

    private static Object kept(Object message) {
        return message instanceof Buffer frame && BUFFERS.chain(frame).pool != null
                ? new Buffer().write(frame)
                : message;
    }

    final void addBytes(Buffer more) {
        fresh |= !more.isEmpty();
        bytes().write(more);
    }

    /** Works through what waits, until that is done or something halts the pipeline. */
    final void drain() {
        Inbound inbound = connection.inbound;
        while (inbound.mayRun(this)) {
            Object message = waiting == null ? null : waiting.poll();
            if (takesNoInput()) {
                discardInput();
                return;
            } else if (message != null) {
                receive(message);
            } else if (fresh) {
                offerBytes();
            } else if (inputEnded && !endHandled) {
                endHandled = true;
                end();
            } else {
                return;
            }
        }
    }

    void offerBytes() {
        Buffer in = bytes();
        Chain chain = BUFFERS.chain(in);
        long before = chain.size;
        if (before > 0) {
            receive(in);
            connection.lease.endLoan(chain);
        }
        // One that paused without reading is owed another offer when it resumes.
        if (chain.size == 0 || (chain.size >= before && !connection.inbound.isHalted(this))) {
            awaitMoreBytes(connection.limits.maxUnreadBytes());
        }
    }

    final void awaitMoreBytes(long limit) {
        fresh = false;
        long unread = unreadBytes();
        if (unread > limit) {
            failInput(new LimitExceededException("the input left unread", unread, "maxUnreadBytes", limit));
        }
    }

    /** The input cannot go on: what was decoded before is delivered, the handler is told, and the channel closes. */
    final void failInput(Throwable error) {
        inputFailed = true;
        discardInput();
        if (above != null) {
            above.drain();
        }
        new BadInput(error, false).foundAt(this);
        for (Node node = this; node != null; node = node.above) {
            if (node instanceof StageNode stage) {
                stage.giveUpIfStarved();
            }
        }
    }

    final void discardInput() {
        fresh = false;
        waiting = null;
        if (bytes != null) {
            BUFFERS.chain(bytes).clear();
        }
    }

    final void endInputAbove() {
        above().inputEnded = true;
        connection.inbound.poke();
    }

    final void fireAbove(Object event) {
        // Looked up on delivery, as an earlier event may have edited the pipeline.
        connection.inbound.notice(null, () -> live().above().event(event));
    }

    /** This node, or the nearest one below it that is still in the pipeline. */
    final Node live() {
        return removed ? below().live() : this;
    }
}
