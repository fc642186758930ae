package io.gyre.http;

import static io.gyre.http.RandomMessages.SEEDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Decoder;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Damaged input is accepted or refused, never anything else, and the same way however it is split. */
class ParserFuzzTest {
    /** Low enough that some messages reach each of them. */
    private static final HttpLimits LIMITS =
            HttpLimits.DEFAULT.withMaxHeadBytes(200).withMaxHeaders(5).withMaxChunkExtensionBytes(14);

    @Test
    void requests() {
        fuzz(Parsed.requests(LIMITS), RandomMessages::request);
    }

    @Test
    void responses() {
        fuzz(Parsed.responses(LIMITS, "GET", "GET"), RandomMessages::response);
    }

    private static void fuzz(Callable<Decoder<?>> decoders, Function<RandomMessages, String> message) {
        int refused = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new RandomMessages(seed);
            String wire = random.damage(message.apply(random) + message.apply(random));
            Parsed whole = Parsed.of(decoders, wire);
            assertThat(Parsed.of(decoders, wire, random.cuts(wire)))
                    .as("seed %d", seed)
                    .isEqualTo(whole);
            refused += whole.status() == 0 ? 0 : 1;
        }
        assertThat(refused).isBetween(SEEDS / 10, SEEDS - SEEDS / 20);
    }
}
