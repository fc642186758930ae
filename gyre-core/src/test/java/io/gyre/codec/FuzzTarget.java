package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decode;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.raw;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Codec;
import io.gyre.channel.Limits;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Gives one input to every decoder, whole and in pieces. Each must refuse it cleanly or agree with itself. */
public final class FuzzTarget {
    private static final Limits LIMITS = cap(40);

    private static final List<Codec<Bytes, Bytes>> FRAMES = List.of(
            Codecs.lengthPrefixed(1),
            Codecs.lengthPrefixed(LengthField.of(2, LITTLE_ENDIAN).withAdjustment(2)),
            Codecs.lengthPrefixed(LengthField.of(3).withOffset(2)),
            Codecs.lengthPrefixed(LengthField.of(8).withOffset(1).withAdjustment(-8)),
            Codecs.lengthPrefixed(LengthField.varint()),
            PrefixedFramesTest.lent(LengthField.of(4)),
            Codecs.fixedLength(5),
            Codecs.delimited(raw("\0")));

    private static final Codec<Bytes, Bytes> OVERLAPPING =
            Codecs.delimited(raw("\r"), raw("\r\n"), raw("--"), raw("-\r-"));
    private static final Codec<String, String> TEXT = Codecs.text(UTF_8);
    private static final Codec<BodyPart<Bytes>, Bytes> BODIES =
            Codecs.bodies(Codecs.fixedLength(1), header -> header.getByte(0), 100);

    private FuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        Bytes wire = Bytes.copyOf(input);
        int[] cuts = new Random(wire.hashCode())
                .ints(4, 0, input.length + 1)
                .sorted()
                .toArray();
        for (var codec : FRAMES) {
            checkRoundTrip(codec, check(codec, wire, cuts, messages -> messages));
        }
        checkRoundTrip(Codecs.lines(), check(Codecs.lines(), wire, cuts, messages -> messages));
        check(OVERLAPPING, wire, cuts, messages -> messages);
        check(TEXT, wire, cuts, pieces -> String.join("", pieces));
        check(BODIES, wire, cuts, BodiesTest::show);
        check(ProxyHeadersTest.HEADERS, wire, cuts, messages -> messages);
    }

    private static <T> List<T> check(Codec<T, ?> codec, Bytes wire, int[] cuts, Function<List<T>, Object> content) {
        var whole = decode(codec, LIMITS, wire);
        var pieces = decode(codec, LIMITS, wire, cuts);
        Exception error = whole.error();
        if (error != null && !(error instanceof IOException || error instanceof MalformedTextException)) {
            throw new AssertionError("not a clean refusal", error);
        }
        if (whole.errorType() != pieces.errorType()
                || !content.apply(whole.messages()).equals(content.apply(pieces.messages()))) {
            throw new AssertionError(whole + " in one read, but " + pieces + " when cut at " + Arrays.toString(cuts));
        }
        return whole.messages();
    }

    private static <T> void checkRoundTrip(Codec<T, T> codec, List<T> messages) throws Exception {
        assertThat(decode(codec, LIMITS, encode(codec, messages)).clean()).isEqualTo(messages);
    }
}
