package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decode;
import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.hex;
import static io.gyre.codec.Wires.raw;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixedFramesTest {
    /** The lent codec, with each frame copied, so that both can face the same checks. */
    static Codec<Bytes, Bytes> lent(LengthField field) {
        Codec<Buffer, Buffer> lent = Codecs.lentLengthPrefixed(field);
        Decoder<Buffer> frames = lent.newDecoder();
        Decoder<Bytes> copies = new Decoder<>() {
            @Override
            public Bytes decode(Buffer in, Limits limits) throws Exception {
                Buffer frame = frames.decode(in, limits);
                return frame == null ? null : frame.readBytes();
            }

            @Override
            public Bytes decodeLast(Buffer in, Limits limits) throws Exception {
                assertThat(frames.decodeLast(in, limits)).isNull();
                return null;
            }
        };
        return Codec.of(() -> copies, (frame, out) -> lent.encoder().encode(new Buffer().write(frame), out));
    }

    private static List<Codec<Bytes, Bytes>> both(LengthField field) {
        return List.of(Codecs.lengthPrefixed(field), lent(field));
    }

    private static LengthField field(int width, ByteOrder order) {
        return width == 0 ? LengthField.varint() : LengthField.of(width, order);
    }

    @ParameterizedTest
    @CsvSource({
        "1, 200, c8, c8",
        "2, 33000, 80e8, e880",
        "3, 98691, 018183, 838101",
        "4, 98691, 00018183, 83810100",
        "8, 98691, 0000000000018183, 8381010000000000",
        "0, 127, 7f, 7f",
        "0, 128, 8001, 8001",
        "0, 300, ac02, ac02"
    })
    void thePrefixIsAsOtherProgramsWriteIt(int width, int size, String big, String little) throws Exception {
        Bytes frame = Wires.random(new Random(size), size);
        for (ByteOrder order : List.of(BIG_ENDIAN, LITTLE_ENDIAN)) {
            Bytes wire = new Buffer()
                    .write(hex(order == BIG_ENDIAN ? big : little))
                    .write(frame)
                    .readBytes();
            for (var codec : both(field(width, order))) {
                assertThat(encode(codec, List.of(frame))).isEqualTo(wire);
                assertThat(decode(codec, Limits.DEFAULT, wire).clean()).containsExactly(frame);
            }
        }
    }

    @Test
    void theBytesBeforeTheFieldStayInTheMessage() throws Exception {
        // PostgreSQL's shape: a type, then a length that counts itself.
        for (var codec : both(LengthField.of(4).withOffset(1).withAdjustment(-4))) {
            Bytes wire = raw("Q\0\0\0\6hiX\0\0\0\4");
            assertThat(decodeAnySplit(codec, wire).clean()).containsExactly(raw("Qhi"), raw("X"));
            assertThat(encode(codec, List.of(raw("Qhi"), raw("X")))).isEqualTo(wire);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 8})
    void anyFramesArriveAsThemselves(int width) throws Exception {
        Random random = new Random(width);
        for (int round = 0; round < 12; round++) {
            int offset = random.nextInt(3);
            int adjustment = random.nextInt(-8, 3);
            var field = field(width, round % 2 == 0 ? BIG_ENDIAN : LITTLE_ENDIAN)
                    .withOffset(offset)
                    .withAdjustment(adjustment);
            List<Bytes> sent = IntStream.of(0, 130, random.nextInt(9), 0)
                    .mapToObj(size -> Wires.random(random, size + offset + Math.max(adjustment, 0)))
                    .toList();
            for (var codec : both(field)) {
                assertThat(decodeAnySplit(codec, encode(codec, sent)).clean()).isEqualTo(sent);
            }
        }
    }

    @Test
    void aFourByteVarintMayBeCutAnywhere() throws Exception {
        var codec = Codecs.lengthPrefixed(LengthField.varint());
        List<Bytes> sent = List.of(Wires.random(new Random(1), 2 << 20), raw("next"));
        Bytes wire = encode(codec, sent);
        assertThat(wire.slice(0, 4)).isEqualTo(hex("80808001"));
        for (int cut = 0; cut <= 5; cut++) {
            assertThat(decode(codec, cap(2 << 20), wire, cut).clean()).isEqualTo(sent);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void anOversizedFrameIsRefusedAsSoonAsItsLengthIsKnown(int offset) throws Exception {
        for (var codec : both(LengthField.of(4).withOffset(offset))) {
            Bytes wire = encode(codec, List.of(raw("x".repeat(16)), raw("x".repeat(100)), raw("valid")));
            var outcome = decodeAnySplit(codec, cap(16), wire);
            assertThat(outcome.messages()).containsExactly(raw("x".repeat(16)));
            assertThat(outcome.error())
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("100")
                    .hasMessageContaining("maxFrameBytes = 16");
            assertThat(outcome.fed()).isEqualTo(20 + offset + 4);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "4, 0, 0, ffffffff, reached 4294967295",
        "8, 0, 0, 0000000100000001 00, reached 4294967297",
        "8, 0, 0, ffffffffffffffff, holds 18446744073709551615",
        "8, 0, 2, ffffffffffffffff 00, not a possible length",
        "8, 0, 2, 7fffffffffffffff, not a possible length",
        "8, 1, 0, 00 7fffffffffffffff, not a possible length",
        "2, 0, -2, 0001, which adjusted by -2",
        "0, 0, 0, 80808080808080808080, runs past 10 bytes",
        "0, 0, 0, 80808080808080808002, more than 63 bits",
        "4, 0, 0, 0000, ended 2 bytes into a frame",
        "4, 0, 0, 00000005 6162, ended 2 bytes into a frame of 5",
        "4, 0, 0, 00000005, ended 0 bytes into a frame of 5"
    })
    void aBadLengthIsAnErrorThatSaysWhy(int width, int offset, int adjustment, String wire, String why) {
        for (var codec : both(field(width, BIG_ENDIAN).withOffset(offset).withAdjustment(adjustment))) {
            var outcome = decodeAnySplit(codec, hex(wire));
            assertThat(outcome.messages()).isEmpty();
            assertThat(outcome.error()).isInstanceOf(IOException.class).hasMessageContaining(why);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 0, 0, 255, 256", "2, 0, 0, 65535, 65536", "1, 0, -1, 254, 255", "4, 0, 2, 2, 1", "4, 3, 0, 3, 2"})
    void aFrameThatDoesNotFitItsFieldIsRefused(int width, int offset, int adjustment, int fits, int refused)
            throws Exception {
        for (var codec : both(LengthField.of(width).withOffset(offset).withAdjustment(adjustment))) {
            assertThat(encode(codec, List.of(raw("x".repeat(fits)))).size()).isEqualTo(fits + width);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> encode(codec, List.of(raw("x".repeat(refused)))))
                    .withMessageContaining("a frame of " + refused + " bytes");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 5, 7, 9})
    void otherWidthsAreRefused(int width) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Codecs.lengthPrefixed(width))
                .withMessageContaining("not " + width);
    }
}
