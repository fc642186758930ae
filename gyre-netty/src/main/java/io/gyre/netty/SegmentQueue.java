package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Bytes between a driver and Netty's buffers, in native segments linked as a send needs them. */
final class SegmentQueue {
    /** A segment that looks into a buffer, which is retained for as long. */
    private record BorrowedBuffer(Segment segment, ByteBuf buffer) {}

    private @Nullable Segment first;
    private @Nullable Segment last;
    private long size;
    private @Nullable ArrayDeque<BorrowedBuffer> loans;

    boolean isEmpty() {
        return size == 0;
    }

    long size() {
        return size;
    }

    Segment first() {
        return requireNonNull(first);
    }

    /** Takes over a segment. */
    void add(Segment segment) {
        segment.next = null;
        if (last == null) {
            first = segment;
        } else {
            last.next = segment;
        }
        last = segment;
        size += segment.length();
    }

    /** Adds the readable bytes of a direct buffer that is all in one piece, without copying them. */
    void borrow(ByteBuf buffer) {
        Segment segment = Segment.over(buffer.nioBuffer());
        if (loans == null) {
            loans = new ArrayDeque<>();
        }
        loans.add(new BorrowedBuffer(segment, buffer.retain()));
        add(segment);
    }

    /**
     * Copies the start of a buffer's readable bytes, and leaves the buffer as it is.
     *
     * @param expected about how many bytes are coming, these included, so that they can share a segment
     */
    void copy(ByteBuf source, int count, long expected, SegmentPool pool) {
        int index = source.readerIndex();
        for (int left = count; left > 0; ) {
            Segment segment = withRoom(Math.max(left, expected), pool);
            int part = Math.min(left, segment.room());
            source.getBytes(index, segment.roomView().limit(segment.tail + part));
            segment.tail += part;
            size += part;
            index += part;
            left -= part;
        }
    }

    /** Copies, and consumes, a buffer's remaining bytes. */
    void copy(ByteBuffer source, SegmentPool pool) {
        while (source.hasRemaining()) {
            Segment segment = withRoom(source.remaining(), pool);
            int part = Math.min(source.remaining(), segment.room());
            segment.memory.put(segment.tail, source, source.position(), part);
            segment.tail += part;
            size += part;
            source.position(source.position() + part);
        }
    }

    private Segment withRoom(long wanted, SegmentPool pool) {
        if (last == null || last.room() == 0) {
            add(pool.take(wanted));
        }
        return requireNonNull(last);
    }

    void moveTo(ByteBuf target, int count) {
        for (int left = count; left > 0; ) {
            int part = Math.min(left, first().length());
            target.writeBytes(first().bytesView(part));
            skip(part);
            left -= part;
        }
    }

    void skip(long count) {
        size -= count;
        long left = count;
        while (first != null && left >= first.length()) {
            left -= first.length();
            releaseFirst();
        }
        if (first != null) {
            first.head += (int) left;
        }
    }

    private void releaseFirst() {
        Segment segment = first();
        first = segment.next;
        if (first == null) {
            last = null;
        }
        segment.next = null;
        segment.release();
        if (loans != null && !loans.isEmpty() && loans.getFirst().segment == segment) {
            loans.removeFirst().buffer.release();
        }
    }

    void clear() {
        skip(size);
    }

    /** Moves the bytes to memory that the collector frees, since a loop's own cannot follow a channel to another. */
    void leavePool() {
        if (isEmpty()) {
            return;
        }
        ByteBuffer all = ByteBuffer.allocateDirect(Math.toIntExact(size));
        for (Segment segment = first; segment != null; segment = segment.next) {
            all.put(segment.bytesView(segment.length()));
        }
        clear();
        add(Segment.over(all.flip()));
    }
}
