package io.gyre.http;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A response: a status, headers and a body. Immutable, so any thread may use it, and one constant can answer many
 * requests unless its {@link Body} is streamed. A reason phrase means nothing, so none is kept, and the usual one is
 * sent.
 */
public final class Response implements Reply, ResponsePart {
    private static final Headers TEXT = Headers.of("Content-Type", "text/plain; charset=utf-8");

    private final int status;
    private final Version version;
    private final Headers headers;
    private final Body body;

    Response(int status, Version version, Headers headers, Body body) {
        if (status < Status.LOWEST || status > Status.HIGHEST) {
            throw new IllegalArgumentException("a status has three digits, and " + status + " does not");
        }
        this.status = status;
        this.version = version;
        this.headers = requireNonNull(headers, "headers");
        this.body = requireNonNull(body, "body");
    }

    /** {@return a response with a status from 100 to 999, no headers and no body} */
    public static Response of(int status) {
        return new Response(status, Version.HTTP_1_1, Headers.EMPTY, Body.EMPTY);
    }

    /** {@return a 200 response with a {@code Content-Type} and a body} */
    public static Response ok(String contentType, Body body) {
        return new Response(200, Version.HTTP_1_1, Headers.of("Content-Type", contentType), body);
    }

    /** {@return a 200 response of plain text in UTF-8} */
    public static Response text(String text) {
        return text(200, text);
    }

    /** {@return a response of plain text in UTF-8} */
    public static Response text(int status, String text) {
        return new Response(status, Version.HTTP_1_1, TEXT, Body.of(text));
    }

    /** {@return the status code} */
    public int status() {
        return status;
    }

    /** {@return the version that the response came in} One is always sent as HTTP/1.1. */
    public Version version() {
        return version;
    }

    /** {@return the headers} */
    public Headers headers() {
        return headers;
    }

    /** {@return the body, whose length is 0 if there is none} */
    public Body body() {
        return body;
    }

    /** {@return this response with another status} */
    public Response withStatus(int status) {
        return new Response(status, version, headers, body);
    }

    /** {@return this response with a header in place of all that have its name} */
    public Response withHeader(String name, String value) {
        return withHeaders(headers.with(name, value));
    }

    /** {@return this response with other headers} */
    public Response withHeaders(Headers headers) {
        return new Response(status, version, headers, body);
    }

    /** {@return this response with another body} Its framing comes from the body, whatever the headers say. */
    public Response withBody(Body body) {
        return new Response(status, version, headers, body);
    }

    /**
     * {@return whether the sender lets the connection carry another request, by its version and {@code Connection}} A
     * body that runs until the close ends the connection all the same.
     */
    public boolean keepsAlive() {
        return Framing.keepsAlive(version, headers);
    }

    /** Two are equal if their statuses, versions, headers and bodies are. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Response that
                && status == that.status
                && version == that.version
                && headers.equals(that.headers)
                && body.equals(that.body);
    }

    @Override
    public int hashCode() {
        return Objects.hash(status, version, headers, body);
    }

    /** {@return the status} */
    @Override
    public String toString() {
        return "Response[" + (status + " " + Status.reason(status)).trim() + "]";
    }
}
