package io.gyre.http.websocket;

import static io.gyre.http.websocket.Decoding.CLIENT;
import static io.gyre.http.websocket.Decoding.SERVER;
import static io.gyre.http.websocket.Wire.BINARY;
import static io.gyre.http.websocket.Wire.BINARY_START;
import static io.gyre.http.websocket.Wire.CLOSE;
import static io.gyre.http.websocket.Wire.END;
import static io.gyre.http.websocket.Wire.MIDDLE;
import static io.gyre.http.websocket.Wire.PING;
import static io.gyre.http.websocket.Wire.PONG;
import static io.gyre.http.websocket.Wire.TEXT;
import static io.gyre.http.websocket.Wire.TEXT_START;
import static io.gyre.http.websocket.Wire.hex;
import static io.gyre.http.websocket.Wire.join;
import static io.gyre.http.websocket.Wire.masked;
import static io.gyre.http.websocket.Wire.noise;
import static io.gyre.http.websocket.Wire.plain;
import static io.gyre.http.websocket.Wire.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.LimitExceededException;
import io.gyre.http.websocket.Decoding.Ping;
import io.gyre.http.websocket.Decoding.Pong;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;

class MessageDecoderTest {
    @Test
    void readsTheExamplesOfRfc6455() {
        Message hello = Message.text("Hello");

        assertThat(CLIENT.everyWay(hex("81 05 48656c6c6f")).clean()).containsExactly(hello);
        assertThat(SERVER.everyWay(hex("81 85 37fa213d 7f9f4d5158")).clean()).containsExactly(hello);
        assertThat(CLIENT.everyWay(hex("01 03 48656c 80 02 6c6f")).clean()).containsExactly(hello);
        assertThat(SERVER.everyWay(hex("8a 85 37fa213d 7f9f4d5158")).clean()).containsExactly(new Pong(hello.bytes()));
    }

    @Test
    void readsEachFormOfLength() {
        for (Decoding end : List.of(SERVER, CLIENT)) {
            for (int size : new int[] {0, 1, 125, 126, 127}) {
                assertThat(end.everyWay(Wire.frameFor(end.role(), BINARY, noise(size)))
                                .clean())
                        .containsExactly(Message.binary(noise(size)));
            }
            for (int size : new int[] {65_535, 65_536, 200_001}) {
                Bytes frame = Wire.frameFor(end.role(), BINARY, noise(size));
                var whole = end.read(frame);
                assertThat(whole.clean()).containsExactly(Message.binary(noise(size)));
                for (int cut = 1; cut < 20; cut++) {
                    end.assertSame(whole, frame, cut, frame.size() - cut);
                }
            }
        }
    }

    @Test
    void aKeyOfZeroIsAKey() {
        assertThat(SERVER.everyWay(hex("81 82 00000000 6869")).clean()).containsExactly(Message.text("hi"));
    }

    @Test
    void controlFramesMayComeBetweenFragmentsThatCutACharacter() {
        Bytes input = join(
                masked(TEXT_START, hex("61 f0 9f")),
                masked(PING, "are you there"),
                masked(MIDDLE, ""),
                masked(MIDDLE, hex("98")),
                masked(PONG, ""),
                masked(END, hex("80")),
                masked(BINARY_START, ""),
                masked(END, ""));

        assertThat(SERVER.everyWay(input).clean())
                .containsExactly(
                        new Ping(Bytes.of("are you there")),
                        new Pong(Bytes.EMPTY),
                        Message.text("a😀"),
                        Message.binary(Bytes.EMPTY));
    }

    @Test
    void nothingCountsAfterACloseFrame() {
        Bytes input = join(masked(TEXT_START, "a"), masked(CLOSE, status(4000, "é")), masked(END, "b"), hex("ffff"));

        assertThat(SERVER.everyWay(input).clean()).containsExactly(CloseStatus.of(4000, "é"));
        assertThat(SERVER.everyWay(masked(CLOSE, "")).clean()).containsExactly(CloseStatus.of(CloseStatus.NO_CODE));
    }

    @Test
    void refusesFramesThatBreakTheProtocol() {
        assertRefused(plain(TEXT, "a"), "a client's frame is not masked");
        assertRefused(masked(TEXT | 0x40, "a"), "reserved bit");
        assertRefused(masked(TEXT | 0x20, "a"), "reserved bit");
        assertRefused(masked(PING | 0x10, "a"), "reserved bit");
        for (int opcode : new int[] {3, 4, 5, 6, 7, 11, 12, 13, 14, 15}) {
            assertRefused(masked(0x80 | opcode, ""), "reserved opcode " + opcode);
        }
        assertRefused(masked(END, "a"), "no message to continue");
        assertRefused(join(masked(TEXT_START, "a"), masked(TEXT, "b")), "before the last had ended");
        assertRefused(masked(PING & 0x7f, "a"), "fragmented");
        assertRefused(masked(PING, noise(126)), "over 125 bytes");
        assertRefused(hex("82 fe 007d 00000000"), "shortest form");
        assertRefused(hex("82 ff 000000000000ffff 00000000"), "shortest form");
        assertRefused(hex("82 ff 8000000000000000 00000000"), "top bit");
        assertRefused(masked(CLOSE, hex("03")), "half a code");
        for (int code : new int[] {0, 999, 1004, 1005, 1006, 1015, 2999, 5000, 65_535}) {
            assertRefused(masked(CLOSE, status(code, "")), "forbidden code " + code);
        }
        assertThat(CLIENT.everyWay(masked(TEXT, "a")).error()).hasMessage("a server's frame is masked");
    }

    private static void assertRefused(Bytes bad, String why) {
        var outcome = SERVER.everyWay(join(masked(TEXT, "before"), bad, masked(TEXT, "after")));

        assertThat(outcome.events()).containsExactly(Message.text("before"));
        assertThat(outcome.error()).isInstanceOf(ProtocolException.class).hasMessageContaining(why);
    }

    @Test
    void refusesTextAtItsFirstBadByteThoughTheFrameHasNotEnded() {
        for (String bad : List.of("80", "c0", "e0 9f", "ed a0", "f0 8f", "f4 90", "f5", "c3 41")) {
            Bytes frame = masked(TEXT, join(Bytes.of("good"), hex(bad), Bytes.of("more")));

            assertThat(SERVER.everyWay(frame).error()).as(bad).isInstanceOf(MalformedTextException.class);
            assertThat(SERVER.everyWay(frame.slice(0, frame.size() - 4)).error())
                    .hasMessage("a text message is not valid UTF-8");
        }
    }

    @Test
    void refusesTextOrAReasonThatEndsInsideACharacter() {
        assertThat(SERVER.everyWay(masked(TEXT, hex("e2 82"))).error())
                .hasMessage("a text message ends inside a UTF-8 character");
        assertThat(SERVER.everyWay(masked(CLOSE, hex("03e8 e2 82"))).error())
                .hasMessage("a close reason ends inside a UTF-8 character");
    }

    @Test
    void refusesAMessageOverTheLimitAtTheHeaderThatAnnouncesIt() {
        Decoding limited = SERVER.limitedTo(10);
        Bytes start = masked(BINARY_START, noise(6));

        assertThat(limited.everyWay(join(masked(BINARY, noise(10)), start, masked(END, noise(4))))
                        .clean())
                .hasSize(2);
        for (Bytes input : List.of(
                masked(BINARY, noise(11)),
                hex("82 8b 00000000"),
                join(start, hex("80 85 00000000")),
                join(start, hex("80 ff 7fffffffffffffff 00000000")))) {
            assertThat(limited.everyWay(input).error())
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("maxMessageBytes = 10");
        }
    }

    @Test
    void refusesAMessageOfEndlessEmptyFragments() {
        var limited = new Decoding(Role.SERVER, null, WebSocketSettings.DEFAULT.withMaxEmptyFragments(2));
        Bytes two = join(masked(TEXT_START, ""), masked(MIDDLE, ""));

        assertThat(limited.everyWay(join(two, masked(END, ""), two, masked(END, "")))
                        .clean())
                .hasSize(2);
        assertThat(limited.everyWay(join(two, masked(MIDDLE, ""))).error())
                .hasMessageContaining("maxEmptyFragments = 2");
    }
}
