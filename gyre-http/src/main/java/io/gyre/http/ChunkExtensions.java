package io.gyre.http;

/**
 * The grammar of what follows a chunk's size, in RFC 9112, section 7.1.1. Extensions are dropped, but they are checked
 * all the same, since parsers differ on where a line with an open quote or a lone CR ends.
 */
final class ChunkExtensions {
    private ChunkExtensions() {}

    /** Checks the rest of a line, with its ending, in a padded array. */
    static void check(byte[] line) throws BadMessageException {
        int at = 0;
        while (!Syntax.isCrlf(line, at)) {
            at = skipBlanks(line, at);
            if (line[at] != ';') {
                throw malformed();
            }
            at = skipToken(line, skipBlanks(line, at + 1));
            int equals = skipBlanks(line, at);
            if (line[equals] == '=') {
                int value = skipBlanks(line, equals + 1);
                at = line[value] == '"' ? skipQuoted(line, value + 1) : skipToken(line, value);
            }
        }
    }

    private static int skipBlanks(byte[] line, int at) {
        while (Syntax.isBlank(line[at])) {
            at++;
        }
        return at;
    }

    private static int skipToken(byte[] line, int at) throws BadMessageException {
        int end = Syntax.tokenEnd(line, at);
        if (end == at) {
            throw malformed();
        }
        return end;
    }

    private static int skipQuoted(byte[] line, int at) throws BadMessageException {
        for (; line[at] != '"'; at++) {
            if (line[at] == '\\') {
                at++;
            }
            if (!Syntax.isText(line[at] & 0xff)) {
                throw malformed();
            }
        }
        return at + 1;
    }

    private static BadMessageException malformed() {
        return BadMessageException.malformed("a chunk's size is not followed by valid extensions and CRLF");
    }
}
