package io.gyre.examples.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.examples.common.Servers;
import io.gyre.http.HttpServer;
import io.gyre.loop.EventLoopGroup;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebChatTest {
    @Test
    void twoBrowserWindowsChat(@TempDir Path profile) throws Exception {
        try (var group = EventLoopGroup.of(2);
                var browser = new Chromium(profile)) {
            String url = "http://" + Servers.HOST + ":" + Servers.start(group, HttpServer.of(new WebChat())::serve);
            var ann = browser.open(url);
            ann.enter("ann");
            assertThat(log(ann, 1)).containsExactly("* ann has joined");
            assertThat(ann.evaluate("socket.protocol + ` ` + socket.extensions"))
                    .startsWith("chat permessage-deflate");

            var bob = browser.open(url);
            bob.enter("no good");
            assertThat(log(bob, 1)).containsExactly("* disconnected: a name is 1 to 32 letters, digits, - or _");
            bob.evaluate("input.select()");
            bob.enter("bob");
            assertThat(log(bob, 2)).endsWith("* bob has joined");

            // It is long enough to be compressed both ways, and must stay text.
            String said = "<b>héllo</b> 😀 ".repeat(40);
            bob.enter(said);
            assertThat(log(ann, 3)).endsWith("* bob has joined", "bob: " + said);

            bob.evaluate("socket.send(new Uint8Array(1))");
            assertThat(log(bob, 4)).endsWith("* disconnected: this room takes only text");
            assertThat(log(ann, 4)).endsWith("* bob has left");

            var _ = group.shutdownGracefully();
            assertThat(log(ann, 5)).endsWith("* disconnected: the room has closed");
        }
    }

    private static List<String> log(Chromium.Tab tab, int lines) throws Exception {
        tab.await("log.children.length >= " + lines);
        return List.of(tab.evaluate("[...log.children].map(line => line.textContent).join(`|`)")
                .split("\\|"));
    }
}
