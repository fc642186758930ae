package io.gyre.http.websocket;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.sim.Harness;
import java.util.List;

/** One end of an open WebSocket, with the test as its peer. */
final class Endpoint {
    private Endpoint() {}

    static Harness.OfBytes<Message> server(Handler<Message, Message> handler) {
        return server(WebSocketSettings.DEFAULT, handler);
    }

    static Harness.OfBytes<Message> server(WebSocketSettings settings, Handler<Message, Message> handler) {
        return open(Role.SERVER, settings, handler);
    }

    static Harness.OfBytes<Message> open(Role role, WebSocketSettings settings, Handler<Message, Message> handler) {
        DeflateTerms deflate = settings.compression() ? new DeflateTerms(15, true) : null;
        return Harness.ofBytes(
                new Agreement(role, settings, deflate, null).under(pipeline -> pipeline.handle(handler)));
    }

    /** What a server has sent since the last call. */
    static List<Object> sent(Harness.OfBytes<Message> server) {
        return Decoding.CLIENT.read(server.output()).clean();
    }

    /** Feeds input in two reads. */
    static void feed(Harness.OfBytes<Message> harness, Bytes input, int cut) {
        harness.feed(input.slice(0, cut));
        harness.feed(input.slice(cut, input.size() - cut));
    }

    /** Echoes, and closes after an error without logging it. */
    static class Echo implements Handler<Message, Message> {
        @Override
        public void onMessage(Channel<Message> channel, Message message) {
            channel.write(message);
        }

        @Override
        public void onError(Channel<Message> channel, Throwable error) {
            var _ = channel.close(error);
        }
    }
}
