package io.gyre.openssl;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.BufferAccess;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.Segment;

/** Gives native code the memory inside Buffers. */
final class Segments {
    private static final BufferAccess BUFFERS = BufferAccess.get();

    private Segments() {}

    /**
     * Returns a native segment that has room for so many bytes at its tail. They become part of the pooled buffer only
     * through {@link #commit}, which must follow.
     *
     * @param expected how many bytes will be appended in all, which decides the size of a new segment
     */
    static Segment reserve(Buffer buffer, int bytes, int expected) {
        Chain chain = BUFFERS.chain(buffer);
        Segment last = chain.last;
        if (last != null && last.isNative() && last.room() >= bytes) {
            return last;
        }
        Segment taken = requireNonNull(chain.pool).take(Math.max(bytes, expected));
        if (taken.room() < bytes) {
            // Native code would write past its end.
            taken.release();
            throw new IllegalStateException("no segment has room for " + bytes + " bytes");
        }
        return taken;
    }

    /** Appends the first bytes of what was reserved, which may be none. */
    static void commit(Buffer buffer, Segment reserved, int bytes) {
        Chain chain = BUFFERS.chain(buffer);
        if (reserved == chain.last) {
            chain.wrote(reserved, bytes);
        } else if (bytes == 0) {
            reserved.release();
        } else {
            reserved.tail += bytes;
            chain.link(reserved);
        }
    }

    /** Passes a range of a buffer through a key, to an offset in a segment's room. The buffer is left as it is. */
    static void crypt(TrafficKey key, Buffer source, int index, int length, Segment target, int offset) {
        Segment segment = BUFFERS.chain(source).first;
        for (int skip = index, done = 0; done < length; segment = segment.next) {
            int count = Math.min(requireNonNull(segment).length() - skip, length - done);
            if (count > 0) {
                long to = target.tailAddress() + offset + done;
                if (segment.isNative()) {
                    key.crypt(segment.headAddress() + skip, to, count);
                } else {
                    target.memory.put(target.tail + offset + done, segment.memory, segment.head + skip, count);
                    key.crypt(to, to, count);
                }
                done += count;
            }
            skip = Math.max(0, skip - segment.length());
        }
    }
}
