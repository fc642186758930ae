package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.encode;
import static io.gyre.codec.Wires.raw;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.LimitExceededException;
import java.io.EOFException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FixedFramesTest {
    private final Codec<Bytes, Bytes> threes = Codecs.fixedLength(3);

    @Test
    void framesArriveAsThemselves() throws Exception {
        List<Bytes> sent = List.of(raw("abc"), raw("\0\n\u00ff"));
        assertThat(decodeAnySplit(threes, encode(threes, sent)).clean()).isEqualTo(sent);
    }

    @Test
    void aFrameCutShortIsAnError() {
        var outcome = decodeAnySplit(threes, raw("abcde"));
        assertThat(outcome.messages()).containsExactly(raw("abc"));
        assertThat(outcome.error()).isInstanceOf(EOFException.class).hasMessageContaining("2 bytes into a frame of 3");
    }

    @Test
    void theLimitApplies() {
        assertThat(decodeAnySplit(threes, cap(2), raw("abc")).error()).isInstanceOf(LimitExceededException.class);
    }

    @Test
    void otherLengthsAreRefused() {
        assertThatThrownBy(() -> encode(threes, List.of(raw("ab")))).hasMessageContaining("has 2 bytes");
        assertThatThrownBy(() -> encode(threes, List.of(raw("abcd")))).hasMessageContaining("has 4 bytes");
        assertThatIllegalArgumentException().isThrownBy(() -> Codecs.fixedLength(0));
    }
}
