package io.gyre.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Limits;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Drives a codec as a pipeline does, with the reads cut wherever a test likes. */
final class Wires {
    private Wires() {}

    /**
     * What a stream decoded to.
     *
     * @param error what ended it, or null
     * @param fed how many bytes the decoder had been given by then
     */
    record Outcome<T>(List<T> messages, Exception error, int fed) {
        Class<?> errorType() {
            return error == null ? null : error.getClass();
        }

        List<T> clean() {
            assertThat(error).isNull();
            return messages;
        }
    }

    /** One byte for each character. */
    static Bytes raw(String text) {
        return Bytes.of(text, ISO_8859_1);
    }

    static Bytes hex(String digits) {
        return Bytes.copyOf(HexFormat.of().parseHex(digits.replace(" ", "")));
    }

    static Bytes random(Random random, int size) {
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        return Bytes.copyOf(bytes);
    }

    static String randomText(Random random, int length, String alphabet) {
        int[] points = alphabet.codePoints().toArray();
        return new String(
                random.ints(length, 0, points.length).map(i -> points[i]).toArray(), 0, length);
    }

    static Limits cap(int bytes) {
        return Limits.DEFAULT.withMaxFrameBytes(bytes);
    }

    static <O> Bytes encode(Codec<?, O> codec, List<O> messages) throws Exception {
        Buffer out = new Buffer();
        for (O message : messages) {
            codec.encoder().encode(message, out);
        }
        return out.readBytes();
    }

    static <T> Outcome<T> decode(Codec<T, ?> codec, Limits limits, Bytes wire, int... cuts) {
        Decoder<T> decoder = codec.newDecoder();
        List<T> messages = new ArrayList<>();
        Buffer in = new Buffer();
        int fed = 0;
        try {
            for (int i = 0; i <= cuts.length; i++) {
                int end = i < cuts.length ? cuts[i] : wire.size();
                in.write(wire.slice(fed, end - fed));
                fed = end;
                decodeAll(decoder, in, limits, messages);
            }
            for (T last; (last = decoder.decodeLast(in, limits)) != null; ) {
                messages.add(last);
            }
            assertThat(in.size()).as("bytes left without an error").isZero();
            return new Outcome<>(messages, null, fed);
        } catch (Exception e) {
            return new Outcome<>(messages, e, fed);
        }
    }

    private static <T> void decodeAll(Decoder<T> decoder, Buffer in, Limits limits, List<T> messages) throws Exception {
        while (true) {
            int before = in.size();
            T message = decoder.decode(in, limits);
            if (message != null) {
                messages.add(message);
            } else if (in.size() == before) {
                return;
            }
        }
    }

    static int[] everyByte(Bytes wire) {
        return IntStream.range(1, wire.size()).toArray();
    }

    /** The outcome in one read, then cut at each position in turn, and last a byte at a time. */
    static <T> List<Outcome<T>> everySplit(Codec<T, ?> codec, Limits limits, Bytes wire) {
        List<Outcome<T>> all = new ArrayList<>(List.of(decode(codec, limits, wire)));
        for (int cut : everyByte(wire)) {
            all.add(decode(codec, limits, wire, cut));
        }
        all.add(decode(codec, limits, wire, everyByte(wire)));
        return all;
    }

    static <T> Outcome<T> decodeAnySplit(Codec<T, ?> codec, Bytes wire) {
        return decodeAnySplit(codec, Limits.DEFAULT, wire);
    }

    /** Checks that every split gives the same messages and kind of error, and returns the byte-at-a-time outcome. */
    static <T> Outcome<T> decodeAnySplit(Codec<T, ?> codec, Limits limits, Bytes wire) {
        List<Outcome<T>> all = everySplit(codec, limits, wire);
        Outcome<T> whole = all.getFirst();
        for (int cut = 1; cut < all.size(); cut++) {
            assertThat(all.get(cut).messages()).as("%s cut at %d", wire, cut).isEqualTo(whole.messages());
            assertThat(all.get(cut).errorType()).as("%s cut at %d", wire, cut).isEqualTo(whole.errorType());
        }
        return all.getLast();
    }
}
