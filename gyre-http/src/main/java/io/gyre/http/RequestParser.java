package io.gyre.http;

import io.gyre.buffer.Buffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads the heads of one connection's requests.
 *
 * <p>Most heads arrive whole. So the start of the input is copied to a window, and heads are checked there in one pass,
 * with no search for their ends; pipelined requests share the copy. A head that is unfinished, long or bad goes to a
 * {@link HeadScanner}, which then decides.
 */
final class RequestParser {
    private static final String[] METHODS = {"GET", "POST", "PUT", "HEAD", "DELETE", "OPTIONS", "PATCH", "CONNECT"};
    private static final int WINDOW_BYTES = 8 * 1024;

    /** What follows a target: a space, the version and CRLF. */
    private static final int LINE_TAIL = 1 + Versions.LENGTH + 2;

    /** A padded copy of the input's first bytes, from {@link #windowStart} on. */
    private byte @Nullable [] window;

    private int windowStart;

    /** The search for the end of the head, while one is going on. */
    private @Nullable HeadScanner scanner;

    /** Whether some of a head has been seen, and the rest has not. */
    boolean hasBegun() {
        return scanner != null;
    }

    /** Takes the next head, whose body is {@linkplain Body#inParts in parts}, or returns null if more must come. */
    @Nullable
    Request read(Buffer in, HttpLimits limits) throws BadMessageException {
        if (window == null || in.isEmpty()) {
            window = null;
            if (!skipToRequest(in)) {
                scanner = null;
                return null;
            }
            if (scanner == null) {
                openWindow(in, limits);
            }
        }
        Request request = window == null ? null : readInWindow(window, in, limits);
        return request != null ? request : scan(in, limits);
    }

    private void openWindow(Buffer in, HttpLimits limits) {
        int length = Math.min(in.size(), Math.min(WINDOW_BYTES, limits.maxHeadBytes()));
        window = new byte[length + Syntax.PADDING];
        windowStart = 0;
        in.get(0, ByteBuffer.wrap(window, 0, length));
    }

    /** Returns null unless a whole head with well-formed lines is next. */
    private @Nullable Request readInWindow(byte[] bytes, Buffer in, HttpLimits limits) throws BadMessageException {
        int start = windowStart;
        int targetEnd = targetEnd(bytes, start);
        Headers headers = targetEnd < 0 ? null : Headers.validPrefix(bytes, targetEnd + LINE_TAIL, limits.maxHeaders());
        if (headers == null || !Syntax.isCrlf(bytes, headers.end())) {
            window = null;
            return null;
        }
        Request request = request(bytes, start, targetEnd, headers);
        windowStart = headers.end() + 2;
        in.skip(windowStart - start);
        if (windowStart == bytes.length - Syntax.PADDING || headers.has(Field.FRAMING)) {
            // Somebody else takes a body from the input, and the copy would be out of step.
            window = null;
        }
        return request;
    }

    private @Nullable Request scan(Buffer in, HttpLimits limits) throws BadMessageException {
        if (!skipToRequest(in)) {
            return null;
        }
        HeadScanner search = scanner != null ? scanner : new HeadScanner();
        scanner = search;
        boolean hadLine = search.lines() > 0;
        byte[] head = null;
        try {
            head = search.take(in, limits, 1);
        } finally {
            // A peer that speaks another protocol may never send a blank line. This also runs when the scan has found
            // a later fault, so that the first one wins however the bytes were split.
            if (head == null && !hadLine && search.lines() > 0) {
                int length = in.indexOf(Syntax.LF) + 1;
                var _ = checkLine(Arrays.copyOf(in.getBytes(0, length).toByteArray(), length + Syntax.PADDING));
            }
        }
        if (head == null) {
            return null;
        }
        scanner = null;
        int targetEnd = checkLine(head);
        return request(head, 0, targetEnd, Headers.parse(head, targetEnd + LINE_TAIL, HeadScanner.fieldsEnd(head)));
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

    /** Where the target ends, or -1 if no whole line of the right shape starts here. */
    private static int targetEnd(byte[] bytes, int start) {
        int methodEnd = Syntax.tokenEnd(bytes, start);
        if (methodEnd == start || bytes[methodEnd] != ' ') {
            return -1;
        }
        int end = Syntax.targetEnd(bytes, methodEnd + 1);
        int lineEnd = end + LINE_TAIL - 2;
        boolean whole = bytes[end] == ' ' && Syntax.textEnd(bytes, end + 1) == lineEnd && Syntax.isCrlf(bytes, lineEnd);
        return whole ? end : -1;
    }

    /** Checks a request line's shape and version, and returns where its target ends. */
    private static int checkLine(byte[] head) throws BadMessageException {
        int targetEnd = targetEnd(head, 0);
        if (targetEnd < 0) {
            throw BadMessageException.malformed(
                    "the request line is not a method, a target and a version with single spaces between");
        }
        var _ = Versions.parse(head, targetEnd + 1);
        return targetEnd;
    }

    /** Checks what the well-formed lines of a head say. */
    private static Request request(byte[] head, int start, int targetEnd, Headers headers) throws BadMessageException {
        Version version = Versions.parse(head, targetEnd + 1);
        String method = method(head, start);
        int targetStart = start + method.length() + 1;
        if (!Targets.suits(method, head, targetStart, targetEnd)) {
            throw BadMessageException.malformed("the target has a form that its method does not allow");
        }
        checkHost(version, headers);
        long framing = Framing.declared(version, headers, 0);
        if (framing != 0 && method.equals("CONNECT")) {
            throw BadMessageException.malformed("a CONNECT request has a body");
        }
        Body body = Body.inParts(framing == Framing.CHUNKED ? Body.UNKNOWN_LENGTH : framing);
        return new Request(method, head, targetStart, targetEnd, version, headers, body);
    }

    private static String method(byte[] head, int start) {
        for (String known : METHODS) {
            int same = 0;
            while (same < known.length() && head[start + same] == known.charAt(same)) {
                same++;
            }
            if (same == known.length() && head[start + same] == ' ') {
                return known;
            }
        }
        return Syntax.string(head, start, Syntax.tokenEnd(head, start));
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
