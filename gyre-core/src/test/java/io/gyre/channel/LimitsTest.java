package io.gyre.channel;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
    @ParameterizedTest
    @ValueSource(longs = {-2, Integer.MIN_VALUE, 0x8000_0000_4000_0000L, Long.MIN_VALUE})
    void aFrameLengthThatHasOverflowedIsRefused(long length) {
        assertThatThrownBy(() -> Limits.DEFAULT.checkFrame(length))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("overflowed");
    }

    @Test
    void theLengthThatStandsForNoValuePasses() {
        assertThatCode(() -> Limits.DEFAULT.checkFrame(-1)).doesNotThrowAnyException();
    }
}
