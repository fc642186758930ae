package io.gyre.http;

import io.gyre.buffer.Buffer;

/**
 * Gathers a head in an array, so that it goes to a buffer in one write. Each write to a buffer brings its checks and
 * its way of growing along, and a dozen of them made a response both slower and much slower to compile.
 */
final class HeadBuilder {
    /** Room for a version, the longest status line, and the fields that are added to a message's own. */
    private static final int ADDED_BYTES = 160;

    private final byte[] bytes;
    private int length;

    /** Makes room for this much of a message's own method, target and fields. */
    HeadBuilder(int ownBytes) {
        bytes = new byte[ownBytes + ADDED_BYTES];
    }

    HeadBuilder add(byte[] more) {
        return add(more, 0, more.length);
    }

    HeadBuilder add(byte[] more, int from, int to) {
        System.arraycopy(more, from, bytes, length, to - from);
        length += to - from;
        return this;
    }

    /** Adds a number that is not negative. */
    HeadBuilder addDecimal(long number) {
        int start = length;
        long rest = number;
        do {
            length++;
            rest /= 10;
        } while (rest != 0);
        for (int at = length - 1; at >= start; at--, number /= 10) {
            bytes[at] = (byte) ('0' + number % 10);
        }
        return this;
    }

    HeadBuilder endLine() {
        bytes[length++] = Syntax.CR;
        bytes[length++] = Syntax.LF;
        return this;
    }

    /** Writes what was gathered, and the blank line. */
    void finish(Buffer out) {
        endLine();
        out.write(bytes, 0, length);
    }
}
