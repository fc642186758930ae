package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.randomText;
import static io.gyre.codec.Wires.raw;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DelimitedFramesTest {
    private static Codec<Bytes, Bytes> delimited(String... delimiters) {
        return Codecs.delimited(
                raw(delimiters[0]),
                Stream.of(delimiters).skip(1).map(Wires::raw).toArray(Bytes[]::new));
    }

    @Test
    void aCutInsideCrlfMakesNoEmptyFrame() {
        assertThat(decodeAnySplit(delimited("\r", "\n", "\r\n"), raw("a\r\nb\rc\n\nd\r"))
                        .clean())
                .containsExactly(raw("a"), raw("b"), raw("c"), raw(""), raw("d"));
    }

    @Test
    void aFrameIsDeliveredWithoutWaitingOnceItsDelimiterIsCertain() throws Exception {
        Buffer in = new Buffer().write(raw("a\r\n"));
        assertThat(delimited("\r", "\r\n").newDecoder().decode(in, Limits.DEFAULT))
                .isEqualTo(raw("a"));
        assertThat(in.size()).isZero();
    }

    @Test
    void anyInputIsCutAtTheFirstAndLongestDelimiter() {
        Random random = new Random(2);
        for (int round = 0; round < 400; round++) {
            String[] delimiters = randomDelimiters(random);
            String wire = randomText(random, 20, "abc\u00ff");
            List<Bytes> expected = new ArrayList<>();
            int start = 0;
            for (int at = 0; at < wire.length(); ) {
                String rest = wire.substring(at);
                int longest = Stream.of(delimiters)
                        .filter(rest::startsWith)
                        .mapToInt(String::length)
                        .max()
                        .orElse(0);
                if (longest > 0) {
                    expected.add(raw(wire.substring(start, at)));
                    start = at + longest;
                }
                at += Math.max(longest, 1);
            }
            var outcome = decodeAnySplit(delimited(delimiters), raw(wire));
            assertThat(outcome.messages())
                    .as("%s by %s", wire, List.of(delimiters))
                    .isEqualTo(expected);
            assertThat(outcome.errorType()).isEqualTo(start == wire.length() ? null : EOFException.class);
        }
    }

    @Test
    void whateverTheEncoderAcceptsArrivesAsItself() throws Exception {
        Random random = new Random(3);
        int accepted = 0;
        for (int round = 0; round < 400; round++) {
            var codec = delimited(randomDelimiters(random));
            List<Bytes> sent = new ArrayList<>();
            for (int i = 0; i < 8; i++) {
                Bytes frame = raw(randomText(random, random.nextInt(4), "abc\u00ff"));
                try {
                    encode(codec, List.of(frame));
                    sent.add(frame);
                } catch (IllegalArgumentException e) {
                    assertThat(e).hasMessageContaining("delimiter");
                }
            }
            accepted += sent.size();
            assertThat(decodeAnySplit(codec, encode(codec, sent)).clean()).isEqualTo(sent);
        }
        assertThat(accepted).isBetween(1000, 3000);
    }

    private static String[] randomDelimiters(Random random) {
        return Stream.generate(() -> randomText(random, random.nextInt(1, 4), "ab\u00ff"))
                .limit(random.nextInt(1, 4))
                .toArray(String[]::new);
    }

    @Test
    void writesTheFirstDelimiterThatStartsNoOther() throws Exception {
        assertThat(encode(delimited("\r", "\n", "\r\n"), List.of(raw("a")))).isEqualTo(raw("a\n"));
        assertThat(encode(delimited("\r\n", "\n"), List.of(raw("a\r")))).isEqualTo(raw("a\r\r\n"));
    }

    @Test
    void aDelimiterThatOnlyStartsInTheFrameIsRefusedToo() {
        assertThatThrownBy(() -> encode(delimited("\0"), List.of(raw("ab\0c")))).hasMessageContaining("at index 2");
        assertThatThrownBy(() -> encode(delimited("--"), List.of(raw("a-")))).hasMessageContaining("at index 1");
    }

    @Test
    void theLimitLeavesOutTheDelimiter() {
        var outcome = decodeAnySplit(delimited("END"), cap(4), raw("1234END12ENEND" + "x".repeat(30)));
        assertThat(outcome.messages()).containsExactly(raw("1234"), raw("12EN"));
        assertThat(outcome.error()).isInstanceOf(LimitExceededException.class);
        assertThat(outcome.fed()).isEqualTo(14 + 5);
    }

    @Test
    void anEmptyDelimiterIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> delimited("a", ""))
                .withMessageContaining("not 0");
    }
}
