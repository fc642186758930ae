package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decode;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.everySplit;
import static io.gyre.codec.Wires.hex;
import static io.gyre.codec.Wires.randomText;
import static io.gyre.codec.Wires.raw;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Limits;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainStreamTest {
    @ParameterizedTest
    @CsvSource({
        "UTF-8, aé€😀\ufffd",
        "UTF-16BE, aé😀",
        "UTF-16LE, aé😀",
        "UTF-32BE, a😀",
        "Shift_JIS, a表ソ",
        "ISO-2022-JP, a表",
        "x-ISCII91, aकइ"
    })
    void aSplitCharacterArrivesWhole(String charset, String letters) throws Exception {
        var codec = Codecs.text(Charset.forName(charset));
        Random random = new Random(4);
        for (int round = 0; round < 20; round++) {
            List<String> sent = List.of(randomText(random, 6, letters + "\n"), "", randomText(random, 6, letters));
            for (var outcome : everySplit(codec, Limits.DEFAULT, encode(codec, sent))) {
                assertThat(String.join("", outcome.clean())).isEqualTo(String.join("", sent));
                assertThat(outcome.messages())
                        .allMatch(
                                piece -> !piece.isEmpty() && UTF_8.newEncoder().canEncode(piece));
            }
        }
    }

    @Test
    void aLongReadLosesNothingBetweenPieces() {
        String text = "€😀".repeat(10_000);
        assertThat(String.join(
                        "",
                        decode(Codecs.text(UTF_8), Limits.DEFAULT, Bytes.of(text))
                                .clean()))
                .isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({"61c3a9 ff 62, offset 3 are not valid UTF-8", "61c3a9 e282, ended 2 bytes into a character of UTF-8"})
    void theTextBeforeAFaultIsDelivered(String wire, String why) {
        for (var outcome : everySplit(Codecs.text(UTF_8), Limits.DEFAULT, hex(wire))) {
            assertThat(String.join("", outcome.messages())).isEqualTo("aé");
            assertThat(outcome.error()).hasMessageContaining(why);
        }
    }

    @Test
    void aCharsetThatMarksEveryWriteIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Codecs.text(UTF_16))
                .withMessageContaining("UTF-16BE");
    }

    @Test
    void bytesArriveAsTheyComeInPiecesWithinTheLimit() throws Exception {
        assertThat(decode(Codecs.bytes(), cap(3), raw("abcdef"), 1).clean())
                .containsExactly(raw("a"), raw("bcd"), raw("ef"));
        assertThat(encode(Codecs.bytes(), List.of(raw("a"), raw(""), raw("bc"))))
                .isEqualTo(raw("abc"));
    }

    @Test
    void framesCanBeText() throws Exception {
        try (var server = new Loopback(pipeline -> pipeline.add(Codecs.lengthPrefixed(1))
                .add(Codecs.framesAsText(UTF_8))
                .handle((channel, text) -> channel.write(text.length() + text)))) {
            assertThat(server.exchange(Bytes.of("\3é\n\0"))).isEqualTo(Bytes.of("\0042é\n\0010"));
        }
    }
}
