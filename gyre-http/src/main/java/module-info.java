import org.jspecify.annotations.NullMarked;

/** HTTP/1.1 and WebSocket. Start at {@code io.gyre.http.HttpServer} or {@code io.gyre.http.HttpClient}. */
@NullMarked
module io.gyre.http {
    requires transitive io.gyre;

    exports io.gyre.http;
    exports io.gyre.http.websocket;
}
