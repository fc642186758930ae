package io.gyre.http.websocket;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;

/**
 * Checks UTF-8 in pieces, and refuses it at the first byte that no valid text could have there.
 *
 * <p>The state between pieces is one int. Inside a character it holds the number of bytes that are missing, and the
 * range that the next must be in; the range is what excludes overlong forms, surrogates and numbers past U+10FFFF.
 */
final class Utf8 {
    /** The state between characters. */
    static final int COMPLETE = 0;

    private static final int INVALID = -1;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    private Utf8() {}

    /** Checks a whole text. */
    static void requireValid(Bytes text, String what) {
        requireComplete(advance(COMPLETE, text, what), what);
    }

    static void requireComplete(int state, String what) {
        if (state != COMPLETE) {
            throw new MalformedTextException(what + " ends inside a UTF-8 character", null);
        }
    }

    /** Checks the next piece of a text, and returns the state after it. */
    static int advance(int state, Bytes piece, String what) {
        int at = state == COMPLETE ? skipAscii(piece, 0) : 0;
        return at == piece.size() ? state : advanceFrom(at, state, piece, what);
    }

    private static int advanceFrom(int at, int state, Bytes piece, String what) {
        while (at < piece.size()) {
            int next = piece.getByte(at++) & 0xff;
            if (state != COMPLETE) {
                state = afterContinuation(state, next);
            } else if (next >= 0x80) {
                state = afterLead(next);
            } else {
                at = skipAscii(piece, at);
            }
            if (state == INVALID) {
                throw new MalformedTextException(what + " is not valid UTF-8", null);
            }
        }
        return state;
    }

    /** The index of the first byte from here on that is not ASCII, or the size. */
    private static int skipAscii(Bytes piece, int at) {
        int size = piece.size();
        while (at <= size - Long.BYTES && (piece.getLong(at) & HIGH_BITS) == 0) {
            at += Long.BYTES;
        }
        while (at < size && piece.getByte(at) >= 0) {
            at++;
        }
        return at;
    }

    private static int afterLead(int lead) {
        if (lead < 0xc2 || lead > 0xf4) {
            return INVALID;
        } else if (lead < 0xe0) {
            return expecting(1, 0x80, 0xbf);
        } else if (lead < 0xf0) {
            return expecting(2, lead == 0xe0 ? 0xa0 : 0x80, lead == 0xed ? 0x9f : 0xbf);
        }
        return expecting(3, lead == 0xf0 ? 0x90 : 0x80, lead == 0xf4 ? 0x8f : 0xbf);
    }

    private static int afterContinuation(int state, int next) {
        int missing = state >>> 16;
        int lowest = state >>> 8 & 0xff;
        int highest = state & 0xff;
        if (next < lowest || next > highest) {
            return INVALID;
        }
        return missing == 1 ? COMPLETE : expecting(missing - 1, 0x80, 0xbf);
    }

    private static int expecting(int missing, int lowest, int highest) {
        return missing << 16 | lowest << 8 | highest;
    }
}
