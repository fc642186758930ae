package io.gyre.sim;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/** The bytes in one of a kernel's socket buffers. */
final class ByteQueue {
    private final ArrayDeque<byte[]> chunks = new ArrayDeque<>(4);
    private int offset;
    private int size;

    int size() {
        return size;
    }

    void add(byte[] chunk) {
        chunks.add(chunk);
        size += chunk.length;
    }

    byte[] take(int count) {
        if (offset == 0 && chunks.element().length == count) {
            size -= count;
            return chunks.remove();
        }
        byte[] taken = new byte[count];
        moveTo(ByteBuffer.wrap(taken), 0, count);
        return taken;
    }

    void moveTo(ByteBuffer target, int index, int count) {
        size -= count;
        for (int moved = 0; moved < count; ) {
            byte[] chunk = chunks.element();
            int length = Math.min(count - moved, chunk.length - offset);
            target.put(index + moved, chunk, offset, length);
            moved += length;
            offset += length;
            if (offset == chunk.length) {
                chunks.remove();
                offset = 0;
            }
        }
    }

    void clear() {
        chunks.clear();
        offset = 0;
        size = 0;
    }
}
