package io.gyre.examples.websocket;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.examples.common.Servers;
import io.gyre.loop.EventLoopGroup;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class WebSocketEchoTest {
    @Test
    void theJdksClientGetsBackFramesOfEveryLengthClass() throws Exception {
        var received = new StringBuilder();
        var closed = new CompletableFuture<Integer>();
        var listener = new WebSocket.Listener() {
            @Override
            public CompletionStage<?> onText(WebSocket socket, CharSequence text, boolean last) {
                received.append(text);
                return WebSocket.Listener.super.onText(socket, text, last);
            }

            @Override
            public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
                closed.complete(status);
                return null;
            }

            @Override
            public void onError(WebSocket socket, Throwable error) {
                closed.completeExceptionally(error);
            }
        };
        var sent = new StringBuilder();
        try (var group = EventLoopGroup.of(1);
                var http = HttpClient.newBuilder()
                        .proxy(HttpClient.Builder.NO_PROXY)
                        .build()) {
            var uri = URI.create("ws://" + Servers.HOST + ":" + Servers.start(group, WebSocketEcho::serve));
            WebSocket socket =
                    http.newWebSocketBuilder().buildAsync(uri, listener).get();
            for (int repeats : new int[] {0, 1, 100, 20_000}) {
                String text = "héllo".repeat(repeats);
                sent.append(text);
                socket.sendText(text, true).get();
            }
            socket.sendClose(WebSocket.NORMAL_CLOSURE, "").get();

            assertThat(closed.get()).isEqualTo(WebSocket.NORMAL_CLOSURE);
        }
        assertThat(received.toString()).isEqualTo(sent.toString());
    }

    @Test
    void aPlainRequestIsRefused() throws Exception {
        try (var group = EventLoopGroup.of(1);
                Socket peer = Servers.connect(Servers.start(group, WebSocketEcho::serve))) {
            peer.getOutputStream().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(US_ASCII));

            assertThat(new String(peer.getInputStream().readAllBytes(), US_ASCII))
                    .startsWith("HTTP/1.1 400");
        }
    }
}
