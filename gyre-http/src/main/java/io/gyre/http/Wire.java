package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;

/** Writes the parts of messages. The framing that is written is always the body's own, whatever the headers say. */
final class Wire {
    private static final byte[] REQUEST_LINE_END = Syntax.bytes(" HTTP/1.1\r\n");
    private static final byte[] CONTENT_LENGTH = Syntax.bytes("Content-Length: ");
    private static final byte[] CHUNKED = Syntax.bytes("Transfer-Encoding: chunked\r\n");
    private static final byte[] LAST_CHUNK = Syntax.bytes("0\r\n");

    private Wire() {}

    /** Writes a request's head, and returns its framing. */
    static long writeHead(Request request, Buffer out) {
        Headers headers = request.headers();
        if (!headers.has(Field.HOST)) {
            String authority = request.authority();
            if (authority == null) {
                throw new IllegalArgumentException(request + " needs a Host header, or an absolute URI as its target");
            }
            headers = Headers.of("Host", authority).plus(headers);
        }
        HeadBuilder head = request.beginHead(headers.length()).add(REQUEST_LINE_END);
        headers.without(Field.FRAMING).addTo(head);
        long length = request.body().length();
        long framing = length == Body.UNKNOWN_LENGTH ? Framing.CHUNKED : length;
        if (length != 0 || headers.has(Field.CONTENT_LENGTH) || anticipatesBody(request.method())) {
            addFraming(framing, head);
        }
        head.finish(out);
        return framing;
    }

    private static boolean anticipatesBody(String method) {
        return method.equals("POST") || method.equals("PUT") || method.equals("PATCH");
    }

    /**
     * Begins a response's head, to which a server can add.
     *
     * @param omitted the {@link Field}s to leave out
     */
    static HeadBuilder beginHead(Response response, String method, long framing, int omitted) {
        int status = response.status();
        Headers headers = response.headers();
        boolean forbidsBody = Status.forbidsBody(status);
        // A response that has no body here may still tell the length that it would have had.
        boolean describesOther = framing == 0 && (status == 304 || (method.equals("HEAD") && !forbidsBody));
        omitted |= describesOther && hasValidLength(headers) ? Field.TRANSFER_ENCODING : Field.FRAMING;
        HeadBuilder head = new HeadBuilder(headers.length()).add(Status.line(status));
        headers.without(omitted).addTo(head);
        if (!describesOther && !forbidsBody) {
            addFraming(framing, head);
        }
        return head;
    }

    private static boolean hasValidLength(Headers headers) {
        try {
            return headers.has(Field.CONTENT_LENGTH) && Framing.contentLength(headers) >= 0;
        } catch (BadMessageException invalid) {
            return false;
        }
    }

    private static void addFraming(long framing, HeadBuilder head) {
        if (framing >= 0) {
            head.add(CONTENT_LENGTH).addDecimal(framing).endLine();
        } else if (framing == Framing.CHUNKED) {
            head.add(CHUNKED);
        }
    }

    static void writeContent(Content content, boolean chunked, Buffer out) {
        switch (content) {
            case Content.Data(Bytes bytes) when !chunked -> out.write(bytes);
            case Content.Data(Bytes bytes) -> {
                // An empty chunk would end the body.
                if (!bytes.isEmpty()) {
                    out.write(Syntax.bytes(Integer.toHexString(bytes.size()))).writeShort(Syntax.CRLF);
                    out.write(bytes).writeShort(Syntax.CRLF);
                }
            }
            case Content.End(Headers trailers) -> {
                if (chunked) {
                    // A recipient that merges trailers into the head must not find the protocol's own fields there.
                    HeadBuilder end = new HeadBuilder(trailers.length()).add(LAST_CHUNK);
                    trailers.without(Field.ALL).addTo(end).finish(out);
                }
            }
        }
    }
}
