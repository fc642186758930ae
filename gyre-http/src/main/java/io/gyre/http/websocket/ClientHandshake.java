package io.gyre.http.websocket;

import static io.gyre.http.websocket.Handshakes.ACCEPT;
import static io.gyre.http.websocket.Handshakes.EXTENSIONS;
import static io.gyre.http.websocket.Handshakes.KEY;
import static io.gyre.http.websocket.Handshakes.ONLY_VERSION;
import static io.gyre.http.websocket.Handshakes.PROTOCOL;
import static io.gyre.http.websocket.Handshakes.VERSION;

import io.gyre.http.Headers;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoop;
import java.net.ProtocolException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One opening request, and the checks of the server's answer to it. */
final class ClientHandshake {
    private static final int KEY_BYTES = 16;

    private final WebSocketSettings settings;
    private final String key = newKey();

    ClientHandshake(WebSocketSettings settings) {
        this.settings = settings;
    }

    private static String newKey() {
        EventLoop loop = EventLoop.current();
        byte[] nonce = new byte[KEY_BYTES];
        (loop == null ? new SecureRandom() : loop.secureRandom()).nextBytes(nonce);
        return Base64.getEncoder().encodeToString(nonce);
    }

    /** Adds the handshake's headers to a user's request. */
    Request complete(Request request) {
        if (!request.method().equals("GET") || request.body().length() != 0) {
            throw new IllegalArgumentException("a WebSocket opens with a GET that has no body, and not " + request);
        }
        Handshakes.requireNoneOwned(request.headers());
        Headers headers = request.headers().plus(Handshakes.UPGRADE).plus(Headers.of(VERSION, ONLY_VERSION, KEY, key));
        if (!settings.subprotocols().isEmpty()) {
            headers = headers.plus(PROTOCOL, String.join(", ", settings.subprotocols()));
        }
        return request.withHeaders(settings.compression() ? headers.plus(EXTENSIONS, DeflateTerms.OFFER) : headers);
    }

    /** Checks a response of 101. */
    Agreement check(Response response) throws ProtocolException {
        Headers headers = response.headers();
        if (!Handshakes.hasUpgrade(headers) || headers.elements("Upgrade").size() != 1) {
            throw new ProtocolException("the server's 101 lacks Upgrade: websocket or Connection: Upgrade");
        }
        if (!headers.all(ACCEPT).equals(List.of(Handshakes.acceptFor(key)))) {
            throw new ProtocolException("the server's " + ACCEPT + " does not answer the key that was sent");
        }
        String subprotocol = choice(headers, PROTOCOL);
        if (subprotocol != null && !settings.subprotocols().contains(subprotocol)) {
            throw new ProtocolException("the server chose a subprotocol that was not offered: " + subprotocol);
        }
        String extension = choice(headers, EXTENSIONS);
        if (extension != null && !settings.compression()) {
            throw new ProtocolException("the server chose an extension that was not offered: " + extension);
        }
        DeflateTerms deflate = extension == null ? null : DeflateTerms.fromAnswer(extension);
        return new Agreement(Role.CLIENT, settings, deflate, subprotocol);
    }

    private static @Nullable String choice(Headers headers, String name) throws ProtocolException {
        List<String> chosen = headers.elements(name);
        if (chosen.size() > 1) {
            throw new ProtocolException("the server chose more than one " + name + ": " + chosen);
        }
        return chosen.isEmpty() ? null : chosen.getFirst();
    }
}
