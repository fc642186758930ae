package io.gyre.transport.epoll;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.contract.Descriptors;
import io.gyre.driver.Driver;
import io.gyre.transport.Rig;
import io.gyre.transport.internal.Networks;
import io.gyre.transport.posix.Abi;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Scratch;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class EpollTimeoutTest {
    // On a thread of its own: as Linux tears a ring down, it interrupts the waits of a thread that used that ring.
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aKernelWithoutPwait2TimesItsWaitsWithATimerfd() throws IOException {
        try (Rig rig = new Rig(Networks.transport(new EpollNetwork(false)))) {
            assertThat(Descriptors.open()).anyMatch(descriptor -> descriptor.contains("timerfd"));
            for (long timeout : new long[] {1, 300_000, 2_000_000, 300_000}) {
                // A wait that is cut short leaves the timer armed, which must not end a later one.
                rig.driver.wakeUp();
                rig.turn(100_000);
                long began = System.nanoTime();
                rig.turn(timeout);
                assertThat(System.nanoTime() - began).isGreaterThanOrEqualTo(timeout);
            }
            rig.driver.wakeUp();
            rig.turn(Driver.FOREVER - 1);
        }
    }

    @Test
    void theThreadHasNoTimerSlackWhileItRunsTheDriver() throws IOException {
        int before = timerSlack();
        try (Rig rig = new Rig(Networks.transport(EpollNetwork.probe()))) {
            rig.turn(1);
            assertThat(timerSlack()).isLessThanOrEqualTo(1);
        }
        assertThat(timerSlack()).isEqualTo(before);
    }

    private static int timerSlack() {
        try (Scratch scratch = new Scratch(0)) {
            return scratch.call(Libc.PRCTL, Abi.PR_GET_TIMERSLACK.value, 0, 0);
        }
    }
}
