package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Frames that state their length. A decoder takes nothing until a whole frame has arrived, so it needs no state, and an
 * upgrade finds the input as the peer sent it.
 */
final class PrefixedFrames {
    private static final int INCOMPLETE = LengthField.INCOMPLETE;

    private PrefixedFrames() {}

    /** Frames as values. */
    record Kept(LengthField field) implements Decoder<Bytes>, Encoder<Bytes> {
        @Override
        public @Nullable Bytes decode(Buffer in, Limits limits) throws IOException {
            if (field.offset() > 0) {
                Buffer frame = joinAroundField(field, in, limits);
                return frame == null ? null : frame.readBytes();
            }
            int size = in.size();
            int width = field.widthIn(in, size);
            int length = wholeLength(field, width, in, size, limits);
            if (length == INCOMPLETE) {
                return null;
            }
            in.skip(width);
            return in.readBytes(length);
        }

        @Override
        public @Nullable Bytes decodeLast(Buffer in, Limits limits) throws IOException {
            requireNothingLeft(field, in);
            return null;
        }

        @Override
        public void encode(Bytes frame, Buffer out) {
            if (field.offset() > 0) {
                splitAroundField(field, new Buffer().write(frame), out);
            } else {
                field.write(frame.size(), out);
                out.write(frame);
            }
        }
    }

    /** Frames as windows on the input. */
    record Lent(LengthField field) implements Decoder<Buffer>, Encoder<Buffer> {
        @Override
        public @Nullable Buffer decode(Buffer in, Limits limits) throws IOException {
            if (field.offset() > 0) {
                return joinAroundField(field, in, limits);
            }
            int size = in.size();
            int width = field.widthIn(in, size);
            int length = wholeLength(field, width, in, size, limits);
            return length == INCOMPLETE ? null : in.lend(width, length);
        }

        @Override
        public @Nullable Buffer decodeLast(Buffer in, Limits limits) throws IOException {
            requireNothingLeft(field, in);
            return null;
        }

        @Override
        public void encode(Buffer frame, Buffer out) {
            if (field.offset() > 0) {
                splitAroundField(field, frame, out);
            } else {
                field.write(frame.size(), out);
                out.write(frame);
            }
        }
    }

    /** The length of what follows a leading field, if all of that has arrived. */
    private static int wholeLength(LengthField field, int width, Buffer in, int size, Limits limits)
            throws IOException {
        if (width == INCOMPLETE) {
            return INCOMPLETE;
        }
        long length = field.plainInt ? Integer.toUnsignedLong(in.getInt(0)) : field.following(in, width);
        limits.checkFrame(length);
        return length > size - width ? INCOMPLETE : (int) length;
    }

    private static @Nullable Buffer joinAroundField(LengthField field, Buffer in, Limits limits) throws IOException {
        int size = in.size();
        int width = field.widthIn(in, size);
        if (width == INCOMPLETE) {
            return null;
        }
        long following = field.following(in, width);
        limits.checkFrame(field.offset() + following);
        if (field.offset() + following > size - width) {
            return null;
        }
        Buffer frame = new Buffer().write(in, field.offset());
        in.skip(width);
        return frame.write(in, (int) following);
    }

    private static void splitAroundField(LengthField field, Buffer frame, Buffer out) {
        int size = frame.size();
        if (size < field.offset()) {
            throw new IllegalArgumentException(
                    "a frame of " + size + " bytes ends before its length field's offset of " + field.offset());
        }
        out.write(frame, field.offset());
        field.write(size, out);
        out.write(frame);
    }

    private static void requireNothingLeft(LengthField field, Buffer in) throws IOException {
        int size = in.size();
        if (size == 0) {
            return;
        }
        int width = field.widthIn(in, size);
        throw new EOFException(
                width == INCOMPLETE
                        ? "the input ended " + size + " bytes into a frame, before its length was known"
                        : "the input ended " + (size - width) + " bytes into a frame of "
                                + (field.offset() + field.following(in, width)));
    }
}
