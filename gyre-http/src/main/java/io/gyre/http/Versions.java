package io.gyre.http;

/** Reads the version in a message's first line. */
final class Versions {
    static final int LENGTH = "HTTP/1.1".length();

    private static final long USUAL = Syntax.word(Syntax.bytes("HTTP/1.1"), 0);

    /** The bytes of the word that are not digits. */
    private static final long FIXED = 0x00ff_00ff_ffff_ffffL;

    private Versions() {}

    /** A later minor version counts as 1.1, as RFC 9110 asks. */
    static Version parse(byte[] head, int at) throws BadMessageException {
        long word = Syntax.word(head, at);
        if (word == USUAL) {
            return Version.HTTP_1_1;
        }
        byte major = head[at + LENGTH - 3];
        byte minor = head[at + LENGTH - 1];
        if ((word & FIXED) != (USUAL & FIXED) || !Syntax.isDigit(major) || !Syntax.isDigit(minor)) {
            throw BadMessageException.malformed("the first line has no version of HTTP where one belongs");
        }
        if (major != '1') {
            throw new BadMessageException(505, "only HTTP/1.0 and HTTP/1.1 are supported");
        }
        return minor == '0' ? Version.HTTP_1_0 : Version.HTTP_1_1;
    }
}
