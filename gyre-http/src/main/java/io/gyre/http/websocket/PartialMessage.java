package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** A message that is being gathered from several reads or frames, or that has to be inflated. */
final class PartialMessage {
    /** How much text is copied at a time to check it. */
    private static final int PIECE_BYTES = 64 * 1024;

    private final int opcode;
    private final boolean compressed;
    private final Buffer payload;
    private int utf8 = Utf8.COMPLETE;
    private int emptyFragments;

    // The frame that is arriving.
    private boolean inFrame;
    private boolean lastFrame;
    private long missing;

    /** The frame's key, rotated so that its first byte goes with the next to arrive. */
    private int key;

    /** Begins with the first byte of the message's first frame, and an empty buffer. */
    PartialMessage(int first, Buffer payload) {
        assert payload.isEmpty();
        opcode = first & Frames.OPCODE;
        compressed = (first & Frames.COMPRESSED) != 0;
        this.payload = payload;
    }

    /** Refuses a frame that would take the message over a limit, before any of its payload has arrived. */
    void checkFrame(int first, long length, int maxBytes, int maxEmptyFragments) throws LimitExceededException {
        long total = payload.size() + Math.min(length, Long.MAX_VALUE - payload.size());
        // Content that does not compress grows, by an eighth at worst and the ends of a few blocks.
        long allowed = compressed ? maxBytes + maxBytes / 8 + 64L : maxBytes;
        if (total > allowed) {
            throw new LimitExceededException("a message", total, "maxMessageBytes", maxBytes);
        }
        if (length == 0 && (first & Frames.FINAL) == 0 && ++emptyFragments > maxEmptyFragments) {
            throw new LimitExceededException(
                    "a message's empty fragments", emptyFragments, "maxEmptyFragments", maxEmptyFragments);
        }
    }

    void startFrame(int first, long length, int key) {
        inFrame = true;
        lastFrame = (first & Frames.FINAL) != 0;
        missing = length;
        this.key = key;
    }

    boolean isInFrame() {
        return inFrame;
    }

    boolean isComplete() {
        return lastFrame && !inFrame;
    }

    boolean isCompressed() {
        return compressed;
    }

    /** Takes some of what has arrived of the frame's payload. */
    void gather(Buffer in) {
        int count = (int) Math.min(missing, Math.min(in.size(), PIECE_BYTES));
        if (key != 0) {
            in.mask(0, count, key);
            key = Integer.rotateLeft(key, count * Byte.SIZE);
        }
        if (opcode == Frames.TEXT && !compressed) {
            utf8 = Utf8.advance(utf8, in.getBytes(0, count), MessageDecoder.TEXT);
        }
        payload.write(in, count);
        took(count);
    }

    /** Drops what has arrived of the frame's payload, and all that was gathered. */
    void skip(Buffer in) {
        int count = (int) Math.min(missing, in.size());
        in.skip(count);
        payload.clear();
        took(count);
    }

    private void took(int count) {
        missing -= count;
        inFrame = missing > 0;
    }

    /** Empties the buffer into a message. The window is as for {@link Decompressor#inflate}. */
    Message finish(@Nullable Buffer window, int maxBytes) throws ProtocolException, LimitExceededException {
        assert isComplete();
        Bytes content = compressed ? Decompressor.ofLoop().inflate(payload, window, maxBytes) : payload.readBytes();
        if (opcode == Frames.TEXT) {
            int state = compressed ? Utf8.advance(Utf8.COMPLETE, content, MessageDecoder.TEXT) : utf8;
            Utf8.requireComplete(state, MessageDecoder.TEXT);
        }
        return Message.received(opcode, content);
    }
}
