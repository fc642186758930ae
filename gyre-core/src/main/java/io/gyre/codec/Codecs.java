package io.gyre.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Layer;
import io.gyre.channel.Limits;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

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

    /**
     * {@return frames that end in one of these delimiters, without it} Of several that start at one place it takes the
     * longest, so a frame that ends in the start of a longer delimiter waits for the next byte, or the end of input. It
     * writes the first of them that is not the start of another.
     */
    public static Codec<Bytes, Bytes> delimited(Bytes delimiter, Bytes... others) {
        List<Bytes> delimiters = new ArrayList<>(List.of(others));
        delimiters.addFirst(requireNonNull(delimiter, "delimiter"));
        var frames = new DelimitedFrames(delimiters);
        return Codec.of(frames::newDecoder, frames);
    }

    /** {@return frames that all have this many bytes} */
    public static Codec<Bytes, Bytes> fixedLength(int length) {
        var frames = new FixedFrames(length);
        return Codec.of(() -> frames, frames);
    }

    /** {@return a layer, to follow a frame codec, that turns each frame into text and back} */
    public static Layer<Bytes, String, String, Bytes> framesAsText(Charset charset) {
        requireNonNull(charset, "charset");
        return Layer.mapping(frame -> frame.toString(charset), text -> Bytes.of(text, charset));
    }

    /** {@return the plain stream as values, in pieces of whatever size has arrived} */
    public static Codec<Bytes, Bytes> bytes() {
        return Codec.of(
                () -> (in, limits) -> in.isEmpty() ? null : in.readBytes(Math.min(in.size(), limits.maxFrameBytes())),
                (bytes, out) -> out.write(bytes));
    }

    /**
     * {@return the plain stream as text, in pieces of any size} A character that a read splits arrives whole.
     *
     * @throws IllegalArgumentException if the charset would start every write with a byte-order mark, as UTF-16 does
     *     and UTF-16BE does not
     */
    public static Codec<String, String> text(Charset charset) {
        return TextStream.codec(charset);
    }

    /**
     * {@return headers, each followed by a body that arrives in chunks and is never held whole} Writes go through the
     * headers' encoder. To send a body, follow its header with {@link io.gyre.channel.Channel#sendFile}.
     *
     * @param headers any codec, such as {@link #lines()} or {@code fixedLength(8)}; a frame that it lends is copied, so
     *     the header may be kept
     * @param lengthOf gives the length of a header's body, which may be 0; it runs on the channel's loop
     * @param maxBodyBytes the longest body to accept
     */
    public static <H, O> Codec<BodyPart<H>, O> bodies(
            Codec<H, O> headers, ToLongFunction<? super H> lengthOf, long maxBodyBytes) {
        requireNonNull(lengthOf, "lengthOf");
        if (maxBodyBytes < 0) {
            throw new IllegalArgumentException("maxBodyBytes must not be negative: " + maxBodyBytes);
        }
        return Codec.of(() -> new BodyDecoder<>(headers.newDecoder(), lengthOf, maxBodyBytes), headers.encoder());
    }
}
