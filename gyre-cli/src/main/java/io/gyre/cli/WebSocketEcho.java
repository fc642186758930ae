package io.gyre.cli;

import io.gyre.channel.Channel;
import io.gyre.http.HttpServer;
import io.gyre.http.websocket.WebSocket;
import io.gyre.http.websocket.WebSocketSettings;

/** {@code gyre echo --format websocket}. */
final class WebSocketEcho {
    private WebSocketEcho() {}

    static HttpServer server() {
        // An echo has no cookies and no secrets, so any site's page may use it.
        var settings = WebSocketSettings.DEFAULT.withCompression(true).withOtherOrigins(_ -> true);
        return HttpServer.of((request, _) -> WebSocket.accept(request, settings, next -> next.handle(Channel::write)));
    }
}
