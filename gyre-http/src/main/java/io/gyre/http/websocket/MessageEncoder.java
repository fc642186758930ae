package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Encoder;
import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/**
 * Writes each message as one frame. It keeps nothing between messages.
 *
 * @param windowBits the base-2 logarithm of how far back compressed data may refer, or 0 for no compression
 */
record MessageEncoder(Role role, int windowBits) implements Encoder<Message> {
    /** With no earlier messages to refer to, a shorter one saves too little to pay for the work. */
    static final int LEAST_COMPRESSED_BYTES = 256;

    static MessageEncoder of(Role role, @Nullable DeflateTerms deflate) {
        return new MessageEncoder(role, deflate == null ? 0 : deflate.sendWindowBits());
    }

    @Override
    public void encode(Message message, Buffer out) {
        int first = Frames.FINAL | message.opcode();
        Bytes payload = message.bytes();
        if (windowBits != 0 && payload.size() >= LEAST_COMPRESSED_BYTES) {
            Bytes compressed = compress(message);
            if (compressed.size() < payload.size()) {
                first |= Frames.COMPRESSED;
                payload = compressed;
            }
        }
        writeFrame(first, payload, out);
    }

    private Bytes compress(Message message) {
        return windowBits == Compressor.LARGEST_WINDOW_BITS || message.bytes().size() <= 1 << windowBits
                ? message.compressed()
                : Compressor.compress(message.bytes(), windowBits);
    }

    Buffer controlFrame(int opcode, Bytes payload) {
        assert Frames.isControl(opcode) && payload.size() <= Frames.MAX_CONTROL_BYTES;
        Buffer frame = new Buffer();
        writeFrame(Frames.FINAL | opcode, payload, frame);
        return frame;
    }

    private void writeFrame(int first, Bytes payload, Buffer out) {
        if (role == Role.SERVER) {
            Frames.writeHeader(first, 0, payload.size(), out);
            out.write(payload);
        } else {
            int key = requireNonNull(EventLoop.current()).secureRandom().nextInt();
            Frames.writeHeader(first, Frames.MASKED, payload.size(), out);
            int start = out.writeInt(key).size();
            out.write(payload).mask(start, payload.size(), key);
        }
    }
}
