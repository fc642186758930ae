package io.gyre.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Bytes;
import io.gyre.http.Body;
import io.gyre.http.HttpServer;
import io.gyre.http.Response;

/** {@code gyre echo --format http}. */
final class HttpEcho {
    private HttpEcho() {}

    /** Answers with the request's body, or with its target if it has none. */
    static HttpServer server() {
        Response plainText = Response.ok("text/plain", Body.EMPTY);
        return HttpServer.of((request, _) -> plainText.withBody(
                request.body().length() == 0 ? Body.of(Bytes.of(request.target(), ISO_8859_1)) : request.body()));
    }
}
