package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lines of text that end in LF or CRLF. */
final class Lines {
    private static final byte CR = '\r';
    private static final byte LF = '\n';

    private Lines() {}

    static Codec<String, String> codec(Charset charset, boolean crlf) {
        // Lines are found before they are decoded, so the search must be able to trust these two bytes.
        if (!charset.canEncode() || !Arrays.equals("\r\n".getBytes(charset), new byte[] {CR, LF})) {
            throw new IllegalArgumentException(
                    "lines need a charset that writes CR and LF as the single bytes 0D and 0A, and " + charset
                            + " does not; use Codecs.text for it");
        }
        return Codec.of(() -> new LineDecoder(charset), new LineEncoder(charset, crlf));
    }

    private static final class LineDecoder implements Decoder<String> {
        private final Charset charset;

        /** How many bytes are known to hold no LF, so that a line that arrives in pieces is searched once. */
        private int searched;

        LineDecoder(Charset charset) {
            this.charset = charset;
        }

        @Override
        public @Nullable String decode(Buffer in, Limits limits) throws LimitExceededException {
            int lineFeedAt = in.indexOf(LF, searched);
            if (lineFeedAt < 0) {
                searched = in.size();
                if (searched > limits.maxFrameBytes()) {
                    limits.checkFrame(withoutCr(in, searched));
                }
                return null;
            }
            int length = withoutCr(in, lineFeedAt);
            limits.checkFrame(length);
            searched = 0;
            String line = in.readString(length, charset);
            in.skip(lineFeedAt + 1 - length);
            return line;
        }

        @Override
        public @Nullable String decodeLast(Buffer in, Limits limits) throws LimitExceededException {
            int length = in.size();
            limits.checkFrame(length);
            searched = 0;
            return length == 0 ? null : in.readString(length, charset);
        }

        private static int withoutCr(Buffer in, int length) {
            return length > 0 && in.getByte(length - 1) == CR ? length - 1 : length;
        }
    }

    // This is a record because the JIT treats a record's fields as constants.
    private record LineEncoder(Charset charset, boolean crlf) implements Encoder<String> {
        @Override
        public void encode(String line, Buffer out) {
            int lineFeedAt = line.indexOf(LF);
            if (lineFeedAt >= 0) {
                throw new IllegalArgumentException(
                        "a line to send contains LF at index " + lineFeedAt + ", so it would arrive as two lines");
            }
            out.writeString(line, charset);
            // Before a bare LF, the line's own last CR would be taken for half of a CRLF and dropped.
            if (crlf || (!line.isEmpty() && line.charAt(line.length() - 1) == CR)) {
                out.writeShort(CR << 8 | LF);
            } else {
                out.writeByte(LF);
            }
        }
    }
}
