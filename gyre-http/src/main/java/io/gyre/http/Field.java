package io.gyre.http;

import java.util.Arrays;

/**
 * The header fields that the protocol itself acts on, as bits. A head notes them as it is parsed, to spare searches.
 */
final class Field {
    static final int HOST = 1;
    static final int DATE = 1 << 1;
    static final int EXPECT = 1 << 2;
    static final int UPGRADE = 1 << 3;
    static final int CONNECTION = 1 << 4;
    static final int CONTENT_LENGTH = 1 << 5;
    static final int TRANSFER_ENCODING = 1 << 6;

    static final int FRAMING = CONTENT_LENGTH | TRANSFER_ENCODING;
    static final int ALL = (1 << 7) - 1;

    /** Set beside {@link #CONNECTION} if its value is anything but the "keep-alive" that most clients send. */
    static final int UNUSUAL_CONNECTION = 1 << 7;

    // Among the characters of a token, setting this bit maps only the capitals onto the small letters.
    private static final long SMALL = 0x2020202020202020L;

    private static final long HOST_NAME = word("host");
    private static final long DATE_NAME = word("date");
    private static final long EXPECT_NAME = word("expect");
    private static final long UPGRADE_NAME = word("upgrade");
    private static final byte[] CONNECTION_NAME = Syntax.bytes("connection");
    private static final byte[] CONTENT_LENGTH_NAME = Syntax.bytes("content-length");
    private static final byte[] TRANSFER_ENCODING_NAME = Syntax.bytes("transfer-encoding");
    private static final byte[] KEEP_ALIVE = Syntax.bytes(" keep-alive");

    private Field() {}

    private static long word(String name) {
        return Syntax.word(Arrays.copyOf(Syntax.bytes(name), Long.BYTES), 0);
    }

    /** The bit for a valid name in a padded array, or 0 if it is any other field's. */
    static int of(byte[] bytes, int from, int to) {
        int length = to - from;
        if (length < Long.BYTES) {
            long name = (Syntax.word(bytes, from) | SMALL) & ((1L << (length * Byte.SIZE)) - 1);
            return (name == HOST_NAME ? HOST : 0)
                    | (name == DATE_NAME ? DATE : 0)
                    | (name == EXPECT_NAME ? EXPECT : 0)
                    | (name == UPGRADE_NAME ? UPGRADE : 0);
        }
        if (is(CONNECTION_NAME, bytes, from, to)) {
            return CONNECTION;
        }
        if (is(CONTENT_LENGTH_NAME, bytes, from, to)) {
            return CONTENT_LENGTH;
        }
        return is(TRANSFER_ENCODING_NAME, bytes, from, to) ? TRANSFER_ENCODING : 0;
    }

    /** Whether the valid text behind a colon is a space and "keep-alive". */
    static boolean isKeepAlive(byte[] bytes, int from, int to) {
        return is(KEEP_ALIVE, bytes, from, to);
    }

    /** Compares with eight small letters or more. The last word overlaps the one before it. */
    private static boolean is(byte[] name, byte[] bytes, int from, int to) {
        if (to - from != name.length) {
            return false;
        }
        int last = name.length - Long.BYTES;
        for (int at = 0; at < last; at += Long.BYTES) {
            if ((Syntax.word(bytes, from + at) | SMALL) != Syntax.word(name, at)) {
                return false;
            }
        }
        return (Syntax.word(bytes, from + last) | SMALL) == Syntax.word(name, last);
    }
}
