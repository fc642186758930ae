package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.gyre.buffer.Bytes;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Decoding.OnLoop.class)
class FrameFuzzTest {
    @Test
    void validInputMeansWhatItWasMadeFromAndDamagedInputIsRefusedCleanlyWhereverItIsCut() {
        Set<Class<?>> endings = new HashSet<>();
        for (int seed = 0; seed < Conversations.SEEDS; seed++) {
            Random random = new Random(seed * 0x9e3779b97f4a7c15L);
            assertThatCode(() -> endings.add(check(random))).as("seed %d", seed).doesNotThrowAnyException();
        }
        assertThat(endings).as("acceptance, and the three kinds of refusal").hasSize(4);
    }

    private static Class<?> check(Random random) {
        Decoding end = random.nextBoolean() ? Decoding.SERVER : Decoding.CLIENT;
        if (random.nextBoolean()) {
            end = end.compressed(random.nextBoolean());
        }
        var valid = Conversations.generate(random, end);
        assertThat(end.read(valid.input(), Conversations.cuts(random, valid.input()))
                        .clean())
                .isEqualTo(valid.events());

        Decoding limited = end.limitedTo(random.nextBoolean() ? 150 : 100_000);
        Bytes damaged = Conversations.damage(random, valid.input());
        var whole = limited.read(damaged);
        limited.assertSame(whole, damaged, Conversations.cuts(random, damaged));
        return whole.errorType();
    }
}
