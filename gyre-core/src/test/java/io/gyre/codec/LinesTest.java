package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.randomText;
import static io.gyre.codec.Wires.raw;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinesTest {
    private final Codec<String, String> lines = Codecs.lines();

    @Test
    void readsLfCrlfAndAnUnendedLastLine() {
        assertThat(decodeAnySplit(lines, Bytes.of("a\nb\r\n\n\r\nc\rd\né€😀\r\r\nlast"))
                        .clean())
                .containsExactly("a", "b", "", "", "c\rd", "é€😀\r", "last");
    }

    @Test
    void theEndOfInputAddsNoLineAndTakesNoCr() {
        assertThat(decodeAnySplit(lines, raw("")).clean()).isEmpty();
        assertThat(decodeAnySplit(lines, raw("a\n")).clean()).containsExactly("a");
        assertThat(decodeAnySplit(lines, raw("a\r")).clean()).containsExactly("a\r");
    }

    @Test
    void writesLfUnlessThatWouldCostTheLineItsCr() throws Exception {
        assertThat(encode(lines, List.of("a", "", "b\r"))).isEqualTo(raw("a\n\nb\r\r\n"));
        assertThat(encode(Codecs.crlfLines(UTF_8), List.of("a", "", "b\r"))).isEqualTo(raw("a\r\n\r\nb\r\r\n"));
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-8, aé€😀\ufffd\ufeff",
        "ISO-8859-1, aéÿ\u0085",
        "Shift_JIS, a表ソ",
        "GB18030, a中😀",
        "ISO-2022-JP, a表"
    })
    void anyLinesArriveAsThemselves(String charset, String letters) throws Exception {
        Random random = new Random(1);
        for (int round = 0; round < 40; round++) {
            var codec = round % 2 == 0
                    ? Codecs.lines(Charset.forName(charset))
                    : Codecs.crlfLines(Charset.forName(charset));
            List<String> sent = Stream.generate(() -> randomText(random, random.nextInt(7), letters + "\r\0 "))
                    .limit(5)
                    .toList();
            assertThat(decodeAnySplit(codec, encode(codec, sent)).clean()).isEqualTo(sent);
        }
    }

    @Test
    void theLimitLeavesOutTheEnding() {
        assertThat(decodeAnySplit(lines, cap(4), raw("1234\n1234\r\n1234")).clean())
                .containsExactly("1234", "1234", "1234");
    }

    @ParameterizedTest
    @ValueSource(strings = {"12345\n", "12345\r\n", "1234\r\r\n", "1234\r", "12345"})
    void aLongerLineIsRefused(String line) {
        var outcome = decodeAnySplit(lines, cap(4), raw("ok\n" + line));
        assertThat(outcome.messages()).containsExactly("ok");
        assertThat(outcome.error())
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("maxFrameBytes = 4");
    }

    @Test
    void aLineWithNoEndIsRefusedAtTheFirstByteTooMany() {
        assertThat(decodeAnySplit(lines, cap(4), raw("x".repeat(100))).fed()).isEqualTo(5);
    }

    @Test
    void bytesAlreadySearchedAreNotSearchedAgain() throws Exception {
        Decoder<String> decoder = lines.newDecoder();
        assertThat(decoder.decode(new Buffer().write(raw("abc")), Limits.DEFAULT))
                .isNull();
        // A second search from the start would find the LF that now stands where "abc" was.
        assertThat(decoder.decode(new Buffer().write(raw("a\ncd\n")), Limits.DEFAULT))
                .isEqualTo("a\ncd");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\u00ff\n", "\u00c3\n", "\u00c3", "\u00ed\u00a0\u0080\n", "\u00c0\u008a\n"})
    void invalidBytesAreAnError(String line) {
        var outcome = decodeAnySplit(lines, raw("ok\n" + line));
        assertThat(outcome.messages()).containsExactly("ok");
        assertThat(outcome.error()).isInstanceOf(MalformedTextException.class).hasMessageContaining("UTF-8");
    }

    @Test
    void aLineThatWouldNotArriveAsItselfIsRefused() {
        assertThatThrownBy(() -> encode(lines, List.of("a\nb"))).hasMessageContaining("contains LF at index 1");
        assertThatThrownBy(() -> encode(lines, List.of("\ud83d"))).isInstanceOf(MalformedTextException.class);
        assertThatThrownBy(() -> encode(Codecs.lines(US_ASCII), List.of("é")))
                .isInstanceOf(MalformedTextException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-32BE", "IBM037", "x-JISAutoDetect"})
    void aCharsetWithAnotherLfIsRefused(String charset) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Codecs.lines(Charset.forName(charset)))
                .withMessageContaining(charset);
    }
}
