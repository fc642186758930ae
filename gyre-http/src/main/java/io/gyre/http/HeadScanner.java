package io.gyre.http;

import io.gyre.buffer.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the blank line that ends a head or trailers, and copies them out. It remembers how far it has looked, so bytes
 * that trickle in cost linear time.
 */
final class HeadScanner {
    private int searched;
    private int lineStart;
    private int lines;

    /** Whether some of a head has been seen. */
    boolean hasBegun() {
        return searched > 0;
    }

    /** How many whole lines of an unfinished head have been seen. */
    int lines() {
        return lines;
    }

    /**
     * Takes all up to the blank line and that too, into an array with {@link Syntax#PADDING} behind. Returns null, and
     * takes nothing, if it has not arrived.
     *
     * @param startLines 1 for a head, and 0 for trailers
     */
    byte @Nullable [] take(Buffer in, HttpLimits limits, int startLines) throws BadMessageException {
        int size = in.size();
        if (searched > size) {
            // A new filter has taken the bytes back.
            reset();
        }
        for (int lf; (lf = in.indexOf(Syntax.LF, searched)) >= 0; ) {
            requireWithin(lf + 1, limits, startLines);
            if (lf == lineStart || in.getByte(lf - 1) != Syntax.CR) {
                throw BadMessageException.malformed("a line ends in LF with no CR before it");
            }
            if (lf == lineStart + 1) {
                byte[] head = new byte[lf + 1 + Syntax.PADDING];
                in.read(head, 0, lf + 1);
                reset();
                return head;
            }
            searched = lf + 1;
            lineStart = lf + 1;
            if (++lines - startLines > limits.maxHeaders()) {
                throw BadMessageException.overLimit(
                        431, "the number of headers", lines - startLines, "maxHeaders", limits.maxHeaders());
            }
        }
        requireWithin(size, limits, startLines);
        searched = size;
        return null;
    }

    /** The index of the blank line in what {@link #take} returned. */
    static int fieldsEnd(byte[] head) {
        return head.length - Syntax.PADDING - 2;
    }

    private void requireWithin(int bytes, HttpLimits limits, int startLines) throws BadMessageException {
        int limit = limits.maxHeadBytes();
        if (bytes > limit) {
            boolean inFirst = lines < startLines;
            String what = inFirst ? "the first line" : startLines == 0 ? "the trailers" : "the head";
            throw BadMessageException.overLimit(inFirst ? 414 : 431, what, limit + 1L, "maxHeadBytes", limit);
        }
    }

    private void reset() {
        searched = 0;
        lineStart = 0;
        lines = 0;
    }
}
