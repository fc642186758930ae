package io.gyre.examples.websocket;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Handler;
import io.gyre.examples.common.Service;
import io.gyre.http.Body;
import io.gyre.http.Exchange;
import io.gyre.http.HttpServer;
import io.gyre.http.HttpService;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.http.websocket.CloseStatus;
import io.gyre.http.websocket.Message;
import io.gyre.http.websocket.WebSocket;
import io.gyre.http.websocket.WebSocketSettings;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One chat room, for a browser. It serves its page at {@code /}, where the page then opens a WebSocket. A member's
 * first message is a name, and each later one goes to everybody. A member who stops reading is dropped and holds up
 * nobody.
 */
public final class WebChat implements HttpService {
    private static final WebSocketSettings SETTINGS = WebSocketSettings.DEFAULT
            .withSubprotocols("chat")
            .withCompression(true)
            .withMaxMessageBytes(4096);

    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-]{1,32}");

    /** With a line break, one member could put words in another's mouth. */
    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

    private final ChannelGroup<Message> room = new ChannelGroup<>(SlowPolicy.close());
    private final Response page;

    WebChat() throws IOException {
        try (InputStream in = WebChat.class.getResourceAsStream("chat.html")) {
            page = Response.ok("text/html; charset=utf-8", Body.of(Bytes.copyOf(in.readAllBytes())));
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 8081).run("websocket", HttpServer.of(new WebChat())::serve);
    }

    @Override
    public Reply serve(Request request, Exchange exchange) {
        if (!request.path().equals("/")) {
            return Response.text(404, "the room is at /\n");
        }
        return WebSocket.isRequested(request)
                ? WebSocket.accept(request, SETTINGS, pipeline -> pipeline.handle(new Member()))
                : page;
    }

    /** The text becomes UTF-8 once, however many members there are. */
    private void announce(String text) {
        var _ = room.broadcast(Message.text(text));
    }

    private final class Member implements Handler<Message, Message> {
        private @Nullable String name;

        @Override
        public void onMessage(Channel<Message> channel, Message message) {
            if (!(message instanceof Message.Text said)) {
                dismiss(channel, CloseStatus.UNSUPPORTED_DATA, "this room takes only text");
            } else if (name != null) {
                announce(name + ": " + CONTROLS.matcher(said.text()).replaceAll(" "));
            } else if (NAME.matcher(said.text()).matches()) {
                name = said.text();
                room.add(channel);
                announce("* " + name + " has joined");
            } else {
                dismiss(channel, CloseStatus.POLICY_VIOLATION, "a name is 1 to 32 letters, digits, - or _");
            }
        }

        private static void dismiss(Channel<Message> channel, int code, String reason) {
            var _ = WebSocket.of(channel).close(CloseStatus.of(code, reason));
        }

        @Override
        public void onClose(Channel<Message> channel, @Nullable Throwable cause) {
            if (name != null) {
                announce("* " + name + " has left");
            }
        }
    }
}
