package io.gyre.examples.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Limits;
import java.io.IOException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** A WebSocket frame, as a server reads and writes it. */
record Frame(boolean last, int opcode, Bytes payload) {
    static final Codec<Frame, Frame> CODEC = Codec.of(() -> Frame::decode, Frame::encode);

    static final int CLOSE = 8;
    static final int PING = 9;
    static final int PONG = 10;

    private static final int LAST = 0x80;
    private static final int MASKED = 0x80;

    // In place of a length, these say how many more bytes hold it.
    private static final int IN_TWO_BYTES = 126;
    private static final int IN_EIGHT_BYTES = 127;

    private static @Nullable Frame decode(Buffer in, Limits limits) throws IOException {
        if (in.size() < 2) {
            return null;
        }
        if ((in.getByte(1) & MASKED) == 0) {
            throw new ProtocolException("a client's frame must be masked");
        }
        int shortLength = in.getByte(1) & (MASKED - 1);
        int width = shortLength == IN_EIGHT_BYTES ? 8 : shortLength == IN_TWO_BYTES ? 2 : 0;
        int header = 2 + width + Integer.BYTES;
        if (in.size() < header) {
            return null;
        }
        long length = width == 0 ? shortLength : in.getUnsigned(2, width);
        if (length < 0) {
            throw new ProtocolException("a frame's length has its top bit set");
        }
        limits.checkFrame(length);
        if (in.size() - header < length) {
            return null;
        }
        int first = in.getByte(0);
        in.mask(header, (int) length, in.getInt(2 + width)).skip(header);
        return new Frame((first & LAST) != 0, first & 0xf, in.readBytes((int) length));
    }

    private void encode(Buffer out) {
        out.writeByte(last ? LAST | opcode : opcode);
        if (payload.size() < IN_TWO_BYTES) {
            out.writeByte(payload.size());
        } else if (payload.size() <= 0xffff) {
            out.writeByte(IN_TWO_BYTES).writeUnsigned(2, payload.size());
        } else {
            out.writeByte(IN_EIGHT_BYTES).writeLong(payload.size());
        }
        out.write(payload);
    }
}
