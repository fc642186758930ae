package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import java.nio.ByteBuffer;

/** Writes the structs of {@code sendmsg} and {@code recvmsg}, in memory of native order. */
public final class Messages {
    public static final int HEADER_BYTES = Abi.SIZEOF_MSGHDR.value;
    public static final int VECTOR_BYTES = Abi.SIZEOF_IOVEC.value;

    private static final int BASE = StructField.IOV_BASE.offset;
    private static final int LENGTH = StructField.IOV_LEN.offset;

    private Messages() {}

    /** Writes a {@code msghdr} with no control data. The name's address and length are 0 if there is none. */
    public static void header(ByteBuffer memory, int at, long name, int nameBytes, long vectors, int vectorCount) {
        Scratch.clear(memory, at, HEADER_BYTES);
        StructField.MSG_NAME.put(memory, at, name);
        StructField.MSG_NAMELEN.put(memory, at, nameBytes);
        StructField.MSG_IOV.put(memory, at, vectors);
        StructField.MSG_IOVLEN.put(memory, at, vectorCount);
    }

    /** Writes an {@code iovec}. */
    public static void vector(ByteBuffer memory, int at, long address, long bytes) {
        memory.putLong(at + BASE, address);
        memory.putLong(at + LENGTH, bytes);
    }

    /**
     * Writes up to {@code most} vectors for a prefix of the bytes that start at {@code first}, and returns how many.
     */
    public static int gather(ByteBuffer memory, int at, int most, Segment first, long bytes) {
        int count = 0;
        // macOS refuses a total that does not fit an int.
        long left = Math.min(bytes, Integer.MAX_VALUE);
        for (Segment segment = first; segment != null && left > 0 && count < most; segment = segment.next) {
            long length = Math.min(segment.length(), left);
            vector(memory, at + count++ * VECTOR_BYTES, segment.headAddress(), length);
            left -= length;
        }
        return count;
    }
}
