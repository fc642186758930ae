package io.gyre.http;

import io.gyre.buffer.Buffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Takes one message's body out of its framing. */
final class ContentDecoder {
    private static final int PIECE_BYTES = 64 * 1024;

    /** Room for the digits of any size, and for zeros before them. */
    private static final int MAX_SIZE_DIGITS = 32;

    private enum Expecting {
        DATA,
        END_OF_CHUNK,
        CHUNK_LINE,
        TRAILERS
    }

    private final long framing;
    private final HttpLimits limits;
    private final HeadScanner trailers = new HeadScanner();
    private Expecting expecting;

    /** What is left of the body, or of the chunk. */
    private long remaining;

    /** How much of a chunk's line has been searched for its end. */
    private int searched;

    private long dataBytes;
    private long extensionBytes;

    ContentDecoder(long framing, HttpLimits limits) {
        this.framing = framing;
        this.limits = limits;
        expecting = framing == Framing.CHUNKED ? Expecting.CHUNK_LINE : Expecting.DATA;
        remaining = framing == Framing.UNTIL_CLOSE ? Long.MAX_VALUE : Math.max(framing, 0);
    }

    boolean endsAtClose() {
        return framing == Framing.UNTIL_CLOSE;
    }

    /** Whether the end comes next, and needs no more input. */
    boolean isAtEnd() {
        return framing >= 0 && remaining == 0;
    }

    /** How many more bytes are sure to come. */
    long remaining() {
        return endsAtClose() ? 0 : remaining;
    }

    /** Takes the next part, or returns null if more must come. It is not called again after the end. */
    @Nullable
    Content decode(Buffer in) throws BadMessageException {
        if (expecting == Expecting.END_OF_CHUNK && !skipEndOfChunk(in)) {
            return null;
        }
        if (expecting == Expecting.CHUNK_LINE && !readChunkLine(in)) {
            return null;
        }
        return expecting == Expecting.TRAILERS ? readTrailers(in) : readData(in);
    }

    /** The input has ended, and {@link #decode} has no more to give. */
    Content.End atEndOfInput() throws BadMessageException {
        if (endsAtClose()) {
            return Content.END;
        }
        throw BadMessageException.malformed("the input ended " + dataBytes + " bytes into a "
                + (framing == Framing.CHUNKED ? "chunked body" : "body of " + framing));
    }

    private @Nullable Content readData(Buffer in) {
        if (remaining == 0) {
            return Content.END;
        }
        int size = (int) Math.min(remaining, Math.min(in.size(), PIECE_BYTES));
        if (size == 0) {
            return null;
        }
        remaining -= size;
        dataBytes += size;
        if (remaining == 0 && framing == Framing.CHUNKED) {
            expecting = Expecting.END_OF_CHUNK;
        }
        return new Content.Data(in.readBytes(size));
    }

    private boolean skipEndOfChunk(Buffer in) throws BadMessageException {
        if ((!in.isEmpty() && in.getByte(0) != Syntax.CR) || (in.size() > 1 && in.getByte(1) != Syntax.LF)) {
            throw BadMessageException.malformed("a chunk's data is not followed by CRLF");
        }
        if (in.size() < 2) {
            return false;
        }
        in.skip(2);
        expecting = Expecting.CHUNK_LINE;
        return true;
    }

    private boolean readChunkLine(Buffer in) throws BadMessageException {
        int lf = in.indexOf(Syntax.LF, searched <= in.size() ? searched : 0);
        int length = lf < 0 ? in.size() : lf + 1;
        int digits = readSize(in, length);
        // Until its end has arrived, the line's last byte may be the CR.
        checkExtensionBytes(Math.max(length - digits - (lf < 0 ? 1 : 2), 0), lf >= 0);
        if (lf < 0) {
            searched = length;
            remaining = 0;
            return false;
        }
        if (length - digits != 2 || in.getByte(digits) != Syntax.CR) {
            byte[] rest = in.getBytes(digits, length - digits).toByteArray();
            ChunkExtensions.check(Arrays.copyOf(rest, rest.length + Syntax.PADDING));
        }
        in.skip(length);
        searched = 0;
        expecting = remaining == 0 ? Expecting.TRAILERS : Expecting.DATA;
        return true;
    }

    /** Sets {@link #remaining} from the digits that start a line, and returns how many there are. */
    private int readSize(Buffer in, int length) throws BadMessageException {
        remaining = 0;
        int digits = 0;
        for (; digits < length && HexFormat.isHexDigit(in.getByte(digits)); digits++) {
            if (remaining > Long.MAX_VALUE >> 4 || digits == MAX_SIZE_DIGITS) {
                throw BadMessageException.malformed("a chunk's size has too many digits");
            }
            remaining = remaining << 4 | HexFormat.fromHexDigit(in.getByte(digits));
        }
        if (digits == 0 && length > 0) {
            throw BadMessageException.malformed("a chunk does not start with its size in hexadecimal");
        }
        return digits;
    }

    /** Extensions may grow with the data, as signatures do, so that only a body that is mostly padding is refused. */
    private void checkExtensionBytes(int ofThisChunk, boolean complete) throws BadMessageException {
        int limit = limits.maxChunkExtensionBytes();
        if (ofThisChunk + Math.max(extensionBytes - dataBytes, 0) > limit) {
            throw BadMessageException.overLimit(
                    413, "a body's chunk extensions", limit + 1L, "maxChunkExtensionBytes", limit);
        }
        if (complete) {
            extensionBytes += ofThisChunk;
        }
    }

    private @Nullable Content readTrailers(Buffer in) throws BadMessageException {
        byte[] lines = trailers.take(in, limits, 0);
        if (lines == null) {
            return null;
        }
        // Whoever merges the trailers into the head must not find a second framing there.
        return new Content.End(
                Headers.parse(lines, 0, HeadScanner.fieldsEnd(lines)).without(Field.FRAMING));
    }
}
