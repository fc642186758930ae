package io.gyre.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Limits;
import java.nio.charset.Charset;

/**
 * The stock codecs. Each is immutable, so any thread may make one and any number of connections may share it.
 *
 * <p>A decoder refuses a line or frame longer than the channel's {@link Limits#maxFrameBytes()} as soon as it can tell,
 * and an encoder refuses a message that would not arrive as itself. Either closes the channel with that cause.
 */
public final class Codecs {
    private static final Codec<String, String> LINES = Lines.codec(UTF_8, false);

    private Codecs() {}

    /** {@return {@link #lines(Charset)} in UTF-8} */
    public static Codec<String, String> lines() {
        return LINES;
    }

    /**
     * {@return lines of text, without their endings} It reads LF and CRLF, and a last line with neither at a clean end
     * of input. It writes LF, or CRLF after a line that ends in CR, so that the line keeps its CR. A line to send that
     * contains LF is an error, and so is anything that the charset cannot carry.
     *
     * @throws IllegalArgumentException if CR and LF are not the bytes 0D and 0A in the charset, as in UTF-16
     */
    public static Codec<String, String> lines(Charset charset) {
        return Lines.codec(charset, false);
    }

    /** {@return {@link #lines(Charset)} that always writes CRLF, as SMTP and IRC require} */
    public static Codec<String, String> crlfLines(Charset charset) {
        return Lines.codec(charset, true);
    }

    /** {@return frames that follow their length, which is 1, 2, 3, 4 or 8 bytes, unsigned and big-endian} */
    public static Codec<Bytes, Bytes> lengthPrefixed(int width) {
        return lengthPrefixed(LengthField.of(width));
    }

    /** {@return frames that state their length in a field, which decoding takes out and encoding puts in} */
    public static Codec<Bytes, Bytes> lengthPrefixed(LengthField field) {
        var frames = new PrefixedFrames.Kept(requireNonNull(field, "field"));
        return Codec.of(() -> frames, frames);
    }

    /** {@return {@link #lentLengthPrefixed(LengthField)} with a big-endian length of 1, 2, 3, 4 or 8 bytes} */
    public static Codec<Buffer, Buffer> lentLengthPrefixed(int width) {
        return lentLengthPrefixed(LengthField.of(width));
    }

    /**
     * {@return {@link #lengthPrefixed(LengthField)} that lends each frame} A frame costs no copy and no allocation,
     * unless the field has an offset, and lasts only until the callback that it is passed to returns.
     */
    public static Codec<Buffer, Buffer> lentLengthPrefixed(LengthField field) {
        var frames = new PrefixedFrames.Lent(requireNonNull(field, "field"));
        return Codec.of(() -> frames, frames);
    }
}
