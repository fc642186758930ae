package io.gyre.http.websocket;

import static io.gyre.http.websocket.Wire.BINARY;
import static io.gyre.http.websocket.Wire.COMPRESSED;
import static io.gyre.http.websocket.Wire.END;
import static io.gyre.http.websocket.Wire.PING;
import static io.gyre.http.websocket.Wire.TEXT;
import static io.gyre.http.websocket.Wire.TEXT_START;
import static io.gyre.http.websocket.Wire.deflate;
import static io.gyre.http.websocket.Wire.hex;
import static io.gyre.http.websocket.Wire.join;
import static io.gyre.http.websocket.Wire.noise;
import static io.gyre.http.websocket.Wire.plain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.LimitExceededException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Decoding.OnLoop.class)
class CompressionTest {
    private static final Decoding CLIENT = Decoding.CLIENT.compressed(true);
    private static final Message HELLO = Message.text("Hello");

    @Test
    void readsTheExamplesOfRfc7692() {
        for (String frames : List.of(
                "c1 07 f248cdc9c90700",
                "41 03 f248cd 80 04 c9c90700",
                "c1 0b 000500faff48656c6c6f00",
                "c1 08 f348cdc9c9070000",
                "c1 0d f24805000000ffffcac9c90700")) {
            // The second message refers back to the first.
            assertThat(CLIENT.everyWay(hex(frames + "c1 05 f200110000")).clean())
                    .as(frames)
                    .containsExactly(HELLO, HELLO);
        }
        assertThat(CLIENT.everyWay(hex("c1 01 00")).clean()).containsExactly(Message.text(""));
    }

    @Test
    void aMessageThatIsNotCompressedStaysOutOfTheWindow() {
        assertThat(CLIENT.everyWay(hex("c1 07 f248cdc9c90700 81 01 78 c1 05 f200110000"))
                        .clean())
                .containsExactly(HELLO, Message.text("x"), HELLO);
    }

    @Test
    void theWindowSpansSeveralMessages() {
        List<Object> sent = new ArrayList<>();
        Buffer input = new Buffer();
        try (var deflater = new Deflater(Deflater.BEST_COMPRESSION, true)) {
            for (int size : new int[] {40_000, 10_000, 20_000, 10_000, 20_000, 1, 10_000}) {
                sent.add(Message.binary(noise(size)));
                input.write(plain(BINARY | COMPRESSED, deflate(noise(size), deflater)));
            }
        }
        assertThat(input.size()).isLessThan(75_000);
        assertThat(CLIENT.read(input.readBytes()).clean()).isEqualTo(sent);
    }

    @Test
    void oneConnectionCannotReferToWhatAnotherSent() {
        assertThat(CLIENT.read(hex("c1 07 f248cdc9c90700")).clean()).containsExactly(HELLO);

        assertThat(CLIENT.everyWay(hex("c1 05 f200110000")).error()).hasMessageContaining("corrupt");
    }

    @Test
    void refusesBadCompressedInput() {
        assertRefused(hex("c1 01 07"), "corrupt");
        assertRefused(hex("c1 04 f248cdc9"), "a compressed message");
        assertRefused(hex("c1 07 006400 9bff 4865"), "ends inside a block");
        assertRefused(plain(BINARY | COMPRESSED, hex("0300".repeat(65))), "over 64 final blocks");
        assertRefused(plain(PING | COMPRESSED, ""), "reserved bit");
        assertRefused(join(plain(TEXT_START | COMPRESSED, ""), plain(END | COMPRESSED, "")), "reserved bit");
        assertThat(CLIENT.everyWay(plain(TEXT | COMPRESSED, deflate(hex("61 ff"))))
                        .error())
                .isInstanceOf(MalformedTextException.class);
    }

    private static void assertRefused(Bytes input, String why) {
        assertThat(CLIENT.everyWay(input).error())
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining(why);
    }

    @Test
    void theLimitIsOnTheInflatedSize() {
        Decoding limited = CLIENT.limitedTo(200);
        Bytes bomb = deflate(Bytes.copyOf(new byte[100_000]));

        assertThat(limited.everyWay(plain(BINARY | COMPRESSED, deflate(noise(200))))
                        .clean())
                .containsExactly(Message.binary(noise(200)));
        assertThat(limited.everyWay(plain(BINARY | COMPRESSED, bomb)).error())
                .isInstanceOf(LimitExceededException.class)
                .hasMessage("an inflated message reached 201, over the limit maxMessageBytes = 200");
    }

    @Test
    void compressesOnlyWhatGetsShorter() {
        var encoder = new MessageEncoder(Role.SERVER, 15);
        Message repetitive = Message.text("again ".repeat(100));

        assertThat(encode(encoder, HELLO)).isEqualTo(plain(TEXT, "Hello"));
        assertThat(encode(encoder, Message.binary(noise(1000)))).isEqualTo(plain(BINARY, noise(1000)));
        assertThat(encode(encoder, repetitive).size()).isLessThan(50);
        assertThat(CLIENT.everyWay(encode(encoder, repetitive)).clean()).containsExactly(repetitive);
        assertThat(repetitive.compressed()).isSameAs(repetitive.compressed());
    }

    @Test
    void neverRefersFurtherBackThanThePeersWindow() {
        Message twice = Message.binary(join(noise(600), noise(600), Bytes.copyOf(new byte[600])));
        for (int bits = 8; bits <= 15; bits++) {
            Bytes frame = encode(new MessageEncoder(Role.CLIENT, bits), twice);

            assertThat(Decoding.SERVER.compressed(false).read(frame).clean()).containsExactly(twice);
            if (1 << bits < 600) {
                assertThat(frame.size()).isBetween(1200, 1799);
            }
        }
    }

    private static Bytes encode(MessageEncoder encoder, Message message) {
        Buffer out = new Buffer();
        encoder.encode(message, out);
        return out.readBytes();
    }

    @Test
    void aServerTakesTheFirstOfferThatItUnderstands() {
        String answer = "permessage-deflate; server_no_context_takeover; client_no_context_takeover";

        assertThat(DeflateTerms.accept(List.of("permessage-deflate; client_max_window_bits")))
                .isEqualTo(new DeflateTerms.Acceptance(new DeflateTerms(15, false), answer));
        assertThat(DeflateTerms.accept(List.of("x-other", "permessage-deflate;server_max_window_bits = \"10\"")))
                .isEqualTo(new DeflateTerms.Acceptance(
                        new DeflateTerms(10, false), answer + "; server_max_window_bits=10"));
        for (String bad : List.of(
                "unknown",
                "server_max_window_bits",
                "server_max_window_bits=7",
                "server_max_window_bits=010",
                "client_max_window_bits=16",
                "server_no_context_takeover=10",
                "client_no_context_takeover; client_no_context_takeover")) {
            assertThat(DeflateTerms.accept(List.of("permessage-deflate; " + bad)))
                    .as(bad)
                    .isNull();
        }
    }

    @Test
    void aClientReadsTheServersAnswer() throws Exception {
        assertThat(DeflateTerms.fromAnswer("permessage-deflate")).isEqualTo(new DeflateTerms(15, true));
        assertThat(DeflateTerms.fromAnswer("permessage-deflate; client_max_window_bits=9; server_no_context_takeover"))
                .isEqualTo(new DeflateTerms(9, false));
        for (String bad : List.of("x-other", "permessage-deflate; client_max_window_bits", "permessage-deflate; x")) {
            assertThatThrownBy(() -> DeflateTerms.fromAnswer(bad)).isInstanceOf(ProtocolException.class);
        }
    }
}
