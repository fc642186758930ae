package io.gyre.transport.posix;

import java.nio.ByteBuffer;

/** Writes and finds the control messages of a {@code msghdr}, in memory of native order. */
final class ControlMessages {
    /** What {@link #find} returns if there is no such message. */
    static final int MISSING = -1;

    private static final int HEADER_BYTES = Abi.SIZEOF_CMSGHDR.value;
    private static final int ALIGNMENT = Abi.CMSG_ALIGNMENT.value;

    private ControlMessages() {}

    /** The room that a message with so much data takes. */
    static int space(int dataBytes) {
        return (HEADER_BYTES + dataBytes + ALIGNMENT - 1) & -ALIGNMENT;
    }

    /** Starts a message, and returns the index of its data, which is all zeros. */
    static int begin(ByteBuffer memory, int at, Abi level, Abi type, int dataBytes) {
        Scratch.clear(memory, at, space(dataBytes));
        StructField.CMSG_LEN.put(memory, at, HEADER_BYTES + dataBytes);
        StructField.CMSG_LEVEL.put(memory, at, level.value);
        StructField.CMSG_TYPE.put(memory, at, type.value);
        return at + HEADER_BYTES;
    }

    /** Gives a header its control messages, or the room for them. */
    static void attach(ByteBuffer memory, int header, long address, int bytes) {
        StructField.MSG_CONTROL.put(memory, header, bytes == 0 ? 0 : address);
        StructField.MSG_CONTROLLEN.put(memory, header, bytes);
    }

    /** The index of a message's data, among those that a receive with this header left from {@code first} on. */
    static int find(ByteBuffer memory, int header, int first, Abi level, Abi type) {
        long end = first + StructField.MSG_CONTROLLEN.get(memory, header);
        for (int data = first + HEADER_BYTES; data <= end; data += space(dataBytes(memory, data))) {
            if (StructField.CMSG_LEVEL.get(memory, data - HEADER_BYTES) == level.value
                    && StructField.CMSG_TYPE.get(memory, data - HEADER_BYTES) == type.value) {
                return data;
            }
        }
        return MISSING;
    }

    /** The length of the data at an index that {@link #find} returned. */
    static int dataBytes(ByteBuffer memory, int data) {
        return (int) StructField.CMSG_LEN.get(memory, data - HEADER_BYTES) - HEADER_BYTES;
    }
}
