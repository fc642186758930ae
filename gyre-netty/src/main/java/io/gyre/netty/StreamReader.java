package io.gyre.netty;

import io.gyre.buffer.internal.Segment;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a connection. Bytes are copied into the channel's own buffers, which handlers may keep and release on any
 * thread, as they could not the loop's memory.
 */
@SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
final class StreamReader extends ReadLoop {
    private enum InputEnd {
        NOT_YET,
        REACHED,
        REPORTED
    }

    private final StreamChannel stream;
    private final SegmentQueue waiting = new SegmentQueue();
    private InputEnd end = InputEnd.NOT_YET;
    private @Nullable IOException failure;
    private boolean begun;
    private boolean shutHere;
    private volatile boolean shut;

    StreamReader(StreamChannel stream) {
        super(stream);
        this.stream = stream;
    }

    /** From any thread. */
    boolean isShut() {
        return shut;
    }

    /** This side has ended the input, so its end is no reason to close. */
    void shutByUser() {
        shutHere = true;
        shut = true;
    }

    void received(Segment data) {
        stream.countReceived(data.length());
        if (!isWanted() && data.length() < data.room()) {
            // These bytes may wait for long, and should not keep a large segment meanwhile.
            try {
                waiting.copy(data.bytesView(data.length()), stream.core().pool());
            } finally {
                data.release();
            }
        } else {
            waiting.add(data);
        }
        run();
    }

    void ended(@Nullable IOException cause) {
        end = InputEnd.REACHED;
        failure = cause;
        run();
    }

    /** Gives the loop's memory back, and keeps the bytes. */
    void leaveLoop() {
        waiting.leavePool();
    }

    @Override
    void request() {
        begun = true;
        super.request();
    }

    /** It reads one receive ahead, which notices the peer's end and spares the driver a stop after each manual read. */
    @Override
    boolean needsMore() {
        return begun && waiting.isEmpty();
    }

    @Override
    boolean hasMessage() {
        return !waiting.isEmpty() && stream.isActive();
    }

    @Override
    Object take(RecvByteBufAllocator.Handle handle) {
        ByteBuf buffer = handle.allocate(stream.config().getAllocator());
        int room = buffer.writableBytes();
        int count = (int) Math.min(room, waiting.size());
        waiting.moveTo(buffer, count);
        handle.attemptedBytesRead(room);
        handle.lastBytesRead(count);
        return buffer;
    }

    // An end that would close the channel waits for a read: a handler that has paused may have a reply to finish.
    @Override
    boolean hasEvent() {
        return end == InputEnd.REACHED
                && stream.isActive()
                && waiting.isEmpty()
                && (isWanted() || stream.config().isAllowHalfClosure());
    }

    @Override
    void fireEvent() {
        end = InputEnd.REPORTED;
        ChannelPipeline pipeline = stream.pipeline();
        if (failure != null) {
            stream.recordFailure(failure);
            pipeline.fireExceptionCaught(failure);
        }
        if (!stream.config().isAllowHalfClosure()) {
            if (!shutHere || failure != null) {
                stream.closeNow();
            }
            return;
        }
        shut = true;
        if (stream.isOpen() && !shutHere) {
            pipeline.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
        if (stream.isOpen()) {
            pipeline.fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
        }
    }

    @Override
    void failed(Throwable cause) {
        stream.recordFailure(cause);
        super.failed(cause);
        stream.closeNow();
    }

    @Override
    void discard() {
        waiting.clear();
    }
}
