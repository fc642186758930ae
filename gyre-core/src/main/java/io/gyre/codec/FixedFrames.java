package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.io.EOFException;
import org.jspecify.annotations.Nullable;

/** Frames that all have one length. */
record FixedFrames(int length) implements Decoder<Bytes>, Encoder<Bytes> {
    FixedFrames {
        if (length < 1) {
            throw new IllegalArgumentException("a fixed length must be at least 1, not " + length);
        }
    }

    @Override
    public @Nullable Bytes decode(Buffer in, Limits limits) throws LimitExceededException {
        int size = in.size();
        if (size > 0) {
            limits.checkFrame(length);
        }
        return size < length ? null : in.readBytes(length);
    }

    @Override
    public @Nullable Bytes decodeLast(Buffer in, Limits limits) throws EOFException {
        if (!in.isEmpty()) {
            throw new EOFException("the input ended " + in.size() + " bytes into a frame of " + length);
        }
        return null;
    }

    @Override
    public void encode(Bytes frame, Buffer out) {
        if (frame.size() != length) {
            throw new IllegalArgumentException(
                    "a frame to send has " + frame.size() + " bytes, and the fixed length is " + length);
        }
        out.write(frame);
    }
}
