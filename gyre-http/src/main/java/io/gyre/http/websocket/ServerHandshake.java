package io.gyre.http.websocket;

import static io.gyre.http.websocket.Handshakes.ACCEPT;
import static io.gyre.http.websocket.Handshakes.EXTENSIONS;
import static io.gyre.http.websocket.Handshakes.KEY;
import static io.gyre.http.websocket.Handshakes.ONLY_VERSION;
import static io.gyre.http.websocket.Handshakes.PROTOCOL;
import static io.gyre.http.websocket.Handshakes.VERSION;

import io.gyre.channel.Initializer;
import io.gyre.http.Headers;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.http.Version;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges a client's opening request, and answers it. */
final class ServerHandshake {
    /** Sixteen bytes in Base64. */
    private static final Pattern VALID_KEY = Pattern.compile("[A-Za-z0-9+/]{22}==");

    private ServerHandshake() {}

    static <W> Reply answer(
            Request request, WebSocketSettings settings, Headers more, Initializer<Message, Message, W> initializer) {
        Response refusal = refusal(request, settings);
        if (refusal != null) {
            return refusal.withHeaders(refusal.headers().plus("Connection", "close"));
        }
        Headers asked = request.headers();
        Headers headers = Handshakes.UPGRADE.plus(
                ACCEPT, Handshakes.acceptFor(asked.all(KEY).getFirst()));
        String subprotocol = settings.subprotocols().stream()
                .filter(asked.elements(PROTOCOL)::contains)
                .findFirst()
                .orElse(null);
        if (subprotocol != null) {
            headers = headers.plus(PROTOCOL, subprotocol);
        }
        var deflate = settings.compression() ? DeflateTerms.accept(asked.elements(EXTENSIONS)) : null;
        if (deflate != null) {
            headers = headers.plus(EXTENSIONS, deflate.answer());
        }
        var agreement = new Agreement(Role.SERVER, settings, deflate == null ? null : deflate.terms(), subprotocol);
        return Reply.upgrade(Response.of(101).withHeaders(headers.plus(more)), agreement.under(initializer));
    }

    private static @Nullable Response refusal(Request request, WebSocketSettings settings) {
        Headers headers = request.headers();
        if (!request.method().equals("GET")) {
            return refuse(405, "a WebSocket opens with GET").withHeader("Allow", "GET");
        }
        if (!headers.hasToken("Upgrade", "websocket")) {
            return upgradeRequired("this resource is a WebSocket, and the request has no Upgrade: websocket");
        }
        if (!Handshakes.hasUpgrade(headers) || request.version() == Version.HTTP_1_0) {
            return refuse(400, "an upgrade needs HTTP/1.1 and Connection: Upgrade");
        }
        if (!headers.all(VERSION).equals(List.of(ONLY_VERSION))) {
            return upgradeRequired(VERSION + " must be " + ONLY_VERSION);
        }
        List<String> keys = headers.all(KEY);
        if (keys.size() != 1 || !VALID_KEY.matcher(keys.getFirst()).matches()) {
            return refuse(400, "the request needs one " + KEY + ", of 16 bytes in Base64");
        }
        if (request.body().length() != 0) {
            // A proxy might take it for the first frames.
            return refuse(400, "a request for a WebSocket must have no body");
        }
        for (String origin : headers.all("Origin")) {
            if (!isOwn(origin, request.authority()) && !settings.otherOrigins().test(origin)) {
                return refuse(403, "the request's Origin is not this host, and otherOrigins does not allow it");
            }
        }
        return null;
    }

    /** The scheme proves nothing, since a proxy may have taken the TLS off. It only says which port is implied. */
    private static boolean isOwn(String origin, @Nullable String authority) {
        int mark = origin.indexOf("://");
        if (mark < 0 || authority == null) {
            return false;
        }
        String usualPort = origin.regionMatches(true, 0, "https:", 0, "https:".length()) ? ":443" : ":80";
        String host = origin.substring(mark + "://".length());
        return host.equalsIgnoreCase(authority)
                || (host + usualPort).equalsIgnoreCase(authority)
                || host.equalsIgnoreCase(authority + usualPort);
    }

    private static Response upgradeRequired(String why) {
        Response response = refuse(426, why);
        return response.withHeaders(response.headers().plus(Handshakes.UPGRADE).plus(VERSION, ONLY_VERSION));
    }

    private static Response refuse(int status, String why) {
        return Response.text(status, why + "\n");
    }
}
