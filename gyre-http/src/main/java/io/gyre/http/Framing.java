package io.gyre.http;

import java.util.List;
import java.util.Objects;

/**
 * Where a message's body ends, by RFC 9112, section 6.3. A framing is a length, or one of the two negative constants.
 * Whatever two parsers could read differently is refused.
 */
final class Framing {
    static final long CHUNKED = -1;
    static final long UNTIL_CLOSE = -2;

    private Framing() {}

    /** The framing that a head declares, or the given one if it declares none. */
    static long declared(Version version, Headers headers, long otherwise) throws BadMessageException {
        if (!headers.has(Field.FRAMING)) {
            return otherwise;
        }
        if (!headers.has(Field.TRANSFER_ENCODING)) {
            return contentLength(headers);
        }
        if (headers.has(Field.CONTENT_LENGTH)) {
            throw BadMessageException.malformed("a message has both Transfer-Encoding and Content-Length");
        }
        if (version == Version.HTTP_1_0) {
            throw BadMessageException.malformed("a message of HTTP/1.0 has Transfer-Encoding");
        }
        if (!headers.repeats(Field.TRANSFER_ENCODING)
                && isChunked(headers.all("Transfer-Encoding").getFirst())) {
            return CHUNKED;
        }
        List<String> codings = headers.elements("Transfer-Encoding");
        if (codings.size() > 1
                && isChunked(codings.getLast())
                && codings.stream().filter(Framing::isChunked).count() == 1) {
            throw new BadMessageException(501, "no transfer coding but chunked is supported");
        }
        throw BadMessageException.malformed("Transfer-Encoding is not exactly chunked");
    }

    private static boolean isChunked(String coding) {
        return coding.equalsIgnoreCase("chunked");
    }

    static long contentLength(Headers headers) throws BadMessageException {
        if (headers.repeats(Field.CONTENT_LENGTH)) {
            throw BadMessageException.malformed("a message has more than one Content-Length");
        }
        String digits = Objects.requireNonNull(headers.get("Content-Length"));
        try {
            if (!digits.isEmpty() && Syntax.isDigit(digits.charAt(0))) {
                return Long.parseLong(digits);
            }
        } catch (NumberFormatException e) {
            // Its text quotes the peer, so the error below takes its place.
        }
        throw BadMessageException.malformed("Content-Length is not a decimal number of up to 63 bits");
    }

    /** The framing to send a response with. */
    static long ofResponse(Response response, String method, Version clientVersion) {
        long length = response.body().length();
        if (method.equals("CONNECT") && Status.isSuccess(response.status())) {
            return UNTIL_CLOSE;
        }
        if (length != Body.UNKNOWN_LENGTH) {
            return length;
        }
        return clientVersion == Version.HTTP_1_0 ? UNTIL_CLOSE : CHUNKED;
    }

    /** Whether any bytes of a response's body are sent. */
    static boolean carriesBody(int status, String method) {
        return !Status.forbidsBody(status) && !method.equals("HEAD");
    }

    static boolean keepsAlive(Version version, Headers headers) {
        return !headers.hasConnectionOption("close")
                && (version != Version.HTTP_1_0 || headers.hasConnectionOption("keep-alive"));
    }
}
