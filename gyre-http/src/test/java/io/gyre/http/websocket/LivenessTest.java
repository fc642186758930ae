package io.gyre.http.websocket;

import static io.gyre.http.websocket.Endpoint.sent;
import static io.gyre.http.websocket.Endpoint.server;
import static io.gyre.http.websocket.Wire.END;
import static io.gyre.http.websocket.Wire.MIDDLE;
import static io.gyre.http.websocket.Wire.PING;
import static io.gyre.http.websocket.Wire.PONG;
import static io.gyre.http.websocket.Wire.TEXT;
import static io.gyre.http.websocket.Wire.TEXT_START;
import static io.gyre.http.websocket.Wire.join;
import static io.gyre.http.websocket.Wire.masked;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.http.websocket.Decoding.Ping;
import io.gyre.http.websocket.Decoding.Pong;
import io.gyre.http.websocket.Endpoint.Echo;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pings, the heartbeat, and the time that a message may take. */
class LivenessTest {
    private static final Ping HEARTBEAT = new Ping(Bytes.EMPTY);

    @Test
    void aSilentPeerIsPingedAndThenDropped() {
        try (var server = server(new Echo())) {
            server.advance(ofSeconds(29));
            assertThat(sent(server)).isEmpty();
            server.advance(ofSeconds(30));
            assertThat(sent(server)).containsExactly(HEARTBEAT);
            assertThat(server.isClosed()).isFalse();
            server.advance(ofSeconds(2));

            assertThat(server.closeCause()).hasMessageContaining("did not answer a ping within heartbeat = PT30S");
        }
    }

    @Test
    void aPeerThatTalksIsNeverPinged() {
        try (var server = server((_, _) -> {})) {
            for (int i = 0; i < 20; i++) {
                server.feed(masked(TEXT, "a"));
                server.advance(ofSeconds(29));
            }
            assertThat(sent(server)).isEmpty();
            assertThat(server.isClosed()).isFalse();
        }
    }

    @Test
    void aPeerIsNotBlamedWhileThisEndDoesNotRead() {
        try (var server = server(new Echo())) {
            server.channel().pause();
            server.advance(ofMinutes(10));

            assertThat(server.isClosed()).isFalse();
            assertThat(sent(server)).containsOnly(HEARTBEAT);
        }
    }

    @Test
    void aPeerThatTakesNoOutputIsDroppedThoughBackPressureHasStoppedTheReading() {
        try (var server = server(new Echo())) {
            server.setStalled(true);
            server.channel().write(Message.binary(Wire.noise(2 << 20)));
            server.advance(ofSeconds(61));

            assertThat(server.closeCause()).hasMessageContaining("took no output");
        }
    }

    @Test
    void zeroTurnsTheHeartbeatOff() {
        try (var server = server(WebSocketSettings.DEFAULT.withHeartbeat(Duration.ZERO), new Echo())) {
            server.advance(Duration.ofDays(1));

            assertThat(sent(server)).isEmpty();
            assertThat(server.isClosed()).isFalse();
        }
    }

    @Test
    void aPongAnswersItsOwnPingAndThoseBeforeIt() {
        try (var server = server(new Echo())) {
            WebSocket socket = WebSocket.of(server.channel());
            var first = socket.ping();
            var second = socket.ping();
            var third = socket.ping();
            server.advance(ofSeconds(1));
            List<Object> pings = sent(server);
            server.feed(masked(PONG, Wire.hex("7fffffffffffffff")));
            assertThat(first.isDone()).isFalse();

            server.feed(masked(PONG, ((Ping) pings.get(1)).payload()));
            assertThat(first.isSuccess()).isTrue();
            assertThat(second.resultNow()).isBetween(Duration.ofMillis(990), ofSeconds(1));
            assertThat(third.isDone()).isFalse();

            server.reset();
            var late = socket.ping();
            server.advance(ofSeconds(1));
            assertThat(third.cause()).isInstanceOf(SocketException.class);
            assertThat(late.cause()).isInstanceOf(SocketException.class);
        }
    }

    @Test
    void aPeerThatPingsAndDoesNotReadCannotGrowTheQueue() {
        try (var server = server(new Echo())) {
            server.channel().setBackPressure(false);
            server.setStalled(true);
            Bytes ping = masked(PING, Wire.noise(125));
            Buffer flood = new Buffer();
            for (int i = 0; i < 20_000; i++) {
                flood.write(ping);
            }
            server.feed(flood.write(masked(PING, "last")).readBytes());
            assertThat(server.channel().queuedBytes())
                    .isLessThan(server.channel().limits().highWaterMark() + 200);

            server.setStalled(false);
            assertThat(sent(server)).last().isEqualTo(new Pong(Bytes.of("last")));
        }
    }

    @Test
    void aMessageThatTricklesInForEverIsRefused() {
        try (var server = server(new Echo())) {
            server.feed(masked(TEXT_START, "a"));
            for (int seconds = 0; seconds < 310; seconds += 10) {
                assertThat(seconds < 300 && server.isClosed()).isFalse();
                server.feed(masked(MIDDLE, "a"));
                server.advance(ofSeconds(10));
            }
            assertThat(sent(server))
                    .containsExactly(CloseStatus.of(1008, "a message did not arrive within messageTimeout = PT5M"));
        }
    }

    @Test
    void eachMessageHasItsOwnTimeAndAPauseDoesNotCount() {
        try (var server = server((_, _) -> {})) {
            server.feed(masked(TEXT_START, "a"));
            for (int i = 0; i < 100; i++) {
                server.advance(ofSeconds(20));
                server.feed(join(masked(END, "b"), masked(TEXT_START, "a")));
            }
            server.channel().pause();
            server.advance(ofMinutes(20));

            assertThat(server.isClosed()).isFalse();
        }
    }
}
