package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads the head of a response. */
final class ResponseParser {
    private static final Bytes START = Bytes.of("HTTP/");
    private static final int STATUS_START = Versions.LENGTH + 1;
    private static final int STATUS_END = STATUS_START + 3;

    private ResponseParser() {}

    /** Takes the next head, with an empty body, or returns null if more must come. */
    static @Nullable Response read(Buffer in, HeadScanner scanner, HttpLimits limits) throws BadMessageException {
        // A peer that speaks another protocol may never send a blank line.
        for (int i = 0; i < Math.min(in.size(), START.size()); i++) {
            if (in.getByte(i) != START.getByte(i)) {
                throw BadMessageException.malformed("a response does not start with HTTP/");
            }
        }
        byte[] head = scanner.take(in, limits, 1);
        return head == null ? null : parse(head);
    }

    private static Response parse(byte[] head) throws BadMessageException {
        Version version = Versions.parse(head, 0);
        int lineEnd = Syntax.textEnd(head, 0);
        // Some servers leave out the space before an empty reason.
        if (lineEnd < STATUS_END
                || head[STATUS_START - 1] != ' '
                || (lineEnd > STATUS_END && head[STATUS_END] != ' ')
                || !Syntax.isCrlf(head, lineEnd)) {
            throw BadMessageException.malformed("the status line is not a version, a status and a reason");
        }
        int status = 0;
        for (int at = STATUS_START; at < STATUS_END; at++) {
            status = Syntax.isDigit(head[at]) && status >= 0 ? status * 10 + head[at] - '0' : -1;
        }
        if (status < Status.LOWEST) {
            throw BadMessageException.malformed("the status is not a number from 100 to 999");
        }
        int fieldsEnd = HeadScanner.fieldsEnd(head);
        unfold(head, lineEnd + 2, fieldsEnd);
        return new Response(status, version, Headers.parse(head, lineEnd + 2, fieldsEnd), Body.EMPTY);
    }

    /** Turns each line break before a blank into spaces, as RFC 9112, section 5.2 requires of a client. */
    private static void unfold(byte[] head, int from, int to) {
        for (int end = Syntax.textEnd(head, from); end + 2 < to; end = Syntax.textEnd(head, end + 2)) {
            if (Syntax.isCrlf(head, end) && Syntax.isBlank(head[end + 2])) {
                head[end] = ' ';
                head[end + 1] = ' ';
            }
        }
    }
}
