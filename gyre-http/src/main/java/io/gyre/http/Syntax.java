package io.gyre.http;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * The character classes of RFC 9110, and scans that check eight bytes at a time. An array that is scanned ends in
 * {@link #PADDING} zeros, which belong to no class, so a scan stops there and never reads past the end.
 */
final class Syntax {
    static final int PADDING = Long.BYTES;
    static final byte CR = '\r';
    static final byte LF = '\n';
    static final short CRLF = CR << Byte.SIZE | LF;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int DELETE = 0x7f;
    private static final boolean[] TOKEN = lettersDigitsAnd("!#$%&'*+-.^_`|~");
    private static final boolean[] AUTHORITY = lettersDigitsAnd("-._~!$&'()*+,;=:[]%");

    private Syntax() {}

    private static boolean[] lettersDigitsAnd(String others) {
        boolean[] members = new boolean[256];
        for (int c = 0; c < DELETE; c++) {
            members[c] = Character.isLetterOrDigit(c) || others.indexOf(c) >= 0;
        }
        return members;
    }

    static boolean isToken(int c) {
        return c >= 0 && c < TOKEN.length && TOKEN[c];
    }

    static boolean isBlank(int c) {
        return c == ' ' || c == '\t';
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    /** Whether a character may be in a field's value or a reason phrase. */
    static boolean isText(int c) {
        return c == '\t' || (c >= ' ' && c != DELETE && c <= 0xff);
    }

    /** Whether these bytes have only the characters of a host and a port. */
    static boolean isAuthority(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (!AUTHORITY[bytes[at] & 0xff]) {
                return false;
            }
        }
        return true;
    }

    /** The index of the first byte that cannot be in a host or a port. */
    static int authorityEnd(byte[] bytes, int at) {
        while (AUTHORITY[bytes[at] & 0xff]) {
            at++;
        }
        return at;
    }

    static boolean isCrlf(byte[] bytes, int at) {
        return bytes[at] == CR && bytes[at + 1] == LF;
    }

    static int toLowerCase(int c) {
        return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
    }

    /** The eight bytes at an index, with the first one lowest. */
    static long word(byte[] bytes, int at) {
        return (long) WORDS.get(bytes, at);
    }

    /** The index of the first byte that cannot be in a token. */
    static int tokenEnd(byte[] bytes, int at) {
        while (true) {
            long word = word(bytes, at);
            // Letters and hyphens make up nearly every name, and the table decides on the rest.
            long usual = between(word | 0x20 * ONES, 'a', 'z') | between(word, '-', '-');
            int run = firstMarked(~usual & HIGH_BITS);
            at += run;
            if (run < Long.BYTES) {
                if (!isToken(bytes[at])) {
                    return at;
                }
                at++;
            }
        }
    }

    /** The index of the first control character other than a tab. In a valid line, that is the CR at its end. */
    static int textEnd(byte[] bytes, int at) {
        int end = firstControl(bytes, at, ' ' - 1);
        while (bytes[end] == '\t') {
            end = firstControl(bytes, end + 1, ' ' - 1);
        }
        return end;
    }

    /** The index of the first space or control character. */
    static int targetEnd(byte[] bytes, int at) {
        return firstControl(bytes, at, ' ');
    }

    private static int firstControl(byte[] bytes, int at, int highest) {
        for (; ; at += Long.BYTES) {
            long word = word(bytes, at);
            // Adding one turns DEL into zero within seven bits, so that one comparison finds both kinds.
            long raised = ((word & ~HIGH_BITS) + ONES) & ~HIGH_BITS;
            long controls = ~(raised + (DELETE - 1 - highest) * ONES | word) & HIGH_BITS;
            if (controls != 0) {
                return at + firstMarked(controls);
            }
        }
    }

    /** Marks, with its high bit, each byte that is in a range of ASCII. No sum carries into the next byte. */
    private static long between(long word, int lowest, int highest) {
        long low = word & ~HIGH_BITS;
        return (low + (0x80 - lowest) * ONES) & ~(low + (DELETE - highest) * ONES) & ~word & HIGH_BITS;
    }

    private static int firstMarked(long marks) {
        return Long.numberOfTrailingZeros(marks) / Byte.SIZE;
    }

    static String string(byte[] bytes, int from, int to) {
        return new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Checks a user's token. The error gives the character's number, so that a log stays text. */
    static String requireToken(String what, String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException(what + " is empty");
        }
        for (int i = 0; i < text.length(); i++) {
            if (!isToken(text.charAt(i))) {
                throw refused(what, text, i);
            }
        }
        return text;
    }

    static IllegalArgumentException refused(String what, String text, int index) {
        return new IllegalArgumentException(
                "%s may not contain U+%04X, which it has at index %d".formatted(what, (int) text.charAt(index), index));
    }
}
