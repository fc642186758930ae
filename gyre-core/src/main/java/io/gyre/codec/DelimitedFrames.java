package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Frames that end at the first delimiter, and at the longest of those that start there. */
final class DelimitedFrames implements Encoder<Bytes> {
    private static final int LONGEST_DELIMITER = 1024;

    // What matchAt returns when it has no length to give.
    private static final int NONE = 0;
    private static final int UNDECIDED = -1;

    private final Bytes[] longestFirst;
    private final BitSet firstBytes = new BitSet(256);
    private final Bytes written;

    DelimitedFrames(List<Bytes> delimiters) {
        for (Bytes delimiter : delimiters) {
            if (delimiter.isEmpty() || delimiter.size() > LONGEST_DELIMITER) {
                throw new IllegalArgumentException(
                        "a delimiter has 1 to " + LONGEST_DELIMITER + " bytes, not " + delimiter.size());
            }
            firstBytes.set(delimiter.getByte(0) & 0xff);
        }
        longestFirst = delimiters.stream()
                .sorted(Comparator.comparingInt(Bytes::size).reversed())
                .toArray(Bytes[]::new);
        // If the delimiter that is written were the start of a longer one, the peer could take the next frame's first
        // bytes for the rest of that. The longest delimiter is always safe, so there is one to find.
        written = delimiters.stream()
                .filter(delimiter -> matchAt(new Buffer().write(delimiter), 0, false) != UNDECIDED)
                .findFirst()
                .orElseThrow();
    }

    Decoder<Bytes> newDecoder() {
        return new FrameDecoder();
    }

    @Override
    public void encode(Bytes frame, Buffer out) {
        // This searches the bytes as the peer will, so it also finds a delimiter that only starts inside the frame.
        Buffer wire = new Buffer().write(frame).write(written);
        int delimiterAt = find(wire, 0, false);
        if (delimiterAt < frame.size()) {
            throw new IllegalArgumentException("a frame to send has a delimiter, or the start of one, at index "
                    + delimiterAt + ", so it would arrive cut short");
        }
        out.write(wire);
    }

    /** The first index at which a delimiter starts, or may start once more bytes arrive. Otherwise the size. */
    private int find(Buffer in, int from, boolean ended) {
        int size = in.size();
        int at = nextFirstByte(in, from, size);
        while (at < size && matchAt(in, at, ended) == NONE) {
            at = nextFirstByte(in, at + 1, size);
        }
        return at;
    }

    private int nextFirstByte(Buffer in, int from, int size) {
        if (firstBytes.cardinality() == 1) {
            int found = in.indexOf(longestFirst[0].getByte(0), from);
            return found < 0 ? size : found;
        }
        int at = from;
        while (at < size && !firstBytes.get(in.getByte(at) & 0xff)) {
            at++;
        }
        return at;
    }

    /** The length of the longest delimiter at an index, unless that depends on bytes still to come. */
    private int matchAt(Buffer in, int at, boolean ended) {
        int available = in.size() - at;
        for (Bytes delimiter : longestFirst) {
            int same = 0;
            while (same < Math.min(available, delimiter.size()) && in.getByte(at + same) == delimiter.getByte(same)) {
                same++;
            }
            if (same == delimiter.size()) {
                return same;
            }
            if (same == available && !ended) {
                return UNDECIDED;
            }
        }
        return NONE;
    }

    private final class FrameDecoder implements Decoder<Bytes> {
        /** How many bytes are known to start no delimiter. */
        private int searched;

        @Override
        public @Nullable Bytes decode(Buffer in, Limits limits) throws LimitExceededException {
            return next(in, limits, false);
        }

        @Override
        public @Nullable Bytes decodeLast(Buffer in, Limits limits) throws IOException {
            Bytes frame = next(in, limits, true);
            if (frame == null && !in.isEmpty()) {
                throw new EOFException("the input ended " + in.size() + " bytes into a frame, before its delimiter");
            }
            return frame;
        }

        private @Nullable Bytes next(Buffer in, Limits limits, boolean ended) throws LimitExceededException {
            // The input is shorter than it was if a new filter has taken it back.
            searched = find(in, Math.min(searched, in.size()), ended);
            limits.checkFrame(searched);
            int delimiter = matchAt(in, searched, ended);
            if (delimiter == NONE || delimiter == UNDECIDED) {
                return null;
            }
            Bytes frame = in.readBytes(searched);
            in.skip(delimiter);
            searched = 0;
            return frame;
        }
    }
}
