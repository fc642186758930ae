package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import org.jspecify.annotations.Nullable;

/** Text with no framing. The start of a split character waits in the input for the rest. */
final class TextStream implements Decoder<String> {
    private static final int PIECE_BYTES = 16 * 1024;

    /** Room for characters that a decoder has kept back from earlier bytes. */
    private static final int SPARE_CHARS = 8;

    private final CharsetDecoder decoder;
    private long offset;
    private boolean finished;

    private TextStream(Charset charset) {
        decoder = charset.newDecoder();
    }

    static Codec<String, String> codec(Charset charset) {
        if (!charset.canEncode()) {
            throw new IllegalArgumentException(charset + " can only be decoded");
        }
        Buffer twoWrites = new Buffer().writeString("a", charset).writeString("a", charset);
        if (!twoWrites.readBytes().toString(charset).equals("aa")) {
            throw new IllegalArgumentException(charset + " would put a byte-order mark before every write; choose a"
                    + " charset that names its order, such as UTF-16BE");
        }
        return Codec.of(() -> new TextStream(charset), (text, out) -> out.writeString(text, charset));
    }

    @Override
    public @Nullable String decode(Buffer in, Limits limits) {
        if (in.isEmpty()) {
            return null;
        }
        ByteBuffer bytes = ByteBuffer.allocate(Math.min(in.size(), PIECE_BYTES));
        in.get(0, bytes);
        CharBuffer chars = CharBuffer.allocate((int) (bytes.capacity() * decoder.maxCharsPerByte()) + SPARE_CHARS);
        CoderResult result = decoder.decode(bytes.flip(), chars, false);
        in.skip(bytes.position());
        offset += bytes.position();
        // The text before invalid bytes is delivered first, however the reads were split. The next call then fails.
        if (result.isError() && chars.position() == 0) {
            throw new MalformedTextException(
                    "the bytes at offset " + offset + " are not valid " + decoder.charset(), null);
        }
        return textOf(chars);
    }

    @Override
    public @Nullable String decodeLast(Buffer in, Limits limits) throws EOFException {
        if (!in.isEmpty()) {
            throw new EOFException("the input ended " + in.size() + " bytes into a character of " + decoder.charset());
        }
        if (finished) {
            return null;
        }
        finished = true;
        CharBuffer chars = CharBuffer.allocate(SPARE_CHARS);
        decoder.decode(ByteBuffer.allocate(0), chars, true);
        decoder.flush(chars);
        return textOf(chars);
    }

    private static @Nullable String textOf(CharBuffer chars) {
        return chars.position() == 0 ? null : chars.flip().toString();
    }
}
