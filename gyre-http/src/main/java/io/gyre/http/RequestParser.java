package io.gyre.http;

import io.gyre.buffer.Buffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the head of a request. */
final class RequestParser {
    private static final String[] METHODS = {"GET", "POST", "PUT", "HEAD", "DELETE", "OPTIONS", "PATCH", "CONNECT"};

    private RequestParser() {}

    /** Takes the next head, whose body is {@linkplain Body#inParts in parts}, or returns null if more must come. */
    static @Nullable Request read(Buffer in, HeadScanner scanner, HttpLimits limits) throws BadMessageException {
        if (!skipToRequest(in)) {
            return null;
        }
        boolean hadLine = scanner.lines() > 0;
        byte[] head = null;
        try {
            head = scanner.take(in, limits, 1);
        } finally {
            // A peer that speaks another protocol may never send a blank line. This also runs when the scan has found
            // a later fault, so that the first one wins however the bytes were split.
            if (head == null && !hadLine && scanner.lines() > 0) {
                int length = in.indexOf(Syntax.LF) + 1;
                var _ = targetEnd(Arrays.copyOf(in.getBytes(0, length).toByteArray(), length + Syntax.PADDING));
            }
        }
        return head == null ? null : parse(head);
    }

    /** Drops the empty lines that some clients send behind a body, and returns whether a request has begun. */
    private static boolean skipToRequest(Buffer in) throws BadMessageException {
        while (!in.isEmpty()) {
            byte first = in.getByte(0);
            if (Syntax.isToken(first)) {
                return true;
            }
            if (first == Syntax.CR && in.size() == 1) {
                return false;
            }
            if (first != Syntax.CR || in.getByte(1) != Syntax.LF) {
                throw BadMessageException.malformed("a request does not start with a method");
            }
            in.skip(2);
        }
        return false;
    }

    /** Checks the shape of the request line, and returns where its target ends. */
    private static int targetEnd(byte[] head) throws BadMessageException {
        int methodEnd = Syntax.tokenEnd(head, 0);
        int targetEnd = head[methodEnd] == ' ' ? Syntax.targetEnd(head, methodEnd + 1) : methodEnd;
        int lineEnd = targetEnd + 1 + Versions.LENGTH;
        if (head[targetEnd] != ' '
                || lineEnd + 2 > head.length - Syntax.PADDING
                || head[lineEnd] != Syntax.CR
                || head[lineEnd + 1] != Syntax.LF) {
            throw BadMessageException.malformed(
                    "the request line is not a method, a target and a version with single spaces between");
        }
        var _ = Versions.parse(head, targetEnd + 1);
        return targetEnd;
    }

    private static Request parse(byte[] head) throws BadMessageException {
        int targetEnd = targetEnd(head);
        String method = method(head);
        int targetStart = method.length() + 1;
        if (!Targets.suits(method, head, targetStart, targetEnd)) {
            throw BadMessageException.malformed("the target has a form that its method does not allow");
        }
        Version version = Versions.parse(head, targetEnd + 1);
        Headers headers = Headers.parse(head, targetEnd + 1 + Versions.LENGTH + 2, HeadScanner.fieldsEnd(head));
        checkHost(version, headers);
        long framing = Framing.declared(version, headers, 0);
        if (framing != 0 && method.equals("CONNECT")) {
            throw BadMessageException.malformed("a CONNECT request has a body");
        }
        Body body = Body.inParts(framing == Framing.CHUNKED ? Body.UNKNOWN_LENGTH : framing);
        return new Request(method, head, targetStart, targetEnd, version, headers, body);
    }

    private static String method(byte[] head) {
        for (String known : METHODS) {
            int same = 0;
            while (same < known.length() && head[same] == known.charAt(same)) {
                same++;
            }
            if (same == known.length() && head[same] == ' ') {
                return known;
            }
        }
        return Syntax.string(head, 0, Syntax.tokenEnd(head, 0));
    }

    private static void checkHost(Version version, Headers headers) throws BadMessageException {
        if (!headers.has(Field.HOST)) {
            if (version != Version.HTTP_1_0) {
                throw BadMessageException.malformed("a request of HTTP/1.1 has no Host");
            }
        } else if (headers.repeats(Field.HOST)) {
            throw BadMessageException.malformed("a request has more than one Host");
        } else if (!headers.hasValidHost()) {
            throw BadMessageException.malformed("Host is not a host and a port");
        }
    }
}
