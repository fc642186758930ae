package io.gyre.http.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Utf8Test {
    /** Both ends of each range that the encoding tells apart. */
    private static final byte[] EDGES = Wire.hex(
                    "00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")
            .toByteArray();

    @Test
    void acceptsEveryCharacter() {
        StringBuilder all = new StringBuilder();
        for (int c = 0; c <= Character.MAX_CODE_POINT; c = c == 0xd7ff ? 0xe000 : c + 1) {
            all.appendCodePoint(c);
        }
        assertThat(isValid(Bytes.of(all.toString()), 0)).isTrue();
    }

    @Test
    void agreesWithTheJdkWhereverTheTextIsCut() {
        Random random = new Random(1);
        int valid = 0;
        for (int round = 0; round < 10_000; round++) {
            byte[] bytes = new byte[4 + random.nextInt(20)];
            Arrays.fill(bytes, (byte) 'a');
            int start = random.nextInt(bytes.length - 3);
            for (int i = 0, count = 1 + random.nextInt(4); i < count; i++) {
                bytes[start + i] = EDGES[i > 0 && random.nextInt(4) > 0 ? 2 + random.nextInt(6) : random.nextInt(24)];
            }
            boolean expected = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
            valid += expected ? 1 : 0;
            for (int cut = start; cut <= start + 4; cut++) {
                assertThat(isValid(Bytes.copyOf(bytes), cut)).isEqualTo(expected);
            }
        }
        assertThat(valid).isBetween(500, 9_500);
    }

    private static boolean isValid(Bytes text, int cut) {
        try {
            int state = Utf8.advance(Utf8.COMPLETE, text.slice(0, cut), "text");
            Utf8.requireComplete(Utf8.advance(state, text.slice(cut, text.size() - cut), "text"), "text");
            return true;
        } catch (MalformedTextException _) {
            return false;
        }
    }
}
