package io.gyre.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Bytes;
import io.gyre.sim.Harness;

/** One connection to a server, as text with one character for each byte. */
final class Served implements AutoCloseable {
    /** Answers with the request's body, or with its target if it has none. */
    static final HttpService ECHO = (request, _) -> Response.of(200)
            .withBody(request.body().length() == 0 ? Body.of(Bytes.of(request.target(), ISO_8859_1)) : request.body());

    final Harness.OfBytes<Void> harness;

    Served(HttpService service) {
        this(service, HttpLimits.DEFAULT);
    }

    Served(HttpService service, HttpLimits limits) {
        harness = Harness.ofBytes(HttpServer.of(service).withLimits(limits)::serve);
    }

    /** A text block's lines, ended with CRLF. */
    static String crlf(String text) {
        return text.replace("\n", "\r\n");
    }

    static String get(String target) {
        return "GET " + target + " HTTP/1.1\r\nHost: h\r\n\r\n";
    }

    /** The head of a POST with one more header line. */
    static String post(String header) {
        return "POST / HTTP/1.1\r\nHost: h\r\n" + header + "\r\n\r\n";
    }

    static String ok(String body) {
        return "HTTP/1.1 200 OK\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
    }

    /** Sends text, and returns what {@link #output()} then does. */
    String send(String text) {
        harness.feed(Bytes.of(text, ISO_8859_1));
        return output();
    }

    /** What was sent since the last call, without the Date lines. */
    String output() {
        return harness.output().toString(ISO_8859_1).replaceAll("Date: .* GMT\r\n", "");
    }

    boolean hasEnded() {
        return harness.isOutputEnded();
    }

    @Override
    public void close() {
        harness.close();
    }
}
