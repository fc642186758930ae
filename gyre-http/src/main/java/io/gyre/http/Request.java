package io.gyre.http;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request: a method, a target, headers and a body. Immutable, so any thread may use it, though a streamed
 * {@link Body} can be read only once.
 */
public final class Request implements RequestPart {
    private final String method;

    // The target is part of the head that was received, and becomes a string only when asked for.
    private final byte[] line;
    private final int targetFrom;
    private final int targetTo;

    private final Version version;
    private final Headers headers;
    private final Body body;

    Request(String method, byte[] line, int targetFrom, int targetTo, Version version, Headers headers, Body body) {
        this.method = method;
        this.line = line;
        this.targetFrom = targetFrom;
        this.targetTo = targetTo;
        this.version = version;
        this.headers = requireNonNull(headers, "headers");
        this.body = requireNonNull(body, "body");
    }

    /**
     * {@return a request with no headers and no body}
     *
     * @param target a path with its query, or an absolute URI, already percent-encoded; {@code host:port} for CONNECT,
     *     or {@code *} for OPTIONS
     * @throws IllegalArgumentException if the method is not a token, or the target has none of those forms, or has a
     *     space or a control character
     */
    public static Request of(String method, String target) {
        Syntax.requireToken("a method", method);
        for (int i = 0; i < target.length(); i++) {
            if (!Syntax.isText(target.charAt(i)) || Syntax.isBlank(target.charAt(i))) {
                throw Syntax.refused("a target", target, i);
            }
        }
        byte[] bytes = Syntax.bytes(target);
        if (!Targets.suits(method, bytes, 0, bytes.length)) {
            throw new IllegalArgumentException("\"" + target + "\" is not a target for " + method);
        }
        return new Request(method, bytes, 0, bytes.length, Version.HTTP_1_1, Headers.EMPTY, Body.EMPTY);
    }

    /** {@return a GET request, as from {@link #of}} */
    public static Request get(String target) {
        return of("GET", target);
    }

    /** {@return a POST request with a body, as from {@link #of}} */
    public static Request post(String target, Body body) {
        return of("POST", target).withBody(body);
    }

    /** {@return the method, such as "GET"} Its case matters. */
    public String method() {
        return method;
    }

    /** {@return the target as it was sent, with one character for each byte} Nothing is decoded or normalized. */
    public String target() {
        return Syntax.string(line, targetFrom, targetTo);
    }

    /**
     * {@return the target's path, still percent-encoded and with any {@code ..} left in} That of an absolute URI with
     * no path is "/", and that of a CONNECT is empty.
     */
    public String path() {
        if (isConnect()) {
            return "";
        }
        int from = Targets.pathStart(line, targetFrom, targetTo);
        int to = Targets.indexOf(line, '?', from, targetTo);
        return from == to ? "/" : Syntax.string(line, from, to);
    }

    /** {@return what follows the target's first question mark, still percent-encoded, or null if it has none} */
    public @Nullable String query() {
        int mark = Targets.indexOf(line, '?', targetFrom, targetTo);
        return mark == targetTo ? null : Syntax.string(line, mark + 1, targetTo);
    }

    /**
     * {@return the host and any port that the request is for: the target's if it has them, or else {@code Host}, or
     * null}
     */
    public @Nullable String authority() {
        if (isConnect()) {
            return target();
        }
        int from = Targets.authorityStart(line, targetFrom, targetTo);
        return from < 0
                ? headers.get("Host")
                : Syntax.string(line, from, Targets.pathStart(line, targetFrom, targetTo));
    }

    /** {@return the version that the request came in} One is always sent as HTTP/1.1. */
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

    /** {@return this request with another target, which is checked as by {@link #of}} */
    public Request withTarget(String target) {
        Request other = of(method, target);
        return new Request(method, other.line, other.targetFrom, other.targetTo, version, headers, body);
    }

    /** {@return this request with a header in place of all that have its name} */
    public Request withHeader(String name, String value) {
        return withHeaders(headers.with(name, value));
    }

    /** {@return this request with other headers} */
    public Request withHeaders(Headers headers) {
        return new Request(method, line, targetFrom, targetTo, version, headers, body);
    }

    /** {@return this request with another body} Its framing comes from the body, whatever the headers say. */
    public Request withBody(Body body) {
        return new Request(method, line, targetFrom, targetTo, version, headers, body);
    }

    /** {@return whether the sender lets the connection carry another request, by its version and {@code Connection}} */
    public boolean keepsAlive() {
        return Framing.keepsAlive(version, headers);
    }

    /** The memory of a head that was received. Its headers are in the same array as its target. */
    int headBytes() {
        return line.length;
    }

    boolean isConnect() {
        return method.equals("CONNECT");
    }

    boolean isHead() {
        return method.equals("HEAD");
    }

    /** Whether a 101 may answer it. RFC 9110 has a server ignore an Upgrade in HTTP/1.0. */
    boolean offersUpgrade() {
        return headers.has(Field.UPGRADE) && version != Version.HTTP_1_0;
    }

    /** Begins a head with the method and the target, and with room for this many bytes of fields. */
    HeadBuilder beginHead(int fieldBytes) {
        byte[] start = Syntax.bytes(method + " ");
        return new HeadBuilder(start.length + targetTo - targetFrom + fieldBytes)
                .add(start)
                .add(line, targetFrom, targetTo);
    }

    /** Two are equal if their methods, targets, versions, headers and bodies are. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Request that
                && method.equals(that.method)
                && Arrays.equals(line, targetFrom, targetTo, that.line, that.targetFrom, that.targetTo)
                && version == that.version
                && headers.equals(that.headers)
                && body.equals(that.body);
    }

    @Override
    public int hashCode() {
        return Objects.hash(method, target(), version, headers, body);
    }

    /** {@return the method and the target} */
    @Override
    public String toString() {
        return "Request[" + method + " " + target() + "]";
    }
}
