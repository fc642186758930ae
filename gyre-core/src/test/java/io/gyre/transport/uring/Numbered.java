package io.gyre.transport.uring;

import java.nio.ByteBuffer;

/** An endless stream in which a gap, a repeat or a stranger's byte shows. */
final class Numbered {
    private Numbered() {}

    static byte at(long position) {
        return (byte) ((position * 0x9E3779B97F4A7C15L) >>> 56);
    }

    static ByteBuffer range(long from, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        for (int i = 0; i < length; i++) {
            bytes.put(i, at(from + i));
        }
        return bytes;
    }

    /** Checks the remaining bytes, which should start at this position, and returns the position after them. */
    static long verify(long from, ByteBuffer bytes) {
        long position = from;
        for (; bytes.hasRemaining(); position++) {
            if (bytes.get() != at(position)) {
                throw new AssertionError("byte " + position + " is wrong");
            }
        }
        return position;
    }
}
