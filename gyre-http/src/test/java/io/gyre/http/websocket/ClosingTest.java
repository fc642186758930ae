package io.gyre.http.websocket;

import static io.gyre.http.websocket.Endpoint.sent;
import static io.gyre.http.websocket.Endpoint.server;
import static io.gyre.http.websocket.Wire.BINARY;
import static io.gyre.http.websocket.Wire.CLOSE;
import static io.gyre.http.websocket.Wire.END;
import static io.gyre.http.websocket.Wire.PING;
import static io.gyre.http.websocket.Wire.TEXT;
import static io.gyre.http.websocket.Wire.TEXT_START;
import static io.gyre.http.websocket.Wire.hex;
import static io.gyre.http.websocket.Wire.join;
import static io.gyre.http.websocket.Wire.masked;
import static io.gyre.http.websocket.Wire.noise;
import static io.gyre.http.websocket.Wire.plain;
import static io.gyre.http.websocket.Wire.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.http.websocket.Decoding.Pong;
import io.gyre.http.websocket.Endpoint.Echo;
import io.gyre.sim.Harness;
import java.io.EOFException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClosingTest {
    private static final CloseStatus NORMAL = CloseStatus.of(CloseStatus.NORMAL);
    private static final Bytes PEERS_CLOSE = masked(CLOSE, status(4001, "bye"));

    private static void assertClosedInOrder(Harness<Message> harness) {
        assertThat(harness.isOutputEnded()).isTrue();
        assertThat(harness.isClosed()).isTrue();
        assertThat(harness.closeCause()).isNull();
        assertThat(WebSocket.of(harness.channel()).peerStatus()).isEqualTo(CloseStatus.of(4001, "bye"));
    }

    @Test
    void thePeersCloseIsAnsweredWithItsCodeBehindTheReplies() {
        Bytes input = join(masked(TEXT_START, "a"), masked(PING, "p"), masked(END, "b"), PEERS_CLOSE, hex("ff"));
        for (int cut = 0; cut < input.size() - 1; cut++) {
            try (var server = server(new Echo())) {
                Endpoint.feed(server, input, cut);

                assertThat(sent(server))
                        .containsExactly(new Pong(Bytes.of("p")), Message.text("ab"), CloseStatus.of(4001));
                assertClosedInOrder(server);
            }
        }
    }

    @Test
    void aCloseInACallbackDeliversNoMoreAndStillFindsThePeersCloseFrame() {
        Bytes input = join(masked(TEXT, "first"), masked(TEXT_START, "a"), masked(END, "b"), PEERS_CLOSE);
        for (int cut = 0; cut < input.size(); cut++) {
            List<Message> received = new ArrayList<>();
            try (var server = server((channel, message) -> {
                received.add(message);
                var _ = WebSocket.of(channel).close(CloseStatus.of(4000, "enough"));
            })) {
                Endpoint.feed(server, input, cut);

                assertThat(received).containsExactly(Message.text("first"));
                assertThat(server.output()).isEqualTo(plain(CLOSE, status(4000, "enough")));
                assertClosedInOrder(server);
            }
        }
    }

    @Test
    void aCloseMayComeAtAnyByteOfThePeersInputWhetherOrNotTheChannelIsPaused() {
        Bytes input =
                join(masked(TEXT, "1"), masked(TEXT, "2"), masked(TEXT_START, "ab"), masked(END, "c"), PEERS_CLOSE);
        for (int cut = 0; cut < input.size(); cut++) {
            for (boolean pauses : new boolean[] {false, true}) {
                try (var server = server((channel, _) -> {
                    if (pauses) {
                        channel.pause();
                    }
                })) {
                    server.feed(input.slice(0, cut));
                    var _ = server.channel().close();
                    assertThat(sent(server)).containsExactly(NORMAL);
                    assertThat(server.isOutputEnded()).isFalse();

                    server.feed(input.slice(cut, input.size() - cut));
                    assertClosedInOrder(server);
                }
            }
        }
    }

    @Test
    void aCloseSkipsMoreInputThanAnyLimitWouldLetItKeep() {
        try (var server = server(new Echo())) {
            var _ = server.channel().close();
            server.feed(join(masked(BINARY, noise(17 << 20)), PEERS_CLOSE));

            assertClosedInOrder(server);
        }
    }

    @Test
    void aPeerThatNeverAnswersACloseIsDroppedThoughItKeepsTalking() {
        try (var server = server(new Echo())) {
            var _ = server.channel().close();
            for (int second = 0; second < 35; second++) {
                server.feed(masked(PING, ""));
                server.advance(Duration.ofSeconds(1));
            }

            assertThat(server.closeCause()).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void afterShutdownOutputMessagesStillArrive() {
        List<Message> received = new ArrayList<>();
        try (var server = server((_, message) -> received.add(message))) {
            var ended = server.channel().shutdownOutput();
            server.feed(join(masked(TEXT, "late"), masked(PING, "")));
            assertThat(server.output()).isEqualTo(plain(CLOSE, status(1000, "")));
            server.feed(PEERS_CLOSE);

            assertThat(received).containsExactly(Message.text("late"));
            assertClosedInOrder(server);
            assertThat(ended.isSuccess()).isTrue();
        }
    }

    @Test
    void aHandlerMayFinishItsRepliesAfterThePeersClose() {
        for (boolean byClose : new boolean[] {false, true}) {
            try (var server = server(new Echo() {
                @Override
                public void onEndOfInput(Channel<Message> channel) {}
            })) {
                server.feed(PEERS_CLOSE);
                server.channel().write(Message.text("last"));
                var _ = byClose ? server.channel().close() : server.channel().shutdownOutput();

                assertThat(sent(server)).containsExactly(Message.text("last"), CloseStatus.of(4001));
                assertClosedInOrder(server);
            }
        }
    }

    @Test
    void thePeersCloseAndItsEndWaitBehindPausedMessages() {
        List<Message> received = new ArrayList<>();
        try (var server = server((channel, message) -> {
            received.add(message);
            channel.pause();
        })) {
            server.feed(join(masked(TEXT, "1"), masked(TEXT, "2"), PEERS_CLOSE));
            server.endInput();
            server.channel().resume();
            assertThat(server.isClosed()).isFalse();
            server.channel().resume();

            assertThat(received).hasSize(2);
            assertClosedInOrder(server);
        }
    }

    @Test
    void anEndWithNoCloseFrameIsAFailure() {
        try (var server = server(new Echo())) {
            server.feed(join(masked(TEXT, "whole"), masked(TEXT_START, "half")));
            server.endInput();

            assertThat(sent(server)).containsExactly(Message.text("whole"));
            assertThat(server.closeCause()).isInstanceOf(EOFException.class);
            assertThat(WebSocket.of(server.channel()).peerStatus()).isNull();
        }
    }

    @Test
    void badInputIsAnsweredWithItsCodeAndItsCause() {
        assertRefused(plain(TEXT, "a"), 1002, "a client's frame is not masked");
        assertRefused(masked(TEXT, hex("ff")), 1007, "a text message is not valid UTF-8");
        assertRefused(masked(BINARY, noise(11)), 1009, "a message reached 11, over the limit maxMessageBytes = 10");
    }

    private static void assertRefused(Bytes bad, int code, String reason) {
        try (var server = server(new Echo())) {
            WebSocket.of(server.channel()).setMaxMessageBytes(10);
            server.feed(join(masked(TEXT, "good"), bad, masked(TEXT, "unread")));

            assertThat(sent(server)).containsExactly(Message.text("good"), CloseStatus.of(code, reason));
            assertThat(server.closeCause()).hasMessage(reason);
        }
    }

    @Test
    void aHandlersFailureRevealsNothing() {
        try (var server = server(new Echo() {
            @Override
            public void onMessage(Channel<Message> channel, Message message) {
                throw new IllegalStateException("secret");
            }
        })) {
            server.feed(masked(TEXT, "a"));

            assertThat(sent(server)).containsExactly(CloseStatus.of(CloseStatus.INTERNAL_ERROR));
            assertThat(server.closeCause()).hasMessage("secret");
        }
    }

    @Test
    void aClientLetsTheServerEndTheConnectionButDoesNotWaitLong() {
        for (boolean serverEnds : new boolean[] {false, true}) {
            try (var client = Endpoint.open(Role.CLIENT, WebSocketSettings.DEFAULT, new Echo())) {
                client.channel().setLimits(client.channel().limits().withCloseLinger(Duration.ofSeconds(2)));
                client.feed(plain(CLOSE, status(4001, "bye")));
                assertThat(Decoding.SERVER.read(client.output()).clean()).containsExactly(CloseStatus.of(4001));
                assertThat(client.isOutputEnded()).isFalse();

                if (serverEnds) {
                    client.endInput();
                } else {
                    client.advance(Duration.ofSeconds(5));
                }
                assertClosedInOrder(client);
            }
        }
    }

    @Test
    void aStatusThatCannotBeSentIsRefusedAndAPeersIsSafeToLog() throws Exception {
        for (String reason : List.of("a\rb", "a\nb", "a\0b", "é".repeat(62))) {
            assertThatIllegalArgumentException().isThrownBy(() -> CloseStatus.of(1000, reason));
        }
        for (int code : new int[] {999, 1004, 1006, 1015, 5000}) {
            assertThatIllegalArgumentException().isThrownBy(() -> CloseStatus.of(code));
        }
        assertThat(CloseStatus.fromPayload(status(1000, "a\nb😀"))).hasToString("1000 a\\u000ab😀");
    }
}
