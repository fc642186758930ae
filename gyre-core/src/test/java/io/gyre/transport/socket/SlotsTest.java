package io.gyre.transport.socket;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SlotsTest {
    private final Slots<String> slots = new Slots<>();

    @Test
    void aTokenNeverFindsTheSlotsNextOwner() {
        int slot = slots.add("first");
        long stale = slots.token(slot);
        assertThat(slots.isEmpty()).isFalse();
        slots.remove(slot);
        assertThat(slots.isEmpty()).isTrue();
        assertThat(slots.find(stale)).isNull();
        assertThat(slots.add("second")).isEqualTo(slot);
        assertThat(slots.find(stale)).isNull();
        assertThat(slots.find(slots.token(slot))).isEqualTo("second");
    }

    @Test
    void freedSlotsAreReusedBeforeTheTableGrows() {
        for (int i = 0; i < 100; i++) {
            slots.add("old");
        }
        for (int slot = 0; slot < 100; slot += 2) {
            slots.remove(slot);
        }
        for (int i = 0; i < 50; i++) {
            assertThat(slots.add("new")).isLessThan(100).isEven();
        }
        assertThat(slots.snapshot()).hasSize(100);
    }
}
