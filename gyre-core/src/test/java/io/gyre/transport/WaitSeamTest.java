package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.driver.Driver;
import io.gyre.transport.Rig.Pair;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class WaitSeamTest extends SeamSuite {
    /** A spin makes thousands of waits. A few end early by right, such as one for each ring that earlier tests closed. */
    private static final int SPINNING = 200;

    @Test
    void aWakeUpBeforeTheWaitEndsIt() throws IOException {
        rig.driver.wakeUp();
        rig.driver.await(Driver.FOREVER);
        assertThat(waitsToPass(Duration.ofMillis(20))).isLessThan(SPINNING);
    }

    @Test
    void noWakeUpIsLost() throws Exception {
        AtomicInteger answered = new AtomicInteger();
        int rounds = 500;
        Semaphore turn = new Semaphore(0);
        Thread waker = Thread.ofPlatform().daemon().start(() -> {
            for (int i = 0; i < rounds; i++) {
                turn.acquireUninterruptibly();
                answered.incrementAndGet();
                rig.driver.wakeUp();
            }
        });
        for (int asked = 1; asked <= rounds; asked++) {
            turn.release();
            while (answered.get() < asked) {
                rig.turn(Driver.FOREVER);
            }
        }
        waker.join();
        assertThat(answered).hasValue(rounds);
    }

    @Test
    void aShortTimeoutSleepsAndEnds() throws IOException {
        int waits = waitsToPass(Duration.ofNanos(1));
        for (int i = 0; i < 30; i++) {
            waits += waitsToPass(Duration.ofNanos(500_000));
        }
        assertThat(waits).isLessThan(SPINNING);
    }

    @Test
    void anInterruptDoesNotMakeItSpin() throws IOException {
        Thread.currentThread().interrupt();
        try {
            assertThat(waitsToPass(Duration.ofMillis(20))).isLessThan(SPINNING);
        } finally {
            Thread.interrupted();
        }
    }

    @Test
    void theLongestFiniteTimeoutIsAWaitLikeAnyOther() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setReading(true);
        rig.write(pair.peer(), new byte[1]);
        while (pair.ours().input.size() == 0) {
            rig.turn(Driver.FOREVER - 1);
        }
        assertThat(pair.ours().events).containsExactly("received");
    }

    private int waitsToPass(Duration time) throws IOException {
        long deadline = System.nanoTime() + time.toNanos();
        int waits = 0;
        for (long left = time.toNanos(); left > 0; left = deadline - System.nanoTime()) {
            rig.turn(left);
            waits++;
        }
        return waits;
    }

    @Test
    void workThatWasPutOffEndsTheWait() throws IOException {
        Pair pair = rig.pair();
        rig.write(pair.peer(), new byte[1]);
        rig.settle();
        pair.ours().socket.setReading(true);
        while (pair.ours().input.size() == 0) {
            rig.turn(Driver.FOREVER);
        }
        pair.ours().socket.close();
        while (!pair.ours().closed) {
            rig.turn(Driver.FOREVER);
        }
        assertThat(pair.ours().events).containsExactly("received", "closed");
    }

    @Test
    void aWakeUpThatRacesTheCloseWritesToNoOtherDescriptor() throws Exception {
        Driver neverStarted = rig.network.newDriver(rig.pool);
        AtomicBoolean stop = new AtomicBoolean();
        Thread waker = Thread.ofPlatform().daemon().start(() -> {
            while (!stop.get()) {
                neverStarted.wakeUp();
            }
        });
        try {
            Thread.ofPlatform().start(neverStarted::close).join();
            Pair pair = rig.pair();
            pair.ours().socket.setReading(true);
            neverStarted.wakeUp();
            rig.settle();
            assertThat(pair.ours().events).isEmpty();
            assertThat(pair.peer().read(ByteBuffer.allocate(8))).isZero();
        } finally {
            stop.set(true);
            waker.join();
        }
    }
}
