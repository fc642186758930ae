package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.PoolChange;
import io.gyre.buffer.internal.Segment;
import io.gyre.connection.Sender;
import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * One link of a running pipeline, with the input that waits for it. "Below" is towards the socket. Input waits in front
 * of the node that will take it, which is what makes a pause, a close or an edit exact to the message.
 */
abstract sealed class Node permits CodecNode, StageNode, HandlerNode {
    static final BufferAccess BUFFERS = BufferAccess.get();

    private enum Health {
        SOUND,

        /** Its input was found bad. What follows cannot be trusted to start at a message, so it is dropped. */
        INPUT_FAILED,

        /** It has thrown or given up. It is passed nothing more, or the stream would have a gap. */
        FAILED
    }

    private enum EndOfInput {
        NOT_REACHED,
        WAITING,
        HANDLED
    }

    /** What a node never needs while it takes sound bytes, or takes each message as it comes. */
    private static final class Rare {
        private Health health = Health.SOUND;
        private EndOfInput endOfInput = EndOfInput.NOT_REACHED;
        private @Nullable WaitingMessages messages;
    }

    final PipelineRunner runner;

    // Null stands for the socket. A removed node keeps its links, so that earlier writes still find the old encoders.
    private @Nullable Node below;
    private @Nullable Node above;

    /** Where its writes go. That is the node below, except while an edit waits for earlier writes to pass. */
    private @Nullable Node output;

    private boolean removed;
    private @Nullable Buffer bytes;

    /** Whether {@link #bytes} is worth offering: it has grown, or the last offer made progress. */
    private boolean hasNewBytes;

    private @Nullable Rare rare;

    Node(PipelineRunner runner) {
        this.runner = runner;
    }

    /** Handles one message, or the waiting bytes. */
    abstract void receive(Object message);

    abstract void receiveEnd();

    abstract void receiveEvent(Object event);

    abstract void write(Object message);

    /** The same, for a caller that has the sender at hand, which saves an encoder the way to it. */
    void write(Object message, Sender sender) {
        write(message);
    }

    /** Is told, as the connection closes, of a write that never reached it. */
    abstract void discard(Object message, Throwable cause);

    /** Where the node above should encode to, before it passes the same buffer to {@link #write}. */
    Buffer sink() {
        return outputSink();
    }

    void signal(Signal signal) {
        signalOutput(signal);
    }

    /** Whether input goes through it as it is, as through a layer that only encodes. */
    boolean ignoresInput() {
        return false;
    }

    /** Whether the Buffers that it passes up may be parts of one stream. */
    boolean passesStream() {
        return isOnStream();
    }

    /** The connection has closed. */
    void closed(@Nullable Throwable cause) {}

    /** Gives back all its pooled memory, after the last callback. */
    void freeBuffers() {
        discardInput();
    }

    /** Its part of the group's memory. */
    long retainedBytes() {
        WaitingMessages messages = messages();
        return (bytes == null ? 0 : BUFFERS.chain(bytes).weight()) + (messages == null ? 0 : messages.bytes());
    }

    /** Moves what it holds out of the slabs that the pool is emptying. No callback may be running. */
    void defragment() {
        if (bytes != null) {
            BUFFERS.chain(bytes).defragment(0);
        }
    }

    /** Whether a removed node has nothing left to do when the connection closes. */
    boolean isSpent() {
        return unreadBytes() == 0;
    }

    /** It is spent, and will be neither freed nor moved. A buffer of its that somebody kept must not reach the pool. */
    void forgetBuffers() {
        if (bytes != null) {
            BUFFERS.bind(bytes, Chain.RESTING);
        }
    }

    // A move between loops. No callback is running, and for the first two the caller holds the lease.

    /** The name of its stage or handler if that declines to move now, or else null. */
    @Nullable
    String whoDeclinesMove() {
        return null;
    }

    void moved(EventLoop from) {}

    void leavePool(PoolChange change) {
        if (bytes != null) {
            change.carry(bytes);
        }
        WaitingMessages messages = messages();
        if (messages != null) {
            messages.discharge();
        }
    }

    // Links, which only NodeList changes.

    final void linkBelow(@Nullable Node node) {
        below = node;
    }

    final void linkAbove(Node node) {
        above = node;
    }

    final void linkOutput(@Nullable Node node) {
        output = node;
    }

    /** Gives a new node its place. */
    final void linkOnto(@Nullable Node node) {
        below = node;
        output = node;
    }

    final void unlinked() {
        removed = true;
    }

    final @Nullable Node below() {
        return below;
    }

    final @Nullable Node above() {
        return above;
    }

    /** The node above one that is not the handler. */
    final Node next() {
        return requireNonNull(above);
    }

    final @Nullable Node output() {
        return output;
    }

    final boolean isRemoved() {
        return removed;
    }

    /** Whether only stages lie between it and the socket's bytes, with no decoder to cut them into frames. */
    final boolean isOnStream() {
        return below == null || below.passesStream();
    }

    // Output.

    final Buffer outputSink() {
        return output == null ? runner.sender().sink() : output.sink();
    }

    final void writeOutput(Object message) {
        if (output == null) {
            runner.sender().write((Buffer) message);
        } else {
            output.write(message);
        }
    }

    final void signalOutput(Signal signal) {
        if (output == null) {
            runner.output().arriveAtSocket(signal);
        } else {
            output.signal(signal);
        }
    }

    final void discardOutput(Object message, Throwable cause) {
        if (output != null) {
            output.discard(message, cause);
        }
    }

    final boolean hasFailed() {
        return health() == Health.FAILED;
    }

    final void markFailed() {
        rare().health = Health.FAILED;
    }

    // The input that waits.

    final Buffer bytes() {
        if (bytes == null) {
            bytes = BUFFERS.wrap(Chain.RESTING, runner.lease());
        }
        if (BUFFERS.chain(bytes) == Chain.RESTING) {
            BUFFERS.bind(bytes, runner.connection().takeChain());
        }
        return bytes;
    }

    /** Whether a message that it was passed is its own waiting bytes, and so part of a stream. */
    final boolean isStream(Object message) {
        return message == bytes;
    }

    final long unreadBytes() {
        return bytes == null ? 0 : BUFFERS.chain(bytes).size;
    }

    final boolean hasNewBytes() {
        return hasNewBytes;
    }

    final boolean hasMessages() {
        WaitingMessages messages = messages();
        return messages != null && !messages.isEmpty();
    }

    final boolean takesNoInput() {
        return health() != Health.SOUND;
    }

    /** Whether it has anything that it will be offered once nothing holds it up. */
    final boolean hasInput() {
        return !takesNoInput() && (hasNewBytes || hasMessages() || endOfInput() == EndOfInput.WAITING);
    }

    final boolean hasHandledEnd() {
        return endOfInput() == EndOfInput.HANDLED;
    }

    /** Takes over a segment from the socket, even if it throws. */
    final void addSegment(Segment data) {
        try {
            BUFFERS.chain(bytes()).append(data);
        } catch (Throwable error) {
            data.release();
            throw error;
        }
        hasNewBytes = true;
    }

    final void addBytes(Buffer more) {
        hasNewBytes |= !more.isEmpty();
        bytes().write(more);
    }

    /** Takes a message from the node below: at once, unless it has to wait behind others or for a pause. */
    final void offer(Object message) {
        if (hasMessages()
                || hasNewBytes
                || takesNoInput()
                || isBorrowed(message)
                || !runner.input().mayRun(this)) {
            addMessage(message);
            drain();
        } else {
            receive(message);
            if (hasNewBytes) {
                drain();
            }
        }
    }

    /** Keeps a message for a later {@link #drain()}. */
    final void addMessage(Object message) {
        WaitingMessages messages = messages();
        if (messages == null) {
            messages = new WaitingMessages(runner.connection());
            rare().messages = messages;
        }
        if (hasNewBytes && unreadBytes() > 0 && !(message instanceof Buffer) && isOnStream()) {
            // Messages are offered before bytes, so the bytes that came first must become one.
            messages.add(new Buffer().write(bytes()));
        }
        messages.add(isBorrowed(message) ? new Buffer().write((Buffer) message) : message);
    }

    /** The owner of a pooled buffer may use it again before its turn comes, unless it is a lent frame. */
    private boolean isBorrowed(Object message) {
        return message instanceof Buffer buffer
                && BUFFERS.chain(buffer).pool != null
                && !runner.lease().isLending(buffer);
    }

    final void addEnd() {
        if (endOfInput() == EndOfInput.NOT_REACHED) {
            rare().endOfInput = EndOfInput.WAITING;
        }
    }

    /** Has the end of input offered again, after something interrupted its handling. */
    final void repeatEnd() {
        rare().endOfInput = EndOfInput.WAITING;
    }

    /** Has the unread bytes offered again, though no more have arrived. */
    final void offerAgain() {
        hasNewBytes |= unreadBytes() > 0;
    }

    /** Works through what waits, until that is done or something holds the pipeline up. */
    final void drain() {
        while (hasInput() && runner.input().mayRun(this)) {
            WaitingMessages messages = messages();
            Object message = messages == null ? null : messages.poll();
            if (message != null) {
                receive(message);
            } else if (hasNewBytes) {
                offerBytes();
            } else {
                rare().endOfInput = EndOfInput.HANDLED;
                receiveEnd();
            }
        }
        if (takesNoInput() && runner.input().mayRun(this)) {
            discardInput();
        }
    }

    void offerBytes() {
        Buffer in = bytes();
        Chain chain = BUFFERS.chain(in);
        long before = chain.size;
        if (before > 0) {
            receive(in);
            endLoan(chain);
        }
        // If it paused without reading, it is called again on resume.
        if (chain.size == 0 || (chain.size >= before && !runner.input().isHeldUp(this))) {
            awaitMoreBytes(runner.limits().maxUnreadBytes());
        }
    }

    /** Takes back a frame that was lent from these bytes, unless a message that has to wait may contain it. */
    final void endLoan(Chain source) {
        runner.input().keepLentFrameIfNeeded();
        runner.lease().endLoan(source);
    }

    final void awaitMoreBytes(long limit) {
        hasNewBytes = false;
        long unread = unreadBytes();
        if (unread > limit) {
            failInput(new LimitExceededException("the input left unread", unread, "maxUnreadBytes", limit));
        }
    }

    /** The input cannot go on: what was decoded before is delivered, the handler is told, and the channel closes. */
    final void failInput(Throwable error) {
        refuseInput();
        if (above != null) {
            above.drain();
        }
        runner.input().failed(this, error, false);
        for (Node node = this; node != null; node = node.above) {
            if (node instanceof StageNode stage) {
                stage.giveUpIfStarved();
            }
        }
    }

    /** Drops what waits, and all that comes later. */
    final void refuseInput() {
        if (health() == Health.SOUND) {
            rare().health = Health.INPUT_FAILED;
        }
        discardInput();
    }

    final void discardInput() {
        hasNewBytes = false;
        WaitingMessages messages = messages();
        if (messages != null) {
            messages.clear();
            rare().messages = null;
        }
        if (bytes != null) {
            BUFFERS.chain(bytes).clear();
        }
    }

    /** Gives back all the memory that the waiting bytes can do without. No callback may be running. */
    void compact() {
        WaitingMessages messages = messages();
        if (messages != null) {
            messages.charge();
        }
        if (bytes == null) {
            return;
        }
        Chain chain = BUFFERS.chain(bytes);
        if (chain.size > 0) {
            chain.compact();
        } else if (chain != Chain.RESTING) {
            BUFFERS.bind(bytes, Chain.RESTING);
            requireNonNull(chain.pool).recycle(chain);
        }
    }

    /** Takes what waits at another node, in front of its own input or behind it. */
    final void takeInputOf(Node from, boolean inFront) {
        if (from.unreadBytes() > 0) {
            addBytes(inFront ? from.bytes().write(bytes()) : from.bytes());
        }
        if (from.messages() != null) {
            WaitingMessages earlier = inFront ? from.messages() : messages();
            WaitingMessages later = inFront ? messages() : from.messages();
            if (earlier != null && later != null) {
                earlier.takeAll(later);
            }
            rare().messages = earlier != null ? earlier : later;
            from.rare().messages = null;
        }
        from.hasNewBytes = false;
        if (from.endOfInput() != EndOfInput.NOT_REACHED) {
            addEnd();
        }
        if (from.health() == Health.INPUT_FAILED && health() == Health.SOUND) {
            rare().health = Health.INPUT_FAILED;
        }
    }

    /** Forgets an end of input that now has to pass a new filter first. */
    final void forgetEnd() {
        if (rare != null) {
            rare.endOfInput = EndOfInput.NOT_REACHED;
        }
    }

    final void endInputAbove() {
        next().addEnd();
        runner.input().requestDispatch();
    }

    private Health health() {
        return rare == null ? Health.SOUND : rare.health;
    }

    private EndOfInput endOfInput() {
        return rare == null ? EndOfInput.NOT_REACHED : rare.endOfInput;
    }

    private @Nullable WaitingMessages messages() {
        return rare == null ? null : rare.messages;
    }

    private Rare rare() {
        if (rare == null) {
            rare = new Rare();
        }
        return rare;
    }
}
