package io.gyre.transport.posix;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class WakeGuardTest {
    @Test
    void closingShutsNewcomersOutAndWaitsForThoseInside() throws Exception {
        WakeGuard guard = new WakeGuard();
        assertThat(guard.enter()).isTrue();
        FutureTask<Boolean> closing = new FutureTask<>(guard::close);
        Thread.ofPlatform().daemon().start(closing);
        while (guard.enter()) {
            guard.exit();
        }
        assertThat(closing).isNotDone();
        guard.exit();
        assertThat(closing.get()).isTrue();
        assertThat(guard.enter()).isFalse();
        assertThat(guard.close()).isFalse();
    }
}
