package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * Sends a connection's flushed messages. They stay in Netty's queue, the only one, until the kernel has taken them;
 * what is staged here is a copy of its start, or a view. Small buffers are copied together, so that many leave in one
 * plain send, and large direct ones are sent from where they are. For the channel's loop alone.
 */
final class StreamWriter implements ChannelOutboundBuffer.MessageProcessor {
    /** From this size, a view costs less than a copy. */
    private static final int BORROW_FROM = 4096;

    /** How much a batch copies, and so how much pooled memory a connection holds while its peer does not read. */
    private static final int MAX_COPIED = 256 * 1024;

    /** A batch ends once it is this large, which is about the most that a socket takes at once. */
    private static final int BATCH_BYTES = 4 * 1024 * 1024;

    private final StreamChannel stream;
    private final SegmentQueue staged = new SegmentQueue();
    private int copyAllowance;
    private long expectedBytes;

    private boolean inFlight;

    /** Whether the latest send joined the loop's batch, so that the flushes behind it have not been tried yet. */
    private boolean holdsUpFlushes;

    // The outcome of the send that was in flight, until write() takes it up under Netty's guard against re-entry.
    private long sentBytes;
    private @Nullable IOException sendFailure;

    private volatile boolean shut;

    StreamWriter(StreamChannel stream) {
        this.stream = stream;
    }

    boolean isSending() {
        return inFlight;
    }

    /** Whether the send in flight waits for the loop's batch, and not for the peer. */
    boolean isBatched() {
        return inFlight && stream.socket().isSendDeferred();
    }

    /** From any thread. */
    boolean isShut() {
        return shut;
    }

    void write(ChannelOutboundBuffer queue) throws Exception {
        applyOutcome(queue);
        for (long left = takeSendBudget(queue); hasUnsent(queue) && stream.isAttached(); left--) {
            if (left == 0 || (staged.isEmpty() && !stage(queue))) {
                stream.requestTurn();
                return;
            }
            long sent = stream.mayBatch()
                    ? stream.socket().send(staged.first(), staged.size())
                    : stream.socket().sendNow(staged.first(), staged.size());
            if (sent == StreamSocket.IN_FLIGHT) {
                inFlight = true;
                holdsUpFlushes = isBatched();
                return;
            }
            acknowledge(queue, sent);
        }
    }

    /**
     * Netty allows each flush a number of sends. Flushes that were held up keep theirs, or a close that follows could
     * fail writes that the kernel has room for. There are at most as many of them as messages.
     */
    private long takeSendBudget(ChannelOutboundBuffer queue) {
        long flushes = holdsUpFlushes ? queue.size() : 1;
        holdsUpFlushes = false;
        return flushes * stream.config().getWriteSpinCount();
    }

    private void applyOutcome(ChannelOutboundBuffer queue) throws IOException {
        IOException failure = sendFailure;
        if (failure != null) {
            sendFailure = null;
            throw failure;
        }
        long sent = sentBytes;
        if (sent > 0) {
            sentBytes = 0;
            acknowledge(queue, sent);
        }
    }

    /** Completes the messages at the front that have nothing left to send. */
    private boolean hasUnsent(ChannelOutboundBuffer queue) {
        while (staged.isEmpty() && isFullySent(queue.current())) {
            queue.remove();
        }
        return !queue.isEmpty();
    }

    private static boolean isFullySent(@Nullable Object message) {
        return message instanceof ByteBuf buffer
                ? !buffer.isReadable()
                : message instanceof FileRegion region && region.transferred() >= region.count();
    }

    /** Returns false if a region had nothing to give just now. */
    private boolean stage(ChannelOutboundBuffer queue) throws Exception {
        copyAllowance = MAX_COPIED;
        if (queue.current() instanceof FileRegion region) {
            region.transferTo(new RegionSink(), region.transferred());
        } else {
            expectedBytes = queue.totalPendingWriteBytes();
            queue.forEachFlushedMessage(this);
        }
        return !staged.isEmpty();
    }

    @Override
    public boolean processMessage(Object message) {
        if (!(message instanceof ByteBuf buffer)) {
            return false;
        }
        int size = buffer.readableBytes();
        if (size >= BORROW_FROM && buffer.isDirect() && buffer.nioBufferCount() == 1) {
            staged.borrow(buffer);
        } else if (size <= copyAllowance) {
            staged.copy(buffer, size, expectedBytes, stream.core().pool());
            copyAllowance -= size;
        } else {
            if (staged.isEmpty()) {
                staged.copy(buffer, copyAllowance, copyAllowance, stream.core().pool());
            }
            return false;
        }
        expectedBytes -= size;
        return staged.size() < BATCH_BYTES;
    }

    // Listeners run in here, and may write, flush or close.
    private void acknowledge(ChannelOutboundBuffer queue, long sent) {
        stream.countSent(sent);
        staged.skip(sent);
        if (queue.current() instanceof FileRegion) {
            queue.progress(sent);
        } else {
            queue.removeBytes(sent);
        }
    }

    /** The send in flight has finished. */
    void finished(long sent, @Nullable IOException failure) {
        inFlight = false;
        if (shut) {
            endOutputLate();
        } else {
            sentBytes = sent;
            sendFailure = failure;
            stream.resumeWriting();
        }
    }

    /** Ends the output: now, or behind the send in flight. The peer sees the end no sooner either way. */
    void shutDown() throws IOException {
        shut = true;
        if (!inFlight) {
            staged.clear();
            stream.socket().shutdownOutput();
        }
    }

    private void endOutputLate() {
        try {
            shutDown();
        } catch (IOException e) {
            stream.pipeline().fireExceptionCaught(e);
        }
    }

    /** The channel is closing. What is in flight stays the driver's until the socket has left. */
    void discard() {
        if (!inFlight) {
            staged.clear();
        }
    }

    /** The socket has left its loop, and a send that was still in flight has sent nothing. */
    void leaveLoop() {
        if (!stream.isOpen()) {
            staged.clear();
            inFlight = false;
        } else if (shut && inFlight) {
            finished(0, null);
        } else {
            staged.leavePool();
            inFlight = false;
        }
    }

    /** A region names no file that the driver could open, so it writes its bytes here. */
    private final class RegionSink implements WritableByteChannel {
        @Override
        public int write(ByteBuffer source) {
            int count = Math.min(source.remaining(), copyAllowance);
            staged.copy(source.slice(source.position(), count), stream.core().pool());
            source.position(source.position() + count);
            copyAllowance -= count;
            return count;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }
}
