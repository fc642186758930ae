package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import java.net.ProtocolException;

/**
 * The layout of a frame. Its first byte holds flags and an opcode, and its second the mask bit and a short length. A
 * longer length may follow, then the key of a masked frame, and then the payload.
 */
final class Frames {
    // The first byte.
    static final int FINAL = 0x80;
    static final int COMPRESSED = 0x40;
    static final int RESERVED = 0x30;
    static final int OPCODE = 0x0f;

    // The opcodes.
    static final int CONTINUATION = 0;
    static final int TEXT = 1;
    static final int BINARY = 2;
    static final int CLOSE = 8;
    static final int PING = 9;
    static final int PONG = 10;

    // The second byte.
    static final int MASKED = 0x80;
    static final int SHORT_LENGTH = 0x7f;

    // In place of a short length, these say how many more bytes hold it.
    private static final int IN_TWO_BYTES = 126;
    private static final int IN_EIGHT_BYTES = 127;

    static final int MAX_CONTROL_BYTES = IN_TWO_BYTES - 1;

    private Frames() {}

    static boolean isControl(int opcode) {
        return opcode >= CLOSE;
    }

    /** The size of the header with this second byte. */
    static int headerBytes(int second) {
        int shortLength = second & SHORT_LENGTH;
        int longLength = shortLength < IN_TWO_BYTES ? 0 : shortLength == IN_TWO_BYTES ? Short.BYTES : Long.BYTES;
        return Short.BYTES + longLength + ((second & MASKED) != 0 ? Integer.BYTES : 0);
    }

    /** The length of the payload, from a header that has arrived whole. */
    static long payloadLength(Buffer in, int second) throws ProtocolException {
        int shortLength = second & SHORT_LENGTH;
        return shortLength < IN_TWO_BYTES ? shortLength : longLength(in, shortLength == IN_TWO_BYTES);
    }

    private static long longLength(Buffer in, boolean inTwoBytes) throws ProtocolException {
        long length = in.getUnsigned(Short.BYTES, inTwoBytes ? Short.BYTES : Long.BYTES);
        if (length < 0) {
            throw new ProtocolException("a frame's length has its top bit set");
        }
        if (length < (inTwoBytes ? IN_TWO_BYTES : 1 << Short.SIZE)) {
            throw new ProtocolException("a frame's length of " + length + " is not in its shortest form");
        }
        return length;
    }

    /** Writes a header, all but its key. The mask bit is {@link #MASKED} or 0. */
    static void writeHeader(int first, int maskBit, int length, Buffer out) {
        int start = first << Byte.SIZE | maskBit;
        if (length < IN_TWO_BYTES) {
            out.writeShort(start | length);
        } else if (length < 1 << Short.SIZE) {
            out.writeShort(start | IN_TWO_BYTES).writeShort(length);
        } else {
            out.writeShort(start | IN_EIGHT_BYTES).writeLong(length);
        }
    }
}
