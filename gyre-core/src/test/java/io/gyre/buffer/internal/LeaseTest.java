package io.gyre.buffer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class LeaseTest {
    @Test
    void aFrameThatWasLentKeepsNoMemoryAlive() {
        var chain = new Chain(null);
        chain.write(new byte[100], 0, 100);
        var memory = new WeakReference<>(chain.first.array);
        var lease = new Lease();

        lease.enter();
        assertThat(lease.lend(chain, 100).size()).isEqualTo(100);
        lease.endLoan(chain);
        lease.exit();
        System.gc();

        assertThat(memory.get()).isNull();
        assertThat(lease.isHeld()).isFalse(); // Also keeps the lease alive until here.
    }
}
