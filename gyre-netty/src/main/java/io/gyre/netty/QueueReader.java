package io.gyre.netty;

import io.netty.channel.RecvByteBufAllocator;
import java.io.IOException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Reads whole things: connections or datagrams. Those of one turn are delivered as one batch.
 *
 * @param <T> what the driver hands over
 */
@SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
abstract class QueueReader<T> extends ReadLoop {
    private final ArrayDeque<T> waiting = new ArrayDeque<>();
    private @Nullable IOException failure;

    QueueReader(BridgedChannel channel) {
        super(channel);
    }

    /** Makes Netty's message for an arrival, which it then owns. */
    abstract Object convert(T arrival, RecvByteBufAllocator.Handle handle) throws Exception;

    /** Frees an arrival that will never be delivered. */
    void drop(T arrival) {}

    final void arrived(T arrival) {
        waiting.add(arrival);
        if (isWanted() && channel.config().isAutoRead()) {
            // The socket goes on reading: the driver's budget bounds a turn, and this turn delivers.
            channel.requestTurn();
        } else {
            updateReading();
        }
    }

    /** The socket met an error that leaves it usable. */
    final void arrivalFailed(IOException cause) {
        if (failure == null) {
            failure = cause;
        }
        updateReading();
    }

    @Override
    final boolean hasMessage() {
        return !waiting.isEmpty();
    }

    @Override
    final Object take(RecvByteBufAllocator.Handle handle) throws Exception {
        return convert(waiting.remove(), handle);
    }

    @Override
    final boolean needsMore() {
        return failure == null && super.needsMore();
    }

    @Override
    final boolean hasEvent() {
        return failure != null && isWanted();
    }

    @Override
    final void fireEvent() {
        IOException cause = failure;
        failure = null;
        channel.pipeline().fireExceptionCaught(cause);
    }

    @Override
    final void discard() {
        waiting.forEach(this::drop);
        waiting.clear();
    }
}
