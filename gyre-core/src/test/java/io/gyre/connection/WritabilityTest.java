package io.gyre.connection;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WritabilityTest {
    static final SendLimits LIMITS = new SendLimits(1000, 10, 100, Duration.ofSeconds(30), Duration.ofSeconds(2));

    private final Writability writability = new Writability();

    @Test
    void itTurnsOffAboveTheHighMarkAndOnAgainOnlyAtTheLowOne() {
        assertThat(writability.update(100, 0, LIMITS)).isFalse();
        assertThat(writability.isWritable()).isTrue();
        for (long queued : new long[] {101, 11}) {
            assertThat(writability.update(queued, 0, LIMITS)).isFalse();
            assertThat(writability.isWritable()).isFalse();
            assertThat(writability.isCongested()).isTrue();
        }
        assertThat(writability.update(10, 0, LIMITS)).isTrue();
        assertThat(writability.update(0, 0, LIMITS)).as("it is announced once").isFalse();
        assertThat(writability.isWritable()).isTrue();
    }

    @Test
    void writesInTransitStopAProducerAtOnceButAreNoCongestion() {
        writability.update(60, 0, LIMITS);
        assertThat(writability.addInTransit(50, LIMITS)).isEqualTo(110);
        assertThat(writability.update(0, 0, LIMITS)).isFalse();
        assertThat(writability.isWritable()).isFalse();
        assertThat(writability.isCongested()).isFalse();
        writability.removeInTransit(50);
        assertThat(writability.update(0, 0, LIMITS)).isTrue();
    }

    @Test
    void heldBytesAndFilesCountTowardsTheMarksButFilesAreNotMemory() {
        writability.hold(30, 40);
        writability.update(5, 26, LIMITS);
        assertThat(writability.publishedBytes()).isEqualTo(101);
        assertThat(writability.isWritable()).isFalse();
        assertThat(writability.addInTransit(1, LIMITS)).isEqualTo(36);
    }
}
