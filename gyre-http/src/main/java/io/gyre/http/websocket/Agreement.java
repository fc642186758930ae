package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import org.jspecify.annotations.Nullable;

/** What an opening handshake has settled, as one end sees it. */
record Agreement(
        Role role,
        WebSocketSettings settings,
        @Nullable DeflateTerms deflate,
        @Nullable String subprotocol) {
    /** Puts a new session's layers under a user's. */
    <W> Initializer<Buffer, Buffer, W> under(Initializer<Message, Message, W> initializer) {
        return pipeline -> initializer.build(Session.addTo(pipeline, this));
    }
}
